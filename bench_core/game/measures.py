"""The running measurements of a game with experts that are made only on demand."""

from collections.abc import Callable

import numpy as np

from bench_core import limits
from bench_core.compiler import accelerated
from bench_core.game.blocks import RunningMax, RunningSum
from bench_core.maths.vectors import add_scaled, smallest, squares, tied
from bench_core.stacking import rows_of

Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From a block's losses, and what the learner paid, to a measurement at each round."""
Shape = tuple[int, ...]
"""A game's `batch_shape`."""


class Shifting:
    """The least loss of a sequence of experts with at most `switches` switches."""

    def __init__(self, experts: int, switches: int, batch_shape: tuple[int, ...] = ()) -> None:
        limits.require_at_most((switches + 1) * experts, limits.STORED_VALUES, "switches × experts")
        self._costs, self._batch = np.zeros((*batch_shape, switches + 1, experts)), batch_shape

    def __call__(self, losses: np.ndarray, paid: np.ndarray | None = None) -> np.ndarray:
        best = np.empty(losses.shape[:-1])
        for game in rows_of(self._batch, losses, self._costs, best):
            _shift(*game)
        return best


@accelerated
def _shift(losses: np.ndarray, costs: np.ndarray, best: np.ndarray) -> None:
    """costs[j, i] is the least loss that ends on expert i after at most j switches."""
    for t in range(len(losses)):
        for j in range(len(costs) - 1, -1, -1):
            switched = smallest(costs[j - 1]) if j else np.inf
            for i in range(costs.shape[1]):
                costs[j, i] = losses[t, i] + min(costs[j, i], switched)
        best[t] = smallest(costs[-1])


def _shifting_regret(experts: int, switches: int, batch: Shape) -> Measure:
    best, total = Shifting(experts, switches, batch), RunningSum(batch)
    return lambda losses, paid: total(paid) - best(losses)


def _leader_changes(experts: int, switches: int, batch: Shape) -> Measure:
    totals, count = np.zeros((*batch, experts)), RunningSum(batch)

    def measure(losses: np.ndarray, paid: np.ndarray) -> np.ndarray:
        changed = np.zeros(paid.shape)
        for game in rows_of(batch, losses, totals, changed):
            _mark_changes(*game)
        return count(changed)

    return measure


@accelerated
def _mark_changes(losses: np.ndarray, totals: np.ndarray, changed: np.ndarray) -> None:
    was_leading = np.empty(len(totals), np.bool_)
    for t in range(len(losses)):
        least = smallest(totals)
        for i in range(len(totals)):
            was_leading[i] = tied(totals[i], least)
        add_scaled(totals, 1.0, losses[t])
        least = smallest(totals)
        for i in range(len(totals)):
            if was_leading[i] and not tied(totals[i], least):
                changed[t] = 1.0


def _squared_change_range(experts: int, switches: int, batch: Shape) -> Measure:
    last, total = np.zeros((*batch, 1, experts)), RunningSum(batch)

    def measure(losses: np.ndarray, paid: np.ndarray) -> np.ndarray:
        changes = np.diff(losses, axis=-2, prepend=last)
        last[:] = losses[..., -1:, :]
        return total(squares(np.ptp(changes, axis=-1)))

    return measure


def _interval_regret(experts: int, switches: int, batch: Shape) -> Measure:
    deficits, worst = np.zeros((*batch, experts)), np.full((*batch, 1), -np.inf)

    def measure(losses: np.ndarray, paid: np.ndarray) -> np.ndarray:
        largest = np.empty(paid.shape)
        for game in rows_of(batch, losses, paid, deficits, worst, largest):
            _worst_intervals(*game)
        return largest

    return measure


@accelerated
def _worst_intervals(
    losses: np.ndarray, paid: np.ndarray, deficits: np.ndarray, worst: np.ndarray, out: np.ndarray
) -> None:
    """Kadane's algorithm: -deficits[i] is the largest regret to i of an interval that ends now."""
    for t in range(len(paid)):
        for i in range(len(deficits)):
            deficits[i] = (deficits[i] if deficits[i] < 0 else 0.0) + (losses[t, i] - paid[t])
        out[t] = worst[0] = max(worst[0], -smallest(deficits))


def _running(
    increment: Measure, kind: type[RunningSum | RunningMax] = RunningSum
) -> Callable[[int, int, Shape], Measure]:
    def begin(experts: int, switches: int, batch: Shape) -> Measure:
        accumulate = kind(batch)
        return lambda losses, paid: accumulate(increment(losses, paid))

    return begin


MEASURES: dict[str, Callable[[int, int, Shape], Measure]] = {
    "expert_loss": _running(lambda losses, _: losses),
    "expert_regret": _running(lambda losses, paid: paid[..., None] - losses),
    "expert_variance": _running(lambda losses, paid: squares(paid[..., None] - losses)),
    "expert_absolute_regret": _running(lambda losses, paid: np.abs(paid[..., None] - losses)),
    "expert_squared_loss": _running(lambda losses, _: squares(losses)),
    "highest_loss": _running(lambda losses, _: losses.max(axis=-1)),
    "lowest_loss": _running(lambda losses, _: losses.min(axis=-1)),
    "largest_range": _running(lambda losses, _: np.ptp(losses, axis=-1), RunningMax),
    "squared_range": _running(lambda losses, _: squares(np.ptp(losses, axis=-1))),
    "squared_change_range": _squared_change_range,
    "leader_changes": _leader_changes,
    "shifting_loss": Shifting,
    "shifting_regret": _shifting_regret,
    "interval_regret": _interval_regret,
}
