"""Stopping where a table of forecasts could mean two things, and saying which rows are left out."""

import re
import unicodedata
from itertools import compress

import numpy as np
import pandas as pd

from bench_core.errors import InputError, warn
from bench_core.forecasting.reading.columns import in_doubt, steps_ahead
from bench_core.forecasting.reading.keys import encoded
from bench_core.forecasting.reading.panel import ForecastPanel
from bench_core.forecasting.reading.sharing import fold_advice
from bench_core.readers.table import Table
from bench_core.text import counted, listed

_SAMPLE_ROWS = 2000
_FEWEST_COPIED = 4
"""In fewer rows, a forecaster may well be right every time."""
_FAR_NEARER = 10
_OF_OUTCOMES = {"actual", "actuals", "observed", "truth", "revised"}
_OF_FORECASTS = re.compile(r"forecast|pred|fc|hat|model|plan|budget|estimate", re.IGNORECASE)


def check_columns(panel: ForecastPanel, outcome: str, are_models: bool) -> None:
    """A column of flags or errors ruins the plain mean, and so flatters every rule.

    `are_models` says that the forecasters are those of a long table, which only may be a copy.
    """
    table, rows = panel.table, np.flatnonzero(~np.isnan(panel.outcomes))
    rows = rows[:: len(rows) // _SAMPLE_ROWS + 1]
    outcomes = panel.outcomes[rows]
    errors = pd.DataFrame(np.abs(panel.forecasts[rows] - outcomes[:, None]), columns=panel.experts)
    typical, judged = errors.median(), errors.loc[:, errors.count() >= _FEWEST_COPIED]
    if copy := _copy_of_outcome(judged, outcome, outcomes.std()):
        if are_models:
            raise InputError(
                f"{table.file}: the model '{copy[0]}' is {copy[1]}. List the models to combine in "
                "`columns`, with it if it is a forecast, and else without."
            )
        raise in_doubt(table, [copy[0]], copy[1])
    if are_models:
        return
    limit = max(10 * typical.min(), np.median(np.abs(outcomes)) / 2)
    for name, values in zip(panel.experts, panel.forecasts.T, strict=True):
        if len(values) > 2 and (values == values[0]).all():
            raise in_doubt(table, [name], f"always {values[0]:g}, as a key may be")
    for name in compress(panel.experts, (typical > limit) & (typical.min() > 0)):
        error = typical[name]
        as_fold = "" if panel.cutoff_column else fold_advice(table, name, panel.series, panel.dates)
        why = f"typically off by {error:.3g}, where the best is off by {typical.min():.3g}"
        raise in_doubt(table, [name], why, as_fold)


def _copy_of_outcome(errors: pd.DataFrame, outcome: str, spread: float) -> tuple[str, str] | None:
    """The best forecaster, and why, if it may be the outcome again: rounded, or revised later."""
    if errors.empty:
        return None
    if (largest := errors.max()).min() < 1e-3 * spread:
        return str(largest.idxmin()), "a copy of the outcome"
    means = errors.mean().sort_values()
    name = str(means.index[0])
    if len(means) > 1 and means.iloc[0] < min(means.iloc[1], spread) / _FAR_NEARER:
        how = f"off by {means.iloc[0]:.3g} on average, where the next is off by {means.iloc[1]:.3g}"
        return name, f"{how}, as a revised outcome would be"
    words = [{*re.findall(r"[^\W_]+", each.casefold())} for each in (outcome, *means.index)]
    is_namesake = [words[0] <= each or bool(each & _OF_OUTCOMES) for each in words[1:]]
    if is_namesake[0] and not (all(is_namesake) or _OF_FORECASTS.search(name)):
        return name, "nearest to the outcome and named like it, as a revised outcome would be"
    return None


def warn_of_newcomers(panel: ForecastPanel) -> None:
    is_given = ~np.isnan(panel.forecasts)
    is_new = is_given[panel.ahead].any(axis=0) & ~is_given[panel.played].any(axis=0)
    if names := [f"'{name}'" for name in compress(panel.experts, is_new)]:
        warn(
            f"{panel.table.file}: no forecast of {listed(names)} has met an outcome yet, so its "
            "weight in the rows ahead rests on no record, and may be large. To do without it, list "
            "the others in `columns`."
        )


def check_horizons(table: Table, besides: list[str]) -> None:
    """For a table with no cutoff or delay."""
    for name in table.columns:
        if name not in besides and (steps := steps_ahead(table, name)) > 1:
            raise InputError(
                f"{table.file}: column '{name}' reaches {steps}, so a row's outcome may not be "
                f"known by the next. If it counts rows, set `delay` to {steps - 1}. If each "
                "forecast is for the very next row, set `delay` to 0. If a column has the dates "
                "on which the forecasts were made, set `cutoff` to it."
            )


def check_spellings(table: Table, names: list[str]) -> None:
    """Two series or forecasters that differ only in case or in a full stop may be one."""
    for name in names:
        codes, cells = encoded(table, name)
        seen: dict[str, str] = {}
        for code, cell in enumerate(cells):
            plain = unicodedata.normalize("NFKC", cell).casefold().rstrip(".")
            if (first := seen.setdefault(plain, cell)) != cell:
                raise InputError(
                    f"{table.cell(name, int(np.argmax(codes == code)))}: {cell!r} may be "
                    f"{first!r}. If they are one, spell them alike. If not, rename one."
                )


def warn_of_rows(panel: ForecastPanel) -> None:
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
