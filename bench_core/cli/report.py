from pathlib import Path
from typing import Annotated

from typer import Argument

from bench_core.cli import common
from bench_core.errors import FolderNotice, warn


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder of results.")],
    figure_formats: common.FigureFormats = None,
    form: common.Format = common.Form.table,
) -> None:
    """Print stored results and redraw their report, without running anything."""
    from bench_core.api import write_report
    from bench_core.standings.overview import Overview
    from bench_core.store.folder import CannotWrite
    from bench_core.store.recovery import open_results

    with common.printing_results(common.print_overview, form) as show:
        show(Overview(open_results(folder)))
        try:
            write_report(folder, figure_formats=figure_formats or ())
        except CannotWrite as error:
            warn(f"The report in {folder} could not be redrawn: {error.__cause__}", FolderNotice)
            return
    common.tell(f"\nReport: {folder / 'report.html'}")
