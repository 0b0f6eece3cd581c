"""The running measurements of a game with experts that are made only on demand."""

from collections.abc import Callable

import numpy as np

from bench_core import limits
from bench_core.compiler import accelerated
from bench_core.game.blocks import RunningMax, RunningSum
from bench_core.maths.vectors import add_scaled, smallest, squares, tied

Measure = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From a block's losses, and what the learner paid, to a measurement at each round."""


class Shifting:
    """The least loss of a sequence of experts with at most `switches` switches."""

    def __init__(self, experts: int, switches: int) -> None:
        limits.require_at_most((switches + 1) * experts, limits.STORED_VALUES, "switches × experts")
        self._costs = np.zeros((switches + 1, experts))

    def __call__(self, losses: np.ndarray, paid: np.ndarray | None = None) -> np.ndarray:
        best = np.empty(len(losses))
        _shift(losses, self._costs, best)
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


def _shifting_regret(experts: int, switches: int) -> Measure:
    best, total = Shifting(experts, switches), RunningSum()
    return lambda losses, paid: total(paid) - best(losses)


def _leader_changes(experts: int, switches: int) -> Measure:
    totals, count = np.zeros(experts), RunningSum()

    def measure(losses: np.ndarray, paid: np.ndarray) -> np.ndarray:
        changed = np.zeros(len(losses))
        _mark_changes(losses, totals, changed)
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


def _squared_change_range(experts: int, switches: int) -> Measure:
    last, total = np.zeros((1, experts)), RunningSum()

    def measure(losses: np.ndarray, paid: np.ndarray) -> np.ndarray:
        changes = np.diff(losses, axis=0, prepend=last)
        last[0] = losses[-1]
        return total(squares(np.ptp(changes, axis=1)))

    return measure


def _interval_regret(experts: int, switches: int) -> Measure:
    deficits, worst = np.zeros(experts), np.full(1, -np.inf)

    def measure(losses: np.ndarray, paid: np.ndarray) -> np.ndarray:
        largest = np.empty(len(paid))
        _worst_intervals(losses, paid, deficits, worst, largest)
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
) -> Callable[[int, int], Measure]:
    def begin(experts: int, switches: int) -> Measure:
        accumulate = kind()
        return lambda losses, paid: accumulate(increment(losses, paid))

    return begin


MEASURES: dict[str, Callable[[int, int], Measure]] = {
    "expert_loss": _running(lambda losses, _: losses),
    "expert_regret": _running(lambda losses, paid: paid[:, None] - losses),
    "expert_variance": _running(lambda losses, paid: squares(paid[:, None] - losses)),
    "expert_absolute_regret": _running(lambda losses, paid: np.abs(paid[:, None] - losses)),
    "expert_squared_loss": _running(lambda losses, _: squares(losses)),
    "highest_loss": _running(lambda losses, _: losses.max(axis=1)),
    "lowest_loss": _running(lambda losses, _: losses.min(axis=1)),
    "largest_range": _running(lambda losses, _: np.ptp(losses, axis=1), RunningMax),
    "squared_range": _running(lambda losses, _: squares(np.ptp(losses, axis=1))),
    "squared_change_range": _squared_change_range,
    "leader_changes": _leader_changes,
    "shifting_loss": Shifting,
    "shifting_regret": _shifting_regret,
    "interval_regret": _interval_regret,
}
