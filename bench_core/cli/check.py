import json
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from bench_core.cli import common
from bench_core.errors import InputError

if TYPE_CHECKING:
    from bench_core.checks.cases import Finding

_STYLES: dict[Any, str] = {
    "passed": "green",
    "failed": "bold red",
    "skipped": "dim",
    "undecided": "yellow",
}


def check(
    names: Annotated[
        list[str] | None, Argument(metavar="NAME...", help="An installed name, or file.py:Class.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Check everything installed.")] = False,
    settings: common.Settings = None,
    theorem: common.Theorem = None,
    timeout: common.HangTimeout = None,
    form: common.TextOrJson = common.Prose.text,
) -> None:
    """Test that a learner, kernel, sequence or loss keeps its contract."""
    from bench_core.checks import cases

    if everything == bool(names) or (everything and (settings or theorem)):
        raise InputError("Name what to check, or give --all by itself.")
    with common.plugins_print_to_stderr():
        parameters = common.parsed(settings)
        named = [
            case
            for name in names or []
            for case in cases.cases_for({"use": name} | parameters, theorem)
        ]
        planned = named or cases.installed_cases()
    with closing(cases.run_isolated(planned, timeout)) as running:
        findings = list(running) if form == "json" else _printed(running)
    if form == "json":
        print(json.dumps([each._asdict() for each in findings], indent=2, ensure_ascii=False))
    raise Exit(1 if any(each.status == "failed" for each in findings) else 0)


def _printed(running: Iterable["Finding"]) -> list["Finding"]:
    """Print each finding as it comes, and then their tally."""
    from bench_core.report.terminal import Screen
    from bench_core.text import counted

    screen, findings = Screen(), list["Finding"]()
    for finding in running:
        if not findings or finding.component != findings[-1].component:
            screen.say(finding.component, "bold")
        findings.append(finding)
        line = f"  {finding.status:<10}{finding.check:<22}{finding.message}"
        screen.say(line, _STYLES[finding.status])
    counts = Counter(finding.status for finding in findings)
    tally = [f"{counts[each]} {each}" for each in _STYLES if counts[each] or each != "undecided"]
    screen.say(f"\n{counted(len(findings), 'check')}: {', '.join(tally)}.", "bold")
    return findings
