"""What `bench run` and `bench report` do, for a program."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from importlib import util
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from bench_core.errors import InputError, warn
from bench_core.registry.parameters import Parameter
from bench_core.report.figure_files import FigureFiles
from bench_core.runner.progress import progress_bar
from bench_core.runner.recovery import recovered
from bench_core.runner.suite_run import run_and_store
from bench_core.store.folder import Folder
from bench_core.store.results import Results, suite_manifest
from bench_core.suite.plan import Suite, checked_timeout, load_suite

if TYPE_CHECKING:
    from bench_core.report.overview import Overview


def run_suite(
    suite: str | Path | Mapping[str, Any],
    *,
    out: str | Path | None = None,
    learners: Sequence[str] = (),
    sequences: Sequence[str] = (),
    horizon: int | list[int] | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    report: bool = False,
    figure_formats: Sequence[str] = (),
    progress: bool = False,
) -> Results:
    """Run a suite, given as a folder, a TOML file, an installed name or a dict of the same keys.

    The arguments are the flags of `bench run`. Without `out`, nothing is kept on disk.
    """
    overrides = {"horizon": horizon, "repeats": repeats, "seed": seed}
    plan = load_suite(suite, _listed(learners), _listed(sequences), **overrides)
    if report and out is None:
        raise InputError("A report needs a folder: give `out`.")
    with ExitStack() as stack:
        path = Path(out or stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        results = run_plan(
            plan,
            path,
            jobs=jobs,
            timeout=timeout,
            scheduler=scheduler,
            fresh=fresh,
            report=report,
            figure_formats=figure_formats,
            progress=progress,
        )
    return results if out else replace(results, folder=None)


def run_plan(
    plan: Suite,
    out: Path,
    *,
    jobs: int | None,
    timeout: float | None,
    scheduler: str | None,
    fresh: bool,
    report: bool,
    figure_formats: Sequence[str],
    progress: bool,
    show: Callable[["Overview"], None] | None = None,
) -> Results:
    """`show` gets the results before anything is drawn."""
    if jobs is not None and jobs < 1:
        raise InputError(f"'jobs' must be at least 1, not {jobs}.")
    checked_timeout(timeout)
    if scheduler and not util.find_spec("distributed"):
        raise InputError('A scheduler needs the `dask` extra: pip install "dask[distributed]"')
    formats = _checked_formats(figure_formats)
    if "\0" in str(out):
        raise InputError(f"{str(out)!r} cannot name a folder.")
    folder = Folder(out)
    with folder.locked():
        folder.require_no_other_than("suite")
        if report:
            folder.require_free(["report.html"])
        figures = FigureFiles(folder, formats, jobs) if report else None
        with progress_bar(plan.name, progress) as bar:
            results = run_and_store(
                plan,
                folder,
                jobs=jobs,
                timeout=timeout,
                scheduler=scheduler,
                fresh=fresh,
                progress=bar,
            )
        _present(results, folder, figures, show)
    return results


def write_report(folder: str | Path, *, figure_formats: Sequence[str] = ()) -> Results:
    """Draw the report of stored results again, as `bench report` does."""
    formats, store = _checked_formats(figure_formats), Folder(Path(folder))
    suite_manifest(store.path)
    with store.locked():
        results = recovered(store)
        _present(results, store, FigureFiles(store, formats), None)
    return results


def _checked_formats(formats: Sequence[str]) -> list[str]:
    allowed = Parameter("figure_formats", list[Literal["png", "pdf", "svg"]])
    return list(allowed.coerce(list(map(str, _listed(formats))))) if formats else []


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _present(
    results: Results,
    folder: Folder,
    figures: FigureFiles | None,
    show: Callable[["Overview"], None] | None,
) -> None:
    from bench_core.report.overview import Overview

    overview = Overview(results)
    for message in overview.twins:
        warn(message)
    if show:
        show(overview)
    if figures:
        from bench_core.report.writer import write_files

        write_files(overview, folder, figures)
