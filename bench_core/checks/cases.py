"""Which checks a component gets, and running one."""

import inspect
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from bench_core.checks import kernels, learners, losses, sequences, theorems
from bench_core.checks.faults import Undecided
from bench_core.clock import HANG
from bench_core.errors import BenchWarning, Fault, InputError, Irrelevant, describe
from bench_core.registry import catalogue, pairing
from bench_core.registry.parameters import kind_of, required_keys
from bench_core.registry.specifying import judged_as, specify
from bench_core.registry.specs import Spec
from bench_core.runner.options import time_limit
from bench_core.runner.pool import Lost, Pool
from bench_core.text import label

CHECKS: dict[str, Sequence[Callable[[Spec], str | None]]] = {
    "learners": [*learners.CHECKS, *theorems.CHECKS],
    "kernels": kernels.CHECKS,
    "sequences": sequences.CHECKS,
    "losses": losses.CHECKS,
}


class Finding(NamedTuple):
    """The result of one check of one component."""

    component: str
    check: str
    status: Literal["passed", "failed", "skipped", "undecided"]
    message: str


@dataclass(frozen=True)
class Case:
    """One check of one component."""

    component: str
    check: str
    purpose: str
    action: Callable[[], str | None]
    """Raises unless it passes, and may return what it measured."""
    kind: str | None = None
    """Of the component, such as "learners"."""

    def run(self) -> Finding:
        finding = partial(Finding, self.component, self.check)
        try:
            with warnings.catch_warnings(action="ignore", category=BenchWarning):
                measured = self.action()
        except Irrelevant as reason:
            return finding("skipped", str(reason))
        except Undecided as reason:
            return finding("undecided", str(reason))
        except Fault as fault:
            return finding("failed", str(fault))
        except (Exception, SystemExit) as error:
            return finding("failed", describe(error))
        return finding("passed", f"{self.purpose} {measured or ''}".strip())


def cases_for(component: Any, theorem: Any = None) -> list[Case]:
    """For a name, a class, or a dict of `use` and parameters. `theorem` is another learner."""
    entry = dict(component) if isinstance(component, Mapping) else {"use": component}
    use = entry.get("use")
    try:
        if isinstance(use, str):
            found = [each for each in catalogue.find_any(use) if each.kind in CHECKS]
            kinds = [kind_of(use, each.load()) for each in found]
        else:
            kinds = [kind_of(repr(use), use)]
    except catalogue.BrokenPlugin as error:
        return [_settled(str(use), "imports", Fault(error))]
    if theorem is not None:
        if "learners" not in kinds:
            raise InputError(f"'{use}' is not a learner, so no theorem can judge it.")
        return _cases("learners", entry, theorem)
    if not kinds:
        return _of_setting(str(use))
    return [case for kind in kinds for case in _cases(kind, entry)]


def _of_setting(name: str) -> list[Case]:
    """A setting is checked through its learners and sequences."""
    if not any(entry.name == name for entry in catalogue.entries("settings")):
        raise InputError(f"'{name}' is a suite. To try it: bench run {name}")
    members = ((k, use) for k in ("learners", "sequences") for use in pairing.standard(k, name))
    return [case for kind, use in members for case in _cases(kind, {"use": use})]


def installed_cases() -> list[Case]:
    cases = []
    for kind in CHECKS:
        for entry in catalogue.entries(kind):
            name = catalogue.unique_name(entry)
            try:
                if needed := required_keys(entry.load()):
                    reason = Irrelevant(f"Check it by name, with --set {needed[0]}=VALUE.")
                    cases.append(_settled(name, "all", reason))
                else:
                    cases += _cases(kind, {"use": name})
            except (Exception, SystemExit) as error:
                cases.append(_settled(name, "imports", Fault(describe(error))))
    return cases


def _cases(kind: str, entry: dict[str, Any], theorem: Any = None) -> list[Case]:
    spec = specify(kind, entry)
    spec = spec if theorem is None else judged_as(spec, theorem)
    name = f"{label(spec.name, spec.params_json)} ({catalogue.SINGULAR[kind]})"
    actions: list[tuple[Any, Any]] = [(check, partial(check, spec)) for check in CHECKS[kind]]
    if kind == "sequences":
        for place, check in sequences.added_checks(spec).items():
            actions.append((check, partial(sequences.run_added_check, place, spec)))
    return [
        Case(name, check.__name__.replace("_", "-"), inspect.getdoc(check) or "", action, kind)
        for check, action in actions
    ]


def run_isolated(
    cases: Iterable[Case], timeout: float | None, losses: dict[Case, Lost] | None = None
) -> Generator[Finding, None, None]:
    """Run checks in a worker, so that a crash or a hang is a finding too, and is put in `losses`.

    That component's other checks are then skipped, since most would end the same way.
    """
    losses = {} if losses is None else losses
    with Pool(time_limit(timeout) or HANG) as pool:
        for case in cases:
            finding = partial(Finding, case.component, case.check)
            if any(each.component == case.component for each in losses):
                yield finding("skipped", "An earlier check crashed or hung.")
            elif isinstance(result := pool.call(case.run), Lost):
                losses[case] = result
                message = f"{result.reason[0].upper()}{result.reason[1:]}."
                if result.status == "timeout":
                    message += " If it is only slow, give a longer --timeout."
                yield finding("failed", message)
            else:
                yield result


def _settled(component: str, check: str, ending: Exception) -> Case:
    def action() -> None:
        raise ending

    return Case(component, check, "", action)
