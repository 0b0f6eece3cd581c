from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from bench_core.cli import common
from bench_core.errors import InputError


def run(
    suite: Annotated[str, Argument(help="A folder, a TOML file, or a name from `bench list`.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to store results.  [default: results/SUITE]")
    ] = None,
    learner: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Play only this learner, in the suite or not. Repeatable."),
    ] = None,
    sequence: Annotated[
        list[str] | None, Option(metavar="NAME", help="Likewise for sequences.")
    ] = None,
    horizon: Annotated[
        list[int] | None, Option(metavar="N", help="Rounds per run. Repeat it to sweep.")
    ] = None,
    repeats: Annotated[int | None, Option(metavar="N", help="Runs of each pair.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="The seed of every stream.")] = None,
    jobs: common.Jobs = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop a run that takes longer.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    fresh: Annotated[bool, Option("--fresh", help="Compute stored runs again.")] = False,
    no_report: common.NoReport = False,
    figure_formats: common.FigureFormats = None,
    form: common.Format = common.Form.table,
) -> None:
    """Play a suite's learners against its sequences, and judge their theorems."""
    from bench_core.api import folder_for_run, run_plan
    from bench_core.runner.options import RunOptions
    from bench_core.suite.loading import load_suite

    with common.printing_results(common.print_overview, form) as show:
        overrides: dict[str, Any] = {"horizon": horizon, "repeats": repeats, "seed": seed}
        plan = load_suite(suite, learner or (), sequence or (), **overrides)
        formats = figure_formats or ()
        options = RunOptions(jobs, timeout, scheduler, fresh, not no_report, formats, progress=True)
        out = folder_for_run(out or Path("results", plan.name))
        try:
            results = run_plan(plan, out, options, show)
        except KeyboardInterrupt:
            again = "the same command, without --fresh," if fresh else "the same command"
            common.tell(f"Stopped. Finished runs are in {out}, and {again} carries on from them.")
            raise Exit(130) from None
    common.tell(f"\nResults: {out}" if no_report else f"\nReport: {out / 'report.html'}")
    if (results.runs["status"] == "skipped").all():
        raise InputError(f"Nothing was played: {results.runs['reason'].iloc[0]}.")
    raise Exit(0 if results.ok else 1)
