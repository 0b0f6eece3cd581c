"""From runs' outcomes to the tables that users open."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from bench_core.contracts.stored_columns import IN_EVERY_CURVE
from bench_core.referee.outcome import COLUMNS, PAIR, claims_table, column_of
from bench_core.referee.outcomes import Outcomes


def build_frames(batches: Iterable[Outcomes], run_ids: Iterable[str]) -> dict[str, pd.DataFrame]:
    """`runs`, `curves`, `claims`, and any table that a game left for the report.

    Each has its runs in the order of `run_ids`, which may name more.
    """
    place_of = {run_id: place for place, run_id in enumerate(run_ids)}
    finished = sorted(batches, key=lambda each: min(place_of[n] for n in each.values("run_id")))
    wholes = [each.together for each in finished]
    rows = [each.row for each in wholes]

    def order_of(run_ids: Iterable[str]) -> np.ndarray:
        return np.argsort([place_of[each] for each in run_ids], kind="stable")

    order = order_of(column_of(rows, "run_id"))
    names = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
    runs = pd.DataFrame({name: _column(name, column_of(rows, name)) for name in names})
    frames = {"runs": runs.take(order).reset_index(drop=True)}
    for name in dict.fromkeys(["curves", *(name for each in wholes for name in each.tables)]):
        frames[name] = _long_table(name, runs, finished, order)
    claims = claims_table((each.row, ruling.columns) for each in wholes for ruling in each.rulings)
    in_order = claims.take(order_of(claims["run_id"].tolist()))
    return frames | {"claims": in_order.reset_index(drop=True)}


def _column(name: str, values: list[Any]) -> "pd.Series[Any]":
    kinds = {type(value) for value in values} - {type(None)}
    inferred = {
        frozenset({bool}): "boolean",
        frozenset({int}): "Int64",
        frozenset({list}): "object",
    }
    usual = "float64" if kinds <= {int, float, bool} else "str"
    return pd.Series(values, dtype=COLUMNS.get(name) or inferred.get(frozenset(kinds), usual))


def _long_table(
    name: str, runs: pd.DataFrame, batches: list[Outcomes], order: np.ndarray
) -> pd.DataFrame:
    """One table of all the runs, end to end. Each row says which run it belongs to.

    `runs` lists them as the batches do, and `order` has their places in the order that is wanted.
    """
    parts = [each.together.tables.get(name, {}) for each in batches]
    counts = np.array([len(each) for each in batches], int)
    lengths = np.array([next((v.shape[-1] for v in part.values()), 0) for part in parts], int)
    owners = np.arange(len(runs)).repeat(lengths.repeat(counts))
    rows = np.argsort(order)[owners].argsort(kind="stable")
    identity = runs[["run_id", *PAIR, "repeat"]]
    identity = identity.astype(dict.fromkeys(["run_id", *PAIR[:4]], "category"))
    table = identity.take(owners[rows]).reset_index(drop=True)
    usual = ["round", *IN_EVERY_CURVE, "measured", "bound"] if name == "curves" else []
    values = np.empty(len(rows))
    pieces = np.split(values, (counts * lengths).cumsum())
    of_batches = [piece.reshape(count, -1) for piece, count in zip(pieces, counts, strict=False)]
    for column in dict.fromkeys([*usual, *(column for part in parts for column in part)]):
        for part, room in zip(parts, of_batches, strict=True):
            room[:] = part.get(column, np.nan)
        table[column] = values.take(rows)
    return table.astype({"round": "int64"}) if name == "curves" else table


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A frame's rows as plain values, with None for a missing one."""
    import pyarrow as pa

    return list(pa.Table.from_pandas(frame, preserve_index=False).to_pylist())
