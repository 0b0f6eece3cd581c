from enum import StrEnum
from typing import Annotated

from typer import Argument

from bench_core.cli import common


class Kind(StrEnum):
    learners = "learners"
    kernels = "kernels"
    sequences = "sequences"
    losses = "losses"
    suites = "suites"
    settings = "settings"


def listing(
    kind: Annotated[Kind | None, Argument(help="What to list.  [default: everything]")] = None,
    form: common.Format = common.Form.table,
) -> None:
    """List what is installed."""
    from bench_core.report.components import listed
    from bench_core.report.grids import Grid
    from bench_core.report.terminal import Screen

    with common.plugins_print_to_stderr():
        rows = {each.value: listed(each.value) for each in ([kind] if kind else Kind)}
    if form != "table":
        import pandas as pd

        from bench_core.report.data import print_frame

        print_frame(pd.DataFrame([{"kind": k, **row} for k in rows for row in rows[k]]), form)
        return
    screen = Screen()
    for title, found in rows.items():
        is_all_ours = all(row["package"] == "regret-bench" for row in found)
        screen.show(
            Grid(title.capitalize(), [r | {"package": ""} if is_all_ours else r for r in found])
        )
        screen.say()
