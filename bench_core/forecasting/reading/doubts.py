"""Warnings about a table of forecasts that can be played, but may not be what was meant."""

import unicodedata
from itertools import compress

import numpy as np
import pandas as pd

from bench_core.errors import warn
from bench_core.forecasting.reading.columns import steps_ahead
from bench_core.forecasting.reading.keys import encoded
from bench_core.forecasting.reading.panel import ForecastPanel
from bench_core.forecasting.reading.sharing import fold_advice
from bench_core.readers.table import Table
from bench_core.text import counted, listed

_SAMPLE_ROWS, _FEWEST_OUTCOMES = 2000, 20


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
            advice = "If it is not a forecast, name it in `index`."
            if not panel.cutoff_column:
                advice += fold_advice(panel.table, name, panel.series, panel.dates)
            warn(
                f"{file}: column '{name}' is typically off by {error:.3g}, and the best by "
                f"{best:.3g}. {advice}"
            )


def warn_of_placeholders(panel: ForecastPanel) -> None:
    """A 0 or a -999 for "no forecast" ruins the plain mean too. It lies far from every outcome."""
    negative, others = panel.outcomes < 0, panel.outcomes[panel.outcomes >= 0]
    codes = np.unique(panel.outcomes[negative])
    if len(codes) == 1 and len(others) >= _FEWEST_OUTCOMES and -codes[0] > others.max() > 0:
        warn(
            f"{panel.table.row(int(negative.argmax()))}: the outcome is {codes[0]:g}, far from all "
            "the others, and is scored. Leave an unknown outcome empty."
        )
    starts = np.flatnonzero(np.diff(panel.series, prepend=-1))
    sizes = np.diff(starts, append=len(panel.series))
    low, high = (each.reduceat(panel.outcomes, starts) for each in (np.fmin, np.fmax))
    has_range = (np.add.reduceat(panel.played, starts) >= _FEWEST_OUTCOMES) & (high > low)
    middle = np.repeat((low + high) / 2, sizes)
    width = np.repeat(np.where(has_range, high - low, np.inf), sizes)
    for name, values in zip(panel.experts, panel.forecasts.T, strict=True):
        widths_away = np.abs(values - middle) / width
        is_far = panel.played & (widths_away > np.where(values == 0, 1, 10))
        if is_far.any() and (widths_away[panel.played] < 1).any():  # or else it is no forecast
            row = int(is_far.argmax())
            warn(
                f"{panel.table.row(row)}: '{name}' forecasts {values[row]:g}, far from every "
                f"outcome, and has {counted(int(is_far.sum()), 'such value')} in all. They are "
                "scored. Leave a cell empty where there was no forecast."
            )
            return


def warn_of_newcomers(panel: ForecastPanel) -> None:
    is_given = ~np.isnan(panel.forecasts)
    is_new = is_given[panel.ahead].any(axis=0) & ~is_given[panel.played].any(axis=0)
    if names := [f"'{name}'" for name in compress(panel.experts, is_new)]:
        warn(
            f"{panel.table.file}: no forecast of {listed(names)} has met an outcome yet, so its "
            "weight in the rows ahead rests on no record, and may be large. To do without it, list "
            "the others in `columns`."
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
