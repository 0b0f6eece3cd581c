"""The pages of a combination: a brief one for the terminal, and the report."""

from collections.abc import Mapping

from bench_core.forecasting.combination import Combination
from bench_core.forecasting.tables import grids
from bench_core.forecasting.wording import answer
from bench_core.report.drawings import Drawing
from bench_core.report.page import FIGURE_HELP, Answer, Block, Page, Section, notes

_ROWS_ON_SCREEN, _ROWS_IN_REPORT = 15, 1000
_ON_ERRORS = (
    "RMSE is the root of the mean squared error, MAE the mean absolute error, and MAPE that as a "
    "share of the outcome. The pinball loss scores a quantile. Less is better in each. A gain is "
    "the share of error that is saved against the plain mean of the forecasts. With several "
    "series, the errors are over all rows, so large series weigh most in them, and the gain is "
    "found for each series and then averaged."
)


def brief_page(combination: Combination) -> Page:
    blocks: list[Block | None] = [
        f"Read {combination.read_as}.",
        *(Section("", [grid]) for grid in grids(combination, _ROWS_ON_SCREEN)),
        Answer(answer(combination)),
    ]
    return Page("", blocks)


def report_page(
    combination: Combination, drawn: Mapping[str, Mapping[str, Drawing]], is_cut: bool
) -> Page:
    """`drawn` has the drawings of each series, by its name. `is_cut` says that there are more."""
    tables = [
        Section(grid.title, [grid], f"table-{place}", grid.title)
        for place, grid in enumerate(grids(combination, _ROWS_IN_REPORT), start=1)
    ]
    series = [
        Section(name, [*drawings.values()], f"series-{place}", name if len(drawn) > 1 else "")
        for place, (name, drawings) in enumerate(drawn.items(), start=1)
    ]
    cut = is_cut and f"The first {len(drawn)} series are drawn. The CSV files have them all."
    blocks: list[Block | None] = [
        Answer(answer(combination)),
        f"Read {combination.read_as}.",
        Section("Tables", [*notes(_ON_ERRORS), *tables], "tables", "Tables"),
        Section("Over time", [FIGURE_HELP, *notes(cut or None), *series], "figures", "Over time"),
    ]
    title = f"Which way of combining the forecasts in {combination.source} wins?"
    return Page(title, blocks, combination.warnings)
