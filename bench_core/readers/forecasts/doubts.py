"""Warnings about a table of forecasts that can be played, but may not be what was meant."""

import unicodedata

import numpy as np
import pandas as pd

from bench_core.errors import warn
from bench_core.readers.forecasts.columns import steps_ahead
from bench_core.readers.forecasts.keys import encoded
from bench_core.readers.forecasts.panel import ForecastPanel
from bench_core.readers.table import Table
from bench_core.text import counted

_SAMPLE_ROWS = 2000


def warn_of_columns(panel: ForecastPanel) -> None:
    """A column of flags or errors ruins the plain mean, and so flatters every rule."""
    file, is_known = panel.table.file, ~np.isnan(panel.outcomes)
    rows = np.flatnonzero(is_known)[:: is_known.sum() // _SAMPLE_ROWS + 1]
    typical = pd.DataFrame(np.abs(panel.forecasts[rows] - panel.outcomes[rows, None])).median()
    best = typical.min()
    limit = max(10 * best, np.median(np.abs(panel.outcomes[rows])) / 2)
    for name, error, values in zip(panel.experts, typical, panel.forecasts.T, strict=True):
        if len(values) > 2 and (values == values[0]).all():
            warn(
                f"{file}: column '{name}' is always {values[0]:g}, and is played as a forecast. "
                "If it is a key, name it in `index`; if not, list the forecasts in `columns`."
            )
        elif best > 0 and error > limit and "index" not in panel.table.layout:
            warn(
                f"{file}: column '{name}' is typically off by {error:.3g}, and the best by "
                f"{best:.3g}. If it is not a forecast, name it in `index`."
            )


def warn_of_horizons(table: Table, besides: list[str], delay: int) -> None:
    for name in table.columns:
        if name not in besides and (steps := steps_ahead(table, name)) > delay + 1:
            warn(
                f"{table.file}: column '{name}' reaches {steps}, so a row may use outcomes that "
                f"were not known yet. Set `delay` to {steps - 1}, or give the dates on which the "
                "forecasts were made in a column, and set `cutoff` to it."
            )


def warn_of_spellings(table: Table, names: list[str]) -> None:
    """Of two series or forecasters that may be one."""
    for name in names:
        codes, cells = encoded(table, name)
        seen: dict[str, str] = {}
        for code, cell in enumerate(cells):
            plain = unicodedata.normalize("NFKC", cell).casefold().rstrip(".")
            if (first := seen.setdefault(plain, cell)) != cell:
                place = table.cell(name, int(np.argmax(codes == code)))
                warn(f"{place}: {cell!r} is kept apart from {first!r}. If they are one, mend it.")
                break


def warn_of_rows(panel: ForecastPanel, outcome: str | None) -> None:
    zeros, known = panel.outcomes == 0, np.abs(panel.outcomes) > 0
    # A spreadsheet's formula shows an outcome that is not yet known as 0.
    has_both = zeros.any() and known.sum() > 10
    if outcome and has_both and panel.dates[zeros].min() > panel.dates[known].max():
        warn(
            f"{panel.table.cell(outcome, int(zeros.argmax()))}: from here on the outcomes are 0, "
            "and are scored. Leave an unknown outcome empty."
        )
    left_out(panel.table, ~panel.awake, "no expert is awake")
    left_out(panel.table, panel.awake & ~panel.played & ~panel.ahead, "the outcome is missing")
    is_unscored = ~np.isin(panel.series, panel.series[panel.played])
    if is_unscored.any():
        others = len(np.unique(panel.series[is_unscored])) - 1
        warn(
            f"{panel.table.cell(panel.series_columns[0], int(is_unscored.argmax()))}: this series "
            "has no outcome, so its forecasts keep their first weights."
            + f" The same goes for {counted(others, 'other')}."
            * (others > 0)
        )


def left_out(table: Table, rows: np.ndarray, reason: str) -> None:
    numbers = table.row_numbers[rows]
    if len(numbers):
        shown = ", ".join(f"row {number}" for number in numbers[:20])
        more = f" and {len(numbers) - 20:,} more" if len(numbers) > 20 else ""
        warn(f"{table.file}: left out, as {reason}: {shown}{more}.")
