"""Two shapes of table that are turned into the usual one: a hub's, and models over quantiles."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from bench_core.errors import warn
from bench_core.forecasting.reading.columns import HORIZON
from bench_core.forecasting.reading.keys import Keys, encoded
from bench_core.readers.folders import SOURCE
from bench_core.readers.table import Table
from bench_core.text import counted, listed

LEVEL = "quantile"
_HUB = ("output_type", "output_type_id", "value")
_MODEL_AND_LEVEL = re.compile(r"(.+) (0?[.,]\d+)")


def with_hub_keys(table: Table, keys: Keys, outcome: str) -> Keys:
    """The hubverse's standard fixes its columns' names, so they count without being given."""
    models = [name for name in ("model_id", SOURCE) if name in table.columns]
    if keys.model or keys.value or not (models and table.columns.keys() >= {*_HUB}):
        return keys
    made = [name for name in ("reference_date", "origin_date") if name in table.columns]
    cutoff = keys.cutoff or next(iter(made), None)
    taken = {*_HUB, *models, cutoff, outcome, keys.fold, *table.index_columns()}
    tasks = [name for name in table.columns if name not in taken and not HORIZON.fullmatch(name)]
    has_levels = LEVEL in encoded(table, "output_type")[1]
    quantile = keys.quantile or ("output_type_id" if has_levels else None)
    held = [
        name for name in table.layout.get("where", {}) if name in table.columns and name not in _HUB
    ]
    return Keys(
        keys.series or [*dict.fromkeys([*tasks, *held])],
        cutoff,
        models[0],
        "value",
        quantile,
        keys.fold,
    )


def quantile_rows(table: Table, keys: Keys) -> Table:
    """Where a column says what kind of forecast each row is, only the quantiles are kept."""
    for name in table.columns:
        if name in keys.names or not pa.types.is_string(table.columns[name].type):
            continue
        codes, cells = encoded(table, name)
        if len(cells) > 1 and LEVEL in (kinds := [cell.casefold() for cell in cells]):
            counts = zip(cells, np.bincount(codes), strict=True)
            others = [
                f"{counted(n, 'row')} of '{cell}'" for cell, n in counts if cell.casefold() != LEVEL
            ]
            warn(f"{table.file}: only quantiles are kept. Left out, by '{name}': {listed(others)}.")
            return table.take(np.flatnonzero(np.array(kinds)[codes] == LEVEL))
    return table


def by_level(table: Table, wanted: list[float]) -> Table | None:
    """A table whose columns are "a 0.1", "a 0.9" and so on, with a row for each level instead.

    The numbers may be models' parameters. They are levels if asked for, or if the forecasts rise.
    """
    found = {name: _MODEL_AND_LEVEL.fullmatch(name) for name in table.columns}
    grid = {(m[1], float(m[2].replace(",", "."))): name for name, m in found.items() if m}
    levels, models = sorted({level for _, level in grid}), dict.fromkeys(m for m, _ in grid)
    others = {name: cells for name, cells in table.columns.items() if not found[name]}
    if len(levels) < 2 or 0 in levels or others.keys() & {*models, LEVEL} or {*wanted} - {*levels}:
        return None
    for model in () if wanted else models:
        own = [grid[model, level] for level in levels if (model, level) in grid]
        if len(own) < 2 or (np.diff(table.numbers(own, allow_missing=True)) < 0).mean() > 0.05:
            return None
    values = dict(zip(grid, table.numbers([*grid.values()], allow_missing=True).T, strict=True))
    rows, absent = np.repeat(np.arange(len(table)), len(levels)), np.full(len(table), np.nan)
    long = replace(table, columns=others).take(rows)
    added = {
        model: np.column_stack([values.get((model, level), absent) for level in levels]).ravel()
        for model in models
    } | {LEVEL: np.tile(levels, len(table))}
    arrays = {name: pa.array(each, from_pandas=True) for name, each in added.items()}
    return replace(long, columns=long.columns | arrays)
