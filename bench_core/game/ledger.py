"""The referee's running measurements of a game with experts."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from bench_core.compiler import accelerated
from bench_core.contracts.quantity import Limit, Quantity
from bench_core.contracts.trace import Trace
from bench_core.errors import NotMeasured
from bench_core.game.blocks import round_numbers
from bench_core.game.loss_range import ANY_RANGE
from bench_core.game.measures import MEASURES
from bench_core.maths.vectors import add_and_smallest

_UNKNOWN: dict[str, Any] = {
    **dict.fromkeys(("promised_range", "declared_range", "seen_range"), ANY_RANGE),
    **dict.fromkeys(("means", "gaps")),
}


def _regret_limit(span: str, sign: int, trace: Trace) -> np.ndarray:
    low, high = trace.read(span)
    return sign * trace.rounds * (high - low)


def _loss_limit(span: str, end: int, trace: Trace) -> np.ndarray:
    return trace.rounds * trace.read(span)[end]


def _by_either_range(limit: Callable[..., np.ndarray], side: int) -> list[Limit]:
    """The range that was seen is the tighter, but limits other repeats only if data are fixed."""
    return [partial(limit, span, side) for span in ("promised_range", "seen_range")]


def _of_sequence(meaning: str) -> Quantity:
    return Quantity(meaning, depends_on="sequence")


def _regret(meaning: str, **others: Any) -> Quantity:
    usual: dict[str, Any] = {
        "lower_limit": _by_either_range(_regret_limit, -1),
        "trivial_limit": _by_either_range(_regret_limit, 1),
        "avoidable_by": "avoidable_loss",
        "difference_of": ("loss", "comparator_loss"),
    }
    return Quantity(meaning, **usual | others)


class Ledger:
    """Running sums of the learner's and every expert's losses, which make a game's traces."""

    QUANTITIES: ClassVar[dict[str, Quantity]] = {
        "rounds": Quantity("The round numbers, as floats", depends_on="problem"),
        "loss": Quantity(
            "The learner's loss so far",
            difference_of=("loss",),
            lower_limit=_by_either_range(_loss_limit, 0),
            trivial_limit=_by_either_range(_loss_limit, 1),
            avoidable_by="avoidable_loss",
        ),
        "absolute_loss": Quantity(
            "The sum of its losses' sizes, which sets the tolerance for rounding", lower_limit=0
        ),
        "comparator_loss": _of_sequence("The best expert's loss so far"),
        "regret": _regret("The learner's loss less the comparator's", comparator="comparator_loss"),
        "losses": _of_sequence("Each round's losses, a column per expert"),
        "paid": Quantity("The learner's loss in each round"),
        "comparator": _of_sequence("One vector for the whole game: all weight on the best expert"),
        "expert_loss": _of_sequence("L_i, a column per expert, like the next four"),
        "expert_regret": _regret("R_i, the sum of the instant regrets r_i"),
        "expert_variance": Quantity("V_i, the sum of r_i squared", lower_limit=0),
        "expert_absolute_regret": Quantity(
            "The sum of the sizes of r_i", difference_of=("loss",), lower_limit=0
        ),
        "expert_squared_loss": _of_sequence("The sum of the squares of expert i's losses"),
        "highest_loss": _of_sequence("The sum of each round's highest loss"),
        "lowest_loss": _of_sequence("The sum of each round's lowest loss"),
        "avoidable_loss": Quantity(
            "How much less any learner could have lost", difference_of=("loss",), lower_limit=0
        ),
        "promised_range": Quantity(
            "The least and greatest loss that the sequence and the theorem both allow",
            depends_on="problem",
        ),
        "declared_range": Quantity("The same for the sequence alone", depends_on="problem"),
        "seen_range": _of_sequence("The least and greatest loss that the game has had"),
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
        "interval_regret": _regret(
            "The largest regret over any consecutive rounds, against any expert",
            avoidable_by=None,
            lower_limit=lambda trace: trace.promised_range[0] - trace.promised_range[1],
        ),
    }
    """What each of its traces holds. The limits assume that nobody pays less than every expert."""

    def __init__(
        self,
        experts: int,
        switches: int = 0,
        measured: frozenset[str] = frozenset(),
        batch_shape: tuple[int, ...] = (),
    ) -> None:
        """`measured` is the match's: the names that must be kept from round 1."""
        self.rounds = 0
        self._sizes = experts, switches, batch_shape
        self._totals = np.zeros((*batch_shape, experts))
        self._learner_totals = np.zeros((math.prod(batch_shape), 2))
        self._measures = {n: MEASURES[n](*self._sizes) for n in measured & MEASURES.keys()}
        self._previous: dict[str, Callable[[], np.ndarray]] = {}

    def enter(self, losses: np.ndarray, paid: np.ndarray, **others: Any) -> Trace:
        """The trace of the next block, with any other values that the game adds to it."""
        values, lazy = self.measure(losses, paid)
        best = {"comparator": partial(_all_on_least, self._totals.copy())}
        return Trace(_UNKNOWN | values | others, lazy, best)

    def measure(
        self, losses: np.ndarray, paid: np.ndarray
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The values of the next block's trace, and the functions for those computed on demand."""
        for name in self._measures.keys() & self._previous.keys():
            self._previous[name]()  # a running measurement must see every block
        games, rounds = len(self._learner_totals), paid.shape[-1]
        start, self.rounds = self.rounds, self.rounds + rounds
        loss, absolute_loss, best = sums = np.empty((3, *paid.shape))
        _account(
            losses.reshape(games, *losses.shape[-2:]),
            paid.reshape(games, rounds),
            self._totals.reshape(games, -1),
            self._learner_totals,
            sums.reshape(3, games, rounds),
        )
        results: dict[str, np.ndarray] = {}
        # With `self` in it, `once` would make a cycle, which keeps the losses after the game.
        measures, sizes = self._measures, self._sizes

        def once(name: str) -> np.ndarray:
            if name not in measures:
                if start:
                    raise NotMeasured(name)
                measures[name] = MEASURES[name](*sizes)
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


def _all_on_least(totals: np.ndarray) -> np.ndarray:
    """Weights that are 1 for the first expert with the least total, and 0 for the others."""
    return np.asarray(np.arange(totals.shape[-1]) == totals.argmin(-1, keepdims=True), float)


@accelerated
def _account(
    losses: np.ndarray,
    paid: np.ndarray,
    totals: np.ndarray,
    learner_totals: np.ndarray,
    sums: np.ndarray,
) -> None:
    for game in range(len(paid)):
        rows, experts = losses[game], totals[game]
        loss, absolute_loss, best = sums[0, game], sums[1, game], sums[2, game]
        total, size = learner_totals[game, 0], learner_totals[game, 1]
        for t in range(len(rows)):
            total += paid[game, t]
            size += abs(paid[game, t])
            loss[t], absolute_loss[t], best[t] = total, size, add_and_smallest(experts, rows[t])
        learner_totals[game, 0], learner_totals[game, 1] = total, size
