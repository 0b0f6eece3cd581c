"""On a market: the learner's wealth in every round, beside that of two fixed rules."""

from typing import Any

import numpy as np

from bench_core.game import Columns

_MOST_ROWS = 20_000
"""A longer game's table keeps evenly spaced rounds."""


class Wealth:
    """Each of its three curves is a logarithm, with an entry for each round."""

    def __init__(self, own: np.ndarray, best_losses: np.ndarray, asset_losses: np.ndarray) -> None:
        """The losses are each round's: of the best fixed mix, and of each asset on its own."""
        assets = -np.cumsum(asset_losses, axis=0)
        richest = assets.max(axis=1)
        held = richest + np.log(np.exp(assets - richest[:, None]).mean(axis=1))
        self._logs = {"wealth": own, "best_wealth": -np.cumsum(best_losses), "held_wealth": held}

    def totals(self) -> dict[str, Any]:
        own = np.append(0.0, self._logs["wealth"])
        drawdown = -np.expm1((own - np.maximum.accumulate(own)).min())
        return {"drawdown": drawdown + 0.0} | self._at(-1)

    def table(self, dates: np.ndarray | None) -> Columns:
        rounds = len(self._logs["wealth"])
        rows = np.linspace(0, rounds - 1, min(rounds, _MOST_ROWS)).round().astype(int)
        table = {"round": rows + 1.0} | self._at(rows)
        if dates is not None:
            table["date"] = np.asarray(dates, "datetime64[s]")[rows].astype(float)
        return table

    def _at(self, rows: Any) -> Columns:
        with np.errstate(over="ignore"):
            return {name: np.exp(curve[rows]) for name, curve in self._logs.items()}
