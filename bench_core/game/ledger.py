"""The referee's running measurements of a game with experts."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from bench_core.compiler import accelerated
from bench_core.contracts.quantity import Quantity
from bench_core.contracts.trace import Trace
from bench_core.errors import NotMeasured
from bench_core.game.blocks import round_numbers
from bench_core.game.measures import MEASURES
from bench_core.game.rules import first_round
from bench_core.maths.vectors import add_and_smallest, extent

ANY_RANGE = (-np.inf, np.inf)


def _least_regret(trace: Trace) -> np.ndarray:
    low, high = trace.promised_range
    return trace.rounds * (low - high)


def _of_sequence(meaning: str) -> Quantity:
    return Quantity(meaning, depends_on="sequence")


def _regret(meaning: str, **others: Any) -> Quantity:
    return Quantity(meaning, lower_limit=_least_regret, avoidable_by="avoidable_loss", **others)


class Ledger:
    """Running sums of the learner's and every expert's losses, which make a game's traces."""

    QUANTITIES: ClassVar[dict[str, Quantity]] = {
        "rounds": Quantity("The round numbers, as floats", depends_on="problem"),
        "loss": Quantity(
            "The learner's loss so far",
            lower_limit=lambda trace: trace.rounds * trace.promised_range[0],
            avoidable_by="avoidable_loss",
        ),
        "absolute_loss": Quantity(
            "The sum of its losses' sizes, which sets the tolerance for rounding", lower_limit=0
        ),
        "comparator_loss": _of_sequence("The best expert's loss so far"),
        "regret": _regret(
            "The learner's loss less the comparator's",
            comparator="comparator_loss",
            difference_of=("loss", "comparator_loss"),
        ),
        "losses": _of_sequence("Each round's losses, a column per expert"),
        "paid": Quantity("The learner's loss in each round"),
        "comparator": _of_sequence("One vector for the whole game: all weight on the best expert"),
        "expert_loss": _of_sequence("L_i, a column per expert, like the next four"),
        "expert_regret": _regret("R_i, the sum of the instant regrets r_i"),
        "expert_variance": Quantity("V_i, the sum of r_i squared", lower_limit=0),
        "expert_absolute_regret": Quantity("The sum of the sizes of r_i", lower_limit=0),
        "expert_squared_loss": _of_sequence("The sum of the squares of expert i's losses"),
        "highest_loss": _of_sequence("The sum of each round's highest loss"),
        "lowest_loss": _of_sequence("The sum of each round's lowest loss"),
        "avoidable_loss": Quantity("How much less any learner could have lost", lower_limit=0),
        "promised_range": Quantity(
            "The least and greatest loss that is known beforehand to be possible",
            depends_on="problem",
        ),
        "means": Quantity(
            "The experts' mean losses if they are i.i.d., or else None", depends_on="problem"
        ),
        "gaps": Quantity("Each of those less the least, or None", depends_on="problem"),
        "largest_range": _of_sequence("The largest range, highest minus lowest, of any round"),
        "squared_range": _of_sequence("The sum of the squared ranges"),
        "squared_change_range": _of_sequence("The same for the change since the round before"),
        "leader_changes": _of_sequence("The number of rounds in which some leader stopped leading"),
        "shifting_loss": _of_sequence(
            "The least loss of any sequence of experts with the learner's `switches`"
        ),
        "shifting_regret": _regret(
            "The regret to the best sequence of experts with the given number of `switches`"
        ),
        "interval_regret": Quantity(
            "The largest regret over any consecutive rounds, against any expert",
            lower_limit=lambda trace: trace.promised_range[0] - trace.promised_range[1],
        ),
    }
    """What each of its traces holds. The limits assume that nobody pays less than every expert."""
    TRACE: ClassVar[dict[str, str]] = {name: each.meaning for name, each in QUANTITIES.items()}
    """Their meanings alone."""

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
        return Trace(
            {"promised_range": ANY_RANGE, "means": None, "gaps": None} | values | others, lazy, best
        )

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
        return values, {**self._previous, "avoidable_loss": lambda: loss - once("lowest_loss")}


class LossRange:
    """The least and greatest losses so far, held against the range that a theorem allows."""

    def __init__(
        self, allowed: tuple[float, float] | None, promised: tuple[float, float] | None = None
    ) -> None:
        """`promised` is the range that the sequence declares."""
        self._allowed, self._promised = allowed or ANY_RANGE, promised or ANY_RANGE
        self.lowest, self.highest = np.inf, -np.inf
        self.failed_hypothesis: str | None = None

    @property
    def promised(self) -> tuple[float, float]:
        """The range of any game that the theorem covers. A broken promise counts for nothing."""
        (low, high), (least, most) = self._allowed, self._promised
        is_kept = least <= self.lowest and self.highest <= most
        return (max(low, least), min(high, most)) if is_kept else self._allowed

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
