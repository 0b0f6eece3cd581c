"""`read_panel`: from a table to its series, in the order that their forecasts were made."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bench_core.errors import InputError
from bench_core.forecasting.reading import (
    columns,
    doubts,
    ends,
    gaps,
    outcomes,
    shapes,
    sharing,
    timing,
)
from bench_core.forecasting.reading.calendar import check_for_cutoff, find_calendar
from bench_core.forecasting.reading.keys import Keys, find_keys
from bench_core.forecasting.reading.panel import ForecastPanel
from bench_core.forecasting.reading.rows import Rows
from bench_core.readers.table import Table


def read_panel(
    table: Table,
    outcome: str,
    *,
    series: str | list[str] | None = None,
    cutoff: str | None = None,
    model: str | None = None,
    value: str | None = None,
    quantile: str | None = None,
    outcome_file: Table | Path | str | None = None,
    labels: Sequence[str] = (),
    delay: int | None = None,
    fold: str | None = None,
    levels: Sequence[float] = (),
) -> ForecastPanel:
    """A table of forecasts, wide or long. It refuses one that could mean two things.

    The keys are those of `forecast-table`. `labels` are columns that are known to be no forecasts.
    `delay` is only checked against the table: the game applies it. `levels` are those of the
    quantiles that are wanted, if any.
    """
    table = replace(table, is_timeline=True)
    given = Keys(table.listed(series), cutoff, model, value, quantile, fold)
    given = shapes.with_hub_keys(table, given, outcome)
    if not (given.model or given.quantile) and (long := shapes.by_level(table, list(levels))):
        table, given = long, given._replace(quantile=shapes.LEVEL)
    layout = table.layout.copy()
    wanted = (
        layout.pop("columns", []) if given.model else []
    )  # they name models, which are not columns
    table = replace(table, layout=layout)
    own_outcome = table.find(outcome) if outcome_file is None else None
    keys = find_keys(table, given, own_outcome)
    if keys.quantile:
        table = shapes.quantile_rows(table, keys)
    # The forecasts' table may hold a stale copy of the second table's outcomes.
    taken = [
        name
        for name in table.columns
        if name == own_outcome or name.casefold() == outcome.casefold()
    ]
    calendar = find_calendar(table, [*keys.names, *taken])
    made_at = keys.cutoff or keys.fold
    if not calendar.columns and (made_at or keys.model or outcome_file is not None):
        raise InputError(
            f"{table.file} needs a column of the dates that its forecasts are for, such as `ds`."
        )
    if made_at and delay:
        raise InputError(f"{table.file} has its cutoffs in '{made_at}', so leave out `delay`.")
    if keys.quantile:
        has_none = np.isnan(columns.levels_of(table, keys.quantile))
        doubts.left_out(table, has_none, "the quantile's level is missing")
        table = table.take(np.flatnonzero(~has_none))
    second = None
    if outcome_file is not None:
        second = outcomes.open_outcomes(outcome_file, table, keys.series, outcome)
    rows = Rows(table, keys, calendar, second, taken, has_delay=delay is not None)
    if not made_at and delay is None:
        check_for_cutoff(table, calendar)
    panel = rows.panel(outcome, list(labels), wanted)
    if not panel.played.any():
        joining = f" of {second[0].file}, for the same date and series" if second else ""
        raise InputError(
            f"{table.file} has no row with both a forecast and an outcome in '{outcome}'{joining}."
        )
    if (
        keys.cutoff
        and (
            is_late := timing.without_cutoff(panel.table, keys.cutoff) & ~panel.ahead & panel.awake
        ).any()
    ):
        raise InputError(
            f"{panel.table.cell(keys.cutoff, int(is_late.argmax()))}: the value is missing. Fill "
            "in the last date whose outcome was known. Only rows after the last outcome need none."
        )
    if not made_at and delay is None:
        doubts.check_horizons(table, panel.experts)
        sharing.check_series(panel)
    doubts.check_spellings(table, [*keys.series, *filter(None, [keys.model])])
    are_stated = wanted or table.has_stated_columns
    if not are_stated:
        doubts.check_columns(panel, outcome, are_models=bool(keys.model))
    if "gaps" not in table.layout:
        gaps.check_for_codes(panel, are_quantiles=bool(keys.quantile or levels))
    if not (keys.quantile or keys.model or are_stated):
        (ends.check_one_level if levels else ends.check_point_forecasts)(panel)
    doubts.warn_of_newcomers(panel)
    doubts.warn_of_rows(panel)
    return replace(panel, delay=delay or 0)
