"""The checks of `bench check`, for a plugin's own tests.

A component is an installed name, `"file.py:Class"`, a class, or a dict of `use` and parameters.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from bench_core.checks.cases import Case, Finding, cases_for, run_isolated

__all__ = ["Finding", "check", "parametrize_with_checks"]


def check(component: Any, *, timeout: float | None = None, theorem: Any = None) -> list[Finding]:
    """Run every check of a learner, kernel, sequence or loss.

    With a `timeout`, in seconds for each game, they run in a worker, as those of `bench check` do.
    A crash or a hang is then a finding. `theorem` is another learner, whose claims then judge it.

    >>> [(finding.check, finding.status) for finding in check("hinge")]
    [('subgradient', 'passed'), ('declared-constants', 'passed')]
    """
    cases = cases_for(component, theorem)
    return [case.run() for case in cases] if timeout is None else [*run_isolated(cases, timeout)]


def parametrize_with_checks(*components: Any) -> Callable[..., Any]:
    """A pytest decorator that makes a test of each check. The test calls its argument, `check`."""
    import pytest

    cases = [case for component in components for case in cases_for(component)]
    names = [f"{case.component}-{case.check}" for case in cases]
    return pytest.mark.parametrize("check", [partial(_report, case) for case in cases], ids=names)


def _report(case: Case) -> None:
    import pytest

    finding = case.run()
    if finding.status == "failed":
        pytest.fail(finding.message, pytrace=False)
    if finding.status in ("skipped", "undecided"):
        pytest.skip(finding.message)
