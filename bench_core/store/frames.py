"""From runs' outcomes to the tables that users open."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from bench_core.contracts.stored_columns import IN_EVERY_CURVE
from bench_core.referee.outcome import COLUMNS, PAIR, Outcome, claims_table


def build_frames(outcomes: Iterable[Outcome]) -> dict[str, pd.DataFrame]:
    """`runs`, `curves`, `claims`, and any table that a game left for the report."""
    finished = list(outcomes)
    rows = [outcome.row for outcome in finished]
    names = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])
    runs = pd.DataFrame({name: _column(name, [row.get(name) for row in rows]) for name in names})
    tables = dict.fromkeys(["curves", *(name for outcome in finished for name in outcome.tables)])
    frames = {"runs": runs} | {name: _long_table(name, runs, finished) for name in tables}
    claims = claims_table((e.row, ruling.columns) for e in finished for ruling in e.rulings)
    return frames | {"claims": claims}


def _column(name: str, values: list[Any]) -> "pd.Series[Any]":
    kinds = {type(value) for value in values} - {type(None)}
    inferred = {
        frozenset({bool}): "boolean",
        frozenset({int}): "Int64",
        frozenset({list}): "object",
    }
    usual = "float64" if kinds <= {int, float, bool} else "str"
    return pd.Series(values, dtype=COLUMNS.get(name) or inferred.get(frozenset(kinds), usual))


def _long_table(name: str, runs: pd.DataFrame, outcomes: list[Outcome]) -> pd.DataFrame:
    """One table of all the runs, end to end. Each row says which run it belongs to."""
    owners = [position for position, outcome in enumerate(outcomes) if name in outcome.tables]
    parts: list[Mapping[str, np.ndarray]] = [outcomes[position].tables[name] for position in owners]
    lengths = [len(next(iter(part.values()))) for part in parts]
    identity = runs[["run_id", *PAIR, "repeat"]]
    identity = identity.astype(dict.fromkeys(["run_id", *PAIR[:4]], "category"))
    table = identity.iloc[np.repeat(np.array(owners, dtype=int), lengths)].reset_index(drop=True)
    usual = ["round", *IN_EVERY_CURVE, "measured", "bound"] if name == "curves" else []
    for column in dict.fromkeys([*usual, *(column for part in parts for column in part)]):
        pieces = [
            part[column] if column in part else np.full(length, np.nan)
            for part, length in zip(parts, lengths, strict=True)
        ]
        table[column] = np.concatenate([np.empty(0), *pieces])
    return table.astype({"round": "int64"}) if name == "curves" else table


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A frame's rows as plain values, with None for a missing one."""
    import pyarrow as pa

    return list(pa.Table.from_pandas(frame, preserve_index=False).to_pylist())
