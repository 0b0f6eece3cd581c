"""The stored curves, read for some repeats at a time."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bench_core.referee.ratios import ratios, tolerance_of


class Curve(NamedTuple):
    """One column over time."""

    rounds: np.ndarray
    samples: np.ndarray
    """A row for each repeat."""

    @property
    def mean(self) -> np.ndarray:
        return np.asarray(self.samples.mean(axis=0))


class Curves:
    """The table of curves, by run."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table
        self._columns: dict[str, np.ndarray] = {}

    @cached_property
    def _positions(self) -> dict[Any, Any]:
        return self._table.groupby("run_id", observed=True).indices

    @property
    def names(self) -> list[str]:
        return list(self._table.select_dtypes(float).columns)

    def _column(self, name: str) -> np.ndarray:
        if name not in self._columns:
            if name == "ratio":
                known = {n: self._column(n) for n in ("measured", "bound", "bound_tolerance")}
                self._columns[name] = ratios(known["measured"], known["bound"], tolerance_of(known))
            else:
                values = self._table.get(name, np.nan)
                self._columns[name] = np.broadcast_to(np.asarray(values, float), len(self._table))
        return self._columns[name]

    def of(self, run_ids: list[str], name: str) -> Curve | None:
        """Repeats that stopped at different rounds are interpolated, and stay level once over."""
        rounds, values = self._column("round"), self._column(name)
        kept = [self._positions[run_id] for run_id in run_ids]
        kept = [finite for rows in kept if len(finite := rows[np.isfinite(values[rows])])]
        if not kept:
            return None
        grid = np.unique(rounds[np.concatenate(kept)])
        return Curve(grid, np.array([np.interp(grid, rounds[rows], values[rows]) for rows in kept]))
