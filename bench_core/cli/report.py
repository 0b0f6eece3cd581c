from pathlib import Path
from typing import Annotated

from typer import Argument

from bench_core.cli import common


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A folder of results.")],
    figure_formats: common.FigureFormats = None,
    form: common.Format = common.Form.table,
) -> None:
    """Print stored results and redraw their report, without running anything."""
    from bench_core.api import redraw

    with common.printing_results(common.print_overview, form) as show:
        redraw(folder, figure_formats or (), show)
    common.tell(f"\nReport: {folder / 'report.html'}")
