"""The referee's running measurements of a game with experts."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from bench_core.compiler import accelerated
from bench_core.contracts.trace import Trace
from bench_core.errors import NotMeasured
from bench_core.game.blocks import round_numbers
from bench_core.game.measures import MEASURES
from bench_core.game.rules import first_round
from bench_core.maths.vectors import add_and_smallest, extent


class Ledger:
    """Running sums of the learner's and every expert's losses, which make a game's traces."""

    TRACE: ClassVar[dict[str, str]] = {
        "rounds": "The round numbers, as floats",
        "loss": "The learner's loss so far",
        "absolute_loss": "The sum of its losses' sizes, which sets the tolerance for rounding",
        "comparator_loss": "The best expert's loss so far",
        "regret": "`loss - comparator_loss`",
        "losses": "Each round's losses, a column per expert",
        "paid": "The learner's loss in each round",
        "comparator": "One vector for the whole game: all the weight on the best expert",
        "expert_loss": "L_i, a column per expert, like the next four",
        "expert_regret": "R_i, the sum of the instant regrets r_i",
        "expert_variance": "V_i, the sum of r_i squared",
        "expert_absolute_regret": "The sum of the sizes of r_i",
        "expert_squared_loss": "The sum of the squares of expert i's losses",
        "highest_loss": "The sum of each round's highest loss",
        "lowest_loss": "The sum of each round's lowest loss",
        "largest_range": "The largest range, highest minus lowest, of any round's losses",
        "squared_range": "The sum of the squared ranges",
        "squared_change_range": "The same for the change in losses since the round before",
        "leader_changes": "The number of rounds in which some leader stopped leading",
        "shifting_loss": "The least loss of any sequence of experts with the learner's `switches`",
        "shifting_regret": "`loss - shifting_loss`",
        "interval_regret": "The largest regret over any consecutive rounds, against any expert",
    }
    """What each of its traces holds."""

    def __init__(
        self, experts: int, switches: int = 0, measured: frozenset[str] = frozenset()
    ) -> None:
        """`measured` is the match's: the names that must be kept from round 1."""
        self.rounds = 0
        self._experts, self._switches = experts, switches
        self._totals = np.zeros(experts)
        self._learner_totals = np.zeros(2)
        self._measures = {n: MEASURES[n](experts, switches) for n in measured & MEASURES.keys()}
        self._previous: dict[str, Callable[[], np.ndarray]] = {}

    def enter(self, losses: np.ndarray, paid: np.ndarray, **others: Any) -> Trace:
        """The trace of the next block, with any other values that the game adds to it."""
        values, lazy = self.measure(losses, paid)
        totals = self._totals.copy()
        best = {"comparator": lambda: (np.arange(len(totals)) == totals.argmin()).astype(float)}
        return Trace(values | others, lazy, best)

    def measure(
        self, losses: np.ndarray, paid: np.ndarray
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The values of the next block's trace, and the functions for those computed on demand."""
        for name in self._measures.keys() & self._previous.keys():
            self._previous[name]()  # a running measurement must see every block
        start, self.rounds = self.rounds, self.rounds + len(paid)
        loss, absolute_loss, best = np.empty((3, len(paid)))
        _account(losses, paid, self._totals, self._learner_totals, loss, absolute_loss, best)
        results: dict[str, np.ndarray] = {}
        # With `self` in it, `once` would make a cycle, which keeps the losses after the game.
        measures, experts, switches = self._measures, self._experts, self._switches

        def once(name: str) -> np.ndarray:
            if name not in measures:
                if start:
                    raise NotMeasured(name)
                measures[name] = MEASURES[name](experts, switches)
            if name not in results:
                results[name] = measures[name](losses, paid)
            return results[name]

        values = {
            "rounds": round_numbers(start, self.rounds),
            "loss": loss,
            "absolute_loss": absolute_loss,
            "comparator_loss": best,
            "regret": loss - best,
            "losses": losses,
            "paid": paid,
        }
        self._previous = {name: partial(once, name) for name in MEASURES}
        return values, dict(self._previous)


class LossRange:
    """The least and greatest losses so far, held against the range that a theorem allows."""

    def __init__(self, allowed: tuple[float, float] | None) -> None:
        self._allowed = allowed or (-np.inf, np.inf)
        self.lowest, self.highest = np.inf, -np.inf
        self.failed_hypothesis: str | None = None

    def observe(self, losses: np.ndarray, start: int, noun: str = "losses") -> tuple[float, float]:
        """Returns the block's least and greatest."""
        lowest, highest = extent(losses.ravel())
        self.lowest, self.highest = min(self.lowest, lowest), max(self.highest, highest)
        low, high = self._allowed
        if not (self.failed_hypothesis or low <= lowest <= highest <= high):
            bad = ~((losses >= low) & (losses <= high))
            self.failed_hypothesis = (
                f"the theorem needs {noun} in [{low:g}, {high:g}], "
                f"and round {first_round(bad, start)} has {losses[bad][0]:.12g}"
            )
        return lowest, highest

    def trivial_bound(self, quantity: str, rounds: float) -> float:
        """No regret grows faster than the width of the losses' range."""
        if quantity.endswith("regret"):
            return rounds * (self.highest - self.lowest)
        return rounds * self.highest if quantity in ("loss", "mistakes") else np.inf


@accelerated
def _account(
    losses: np.ndarray,
    paid: np.ndarray,
    totals: np.ndarray,
    learner_totals: np.ndarray,
    loss: np.ndarray,
    absolute_loss: np.ndarray,
    best: np.ndarray,
) -> None:
    total, size = learner_totals[0], learner_totals[1]
    for t in range(len(paid)):
        total += paid[t]
        size += abs(paid[t])
        loss[t], absolute_loss[t], best[t] = total, size, add_and_smallest(totals, losses[t])
    learner_totals[0], learner_totals[1] = total, size
