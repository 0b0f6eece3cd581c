from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from bench_core.cli import common


def compare(
    old: Annotated[Path, Argument(help="A folder of results.")],
    new: Annotated[Path, Argument(help="Another, of the same learners and sequences.")],
    form: common.Format = common.Form.table,
) -> None:
    """Show what changed in result, verdict and time between two results.

    Exits 1 on a new violation, a new failure or a result that is shown to be worse.
    """
    from bench_core.report.comparison import comparison_page
    from bench_core.standings import comparison

    with common.plugins_print_to_stderr():
        table = comparison.compare(old, new)
    common.print_as(form, lambda: comparison_page(table), table)
    raise Exit(1 if table["regression"].any() else 0)
