import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from bench_core.cli import common

if TYPE_CHECKING:
    from bench_core.search.result import WorstCase


def worst_case(
    name: Annotated[str, Argument(help="A learner, or file.py:Class.")],
    experts: Annotated[
        int | None,
        Option(metavar="N", help="The number of experts, arms or dimensions.  [default: many]"),
    ] = None,
    horizon: Annotated[
        int | None, Option(metavar="T", help="The number of rounds.  [default: many]")
    ] = None,
    settings: common.Settings = None,
    setting: Annotated[
        str | None,
        Option(metavar="NAME", help="Play this setting's games.  [default: the learner's own]"),
    ] = None,
    games: Annotated[
        int | None,
        Option(metavar="N", help="Stop after this many games.  [default: about 30 s of work]"),
    ] = None,
    budget: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop after this long instead.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The search's seed.")] = 0,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Save the sequence as CSV.  [default: a violation goes to results/worst-case/]",
        ),
    ] = None,
    timeout: common.HangTimeout = None,
    form: common.TextOrJson = common.Prose.text,
) -> None:
    """Search for the sequence that brings a learner nearest its bound, or past it."""
    from bench_core.report.screen import Screen
    from bench_core.runner.progress import share_done
    from bench_core.runner.worker import time_limit
    from bench_core.search import counterexamples, isolation, witness

    learner = {"use": name} | common.parsed(settings)
    if out:
        witness.require_replaceable(out)
    with common.plugins_print_to_stderr(), share_done("Searching") as progress:
        request = counterexamples.Request.checked(
            learner, experts, horizon, setting, games, budget, seed
        )
        limit = time_limit(timeout) or isolation.usual_limit(request)
        found = isolation.search_isolated(request, limit, progress)
    out = out or (witness.usual_path(name) if found.is_fault else None)
    files = _saved(found, learner, out) if out else {}
    if form == "json":
        print(json.dumps(found.as_dict() | files, indent=2, ensure_ascii=False))
    else:
        screen = Screen()
        screen.say(str(found))
        if out:
            screen.say(f"\nSaved: {', '.join(files.values())}")
            flag = f" --timeout {limit.seconds:g}" if found.outcome.status == "timeout" else ""
            screen.say(f"To replay it: bench run {files['suite']}{flag}")
            screen.say("That suite, for a file in this folder:\n")
            screen.say(witness.suite_text(learner, found.replay, found.suite_keys, out))
    raise Exit(1 if found.is_fault else 0)


def _saved(found: "WorstCase", learner: dict[str, Any], path: Path) -> dict[str, str]:
    from bench_core.search import witness

    found.save(path)
    suite, figure = witness.companions(path)
    figure.write_bytes(found.figure())
    text = witness.suite_text(learner, found.replay, found.suite_keys, path, path.parent)
    suite.write_text(text, encoding="utf-8")
    files = {"table": path, "figure": figure, "suite": suite}
    return {kind: str(file) for kind, file in files.items()}
