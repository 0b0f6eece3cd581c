"""The games that the worst-case search plays against an experts learner."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bench_core import Problem, Search, Sparring
from bench_core.settings.experts.contracts import RecordedLosses
from bench_core.settings.experts.recalling import Recalling

UNIT = (0.0, 1.0)
_ANY_RANGE = [UNIT, (-1.0, 1.0), (0.0, 100.0), (0.0, 0.01), (-100.0, 0.0), (99.0, 100.0)]


def ranges(declared: tuple[float, float] | None) -> list[tuple[float, float]]:
    """The whole of a declared range, or else several, which are cut to any end that it has."""
    low, high = declared or (-np.inf, np.inf)
    if np.isfinite(high - low):
        return [(low, high)]
    return [(a, b) for a, b in _ANY_RANGE if low <= a and b <= high] or [
        (low, low + 1) if np.isfinite(low) else (high - 1, high)
    ]


def scales(declared: tuple[float, float] | None) -> tuple[float, float]:
    """The factors by which values can be multiplied, and stay in a declared range."""
    low, high = declared or (-np.inf, np.inf)
    may_grow = low in (0, -np.inf) and high in (0, np.inf)
    return 1e-8 if low <= 0 <= high else 1.0, 1e8 if may_grow else 1.0


def stretched(values: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
    """From [0, 1] to the range between two ends, which rounding never passes."""
    moved = (ends[1] - ends[0]) * values
    moved += ends[0]
    return np.asarray(np.minimum(moved, ends[1], out=moved))


def named(stem: str, columns: np.ndarray) -> dict[str, np.ndarray]:
    return {f"{stem}_{i}": each for i, each in enumerate(columns.T, start=1)}


def _sequence(
    table: np.ndarray,
    losses: tuple[float, float] = UNIT,
    switches: int | None = None,
    scale: float = 1.0,
) -> RecordedLosses:
    ends = scale * losses[0], scale * losses[1]
    return RecordedLosses(table if ends == UNIT else stretched(table, ends), switches)


def cells_of(values: np.ndarray) -> tuple[np.ndarray, tuple[float, float]]:
    """The table and the ends that `stretched` makes these values of."""
    low, high = min(float(values.min()), 0.0), max(float(values.max()), 1.0)
    return (values - low) / (high - low), (low, high)


def _table_of(history: Mapping[str, np.ndarray], sequence: Any) -> Any:
    table, ends = cells_of(history["losses"])
    return table, {"losses": ends, "switches": sequence.switches}


def _conditions(learner: Any) -> dict[str, list[Any]]:
    return {"losses": ranges(learner.loss_range), "scale": [1.0], **switch_counts(learner)}


def switch_counts(learner: Any) -> dict[str, list[int | None]]:
    is_shifting = learner.bounded_quantity == "shifting_regret"
    return {"switches": [None, 1, 2, 5]} if is_shifting else {}


def with_switches(use: str, sequence: Any) -> dict[str, Any]:
    return {"use": use} | ({} if sequence.switches is None else {"switches": sequence.switches})


class _AgainstWeights(Sparring):
    """Each reaction picks who loses. The planned row gives the high and the low loss."""

    reactions = ("split", "split_others", "heaviest", "heavy", "eliminate", "underdog", "leader")

    def __init__(self, learner: Any, problem: Problem, conditions: Mapping[str, Any]) -> None:
        super().__init__(learner, problem, conditions)
        self.totals, self.last = np.zeros((2, problem.dimension))
        self.weights = np.array(learner.predict(), float)

    def gain(self, row: np.ndarray) -> float:
        return float(self.weights @ row - (self.totals + row).min() + self.totals.min())

    def play(self, row: np.ndarray) -> None:
        ends = self.conditions.get("losses", UNIT)
        losses = row if ends == UNIT else stretched(row, ends)
        self.learner.update(losses * self.conditions.get("scale", 1.0))
        self.totals, self.last = self.totals + row, row
        self.weights = np.array(self.learner.predict(), float)

    def split(self, row: np.ndarray) -> np.ndarray:
        """The heaviest experts, up to half of the weight: a coin flip to the learner."""
        return _losing(self._half(self.weights), row)

    def split_others(self, row: np.ndarray) -> np.ndarray:
        """The same, but never the first expert."""
        return _losing(np.concatenate([[False], self._half(self.weights[1:])]), row)

    def heaviest(self, row: np.ndarray) -> np.ndarray:
        return _losing(np.arange(len(row)) == self.weights.argmax(), row)

    def heavy(self, row: np.ndarray) -> np.ndarray:
        """All but the lightest."""
        return _losing(np.arange(len(row)) != self.weights.argmin(), row)

    def eliminate(self, row: np.ndarray) -> np.ndarray:
        """The last round's losers, and the heaviest of the rest unless it is the only one."""
        losers = self.last > self.last.min()
        if (~losers).sum() > 1:
            losers[np.where(losers, -1, self.weights).argmax()] = True
        return _losing(losers, row)

    def underdog(self, row: np.ndarray) -> np.ndarray:
        """All but one of the last round's winners, the lightest, who so wins from then on."""
        winner = np.where(self.last > self.last.min(), 2, self.weights).argmin()
        return _losing(np.arange(len(row)) != winner, row)

    def leader(self, row: np.ndarray) -> np.ndarray:
        """All but the best so far."""
        return _losing(np.arange(len(row)) != self.totals.argmin(), row)

    @staticmethod
    def _half(weights: np.ndarray) -> np.ndarray:
        order, losers = (-weights).argsort(kind="stable"), np.empty(len(weights), bool)
        ordered = weights[order]
        losers[order] = ordered.cumsum() - ordered / 2 <= 0.5
        return losers


def _losing(losers: np.ndarray, planned: np.ndarray) -> np.ndarray:
    low, high = planned[planned.argmin()], planned[planned.argmax()]  # quicker than `min` and `max`
    return np.where(losers, high, low) if low < high else losers.astype(float)


SEARCH = Search(
    _sequence,
    long_game=50_000,  # at a tuned rate, exp(-rate * loss) underflows after 35,000 rounds
    saved=lambda game: named("expert", game.losses),
    replay=lambda game: with_switches("loss-table", game),
    conditions=_conditions,
    widths=(2, 2048),
    grids=[(0.0, 0.5, 1.0), (0.0, 1.0)],
    sparring=_AgainstWeights,
    scales=lambda learner: scales(learner.loss_range),
    table_of=_table_of,
)
ADAPTIVE = Search(
    lambda table, losses=UNIT: Recalling(stretched(table, losses), losses),
    conditions=lambda learner: {"losses": ranges(getattr(learner, "loss_range", UNIT))},
    widths=(2, 16),
    is_adaptive=True,
)
INDEPENDENT = Search(
    lambda table: {
        "use": "iid-losses",
        "experts": table.shape[1],
        "gap": max(round(abs(float(table[0, 0] - table[0, 1])) / 2, 9), 1e-9),
    },
    widths=(2, 512),
    population=1,
    last_resort=True,
)
