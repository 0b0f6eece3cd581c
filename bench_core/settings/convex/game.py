"""Online convex optimisation: the learner plays a point, and sees a subgradient of its loss.

Linear losses have an exact comparator at every round. Others are judged at checkpoints,
against a bracketed optimum. On a stochastic problem the average point's `gap` is measured too.
"""

import copy
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bench_core import NotApplicable, Problem, Trace, accelerated, claims_of
from bench_core.game import (
    Block,
    Columns,
    FinalBound,
    FoulPlay,
    Game,
    Match,
    RunningMax,
    RunningSum,
    first_round,
    round_numbers,
    sampled_rounds,
    spans,
)
from bench_core.maths import dot, smallest
from bench_core.maths import norms as lengths
from bench_core.maths import squares as squared
from bench_core.settings.convex.contracts import ConvexProblem, RecordedGradients
from bench_core.settings.convex.paths import Path
from bench_core.settings.convex.points import Points

_SUMS = ("loss", "absolute_loss", "squared_gradients", "squared_range")
_REPORTED = ("loss", "mistakes", "comparator_loss", "regret", "gap", "last_gap")


class Risk(NamedTuple):
    """A stochastic problem's expected loss, and a bracket on its minimum."""

    of: Callable[[np.ndarray], float]
    lower: float
    upper: float


def declared_risk(sequence: Any) -> Risk | None:
    optimum = sequence.optimal_risk
    return None if optimum is None else Risk(sequence.risk, optimum, optimum)


class ConvexGame(Game):
    """The bookkeeping, whatever the losses are."""

    moves: ClassVar[tuple[str, ...]] = ("plays", "paid", "gradients")
    on_demand = ("dynamic_regret", "path_length")
    knows_every_round = True
    sequence_settles_lowest = True
    """`lowest` does not depend on what the learner played."""

    def __init__(self, match: Match, problem: Problem, risk: Risk | None) -> None:
        """`problem` has the domain, the horizon and the constants of the losses."""
        self.domain, self.lipschitz, self.risk = problem.require_domain(), problem.lipschitz, risk
        distance = getattr(match.sequence, "optimum_distance", None) or self.domain.diameter
        if match.options.get("comparator_norm"):
            distance = np.inf  # the sequence spoke of its own domain
        if distance < self.domain.diameter / 2 * (1 - 1e-9):
            raise FoulPlay("the sequence's `optimum_distance` is below half the domain's diameter")
        told = replace(
            problem,
            domain=copy.deepcopy(self.domain),
            stochastic=risk is not None,
            optimum_distance=distance if distance < np.inf else None,
        )
        super().__init__(match, told)
        self.points = Points(self.domain)
        self._path_length: float | None = None

    @property
    def has_path(self) -> bool:
        return self.problem.has_comparator_path

    def entrants(self) -> list[Any]:
        learner, *adversary = super().entrants()
        return [learner, self.points, *adversary]

    @abstractmethod
    def play_block(self, start: int, stop: int, plays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradients that the learner saw, and what it paid. Its points go in `plays`."""

    @abstractmethod
    def best_point(self) -> np.ndarray:
        """The comparator of the rounds so far."""

    @abstractmethod
    def along_path(self, start: int, gradients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The moving comparator's points and losses in the block that was just played."""

    def shown(self, start: int, stop: int) -> dict[str, Callable[[], np.ndarray]]:
        """What else of the game a theorem may read."""
        return {}

    @abstractmethod
    def comparator(self, gradients: np.ndarray, marks: np.ndarray) -> Columns:
        """`comparator_loss` and the like, for each round of the block that was just played.

        `marks` are its checkpoints' positions. With `uncertainty`, only those are judged.
        """

    def checkpoints(self) -> np.ndarray:
        """Each costs a search for the best point, or a pause for the gap, so there are few."""
        if self.match.checkpoints:
            return np.asarray(super().checkpoints())
        return _few_rounds(self.horizon)

    def load_block(self, start: int, stop: int) -> None:
        """Fetch a block of the sequence, before its pieces are played."""

    def blocks(self) -> Iterator[Block]:
        sums = {name: RunningSum() for name in (*_SUMS, "lowest_loss")}
        largest, squares = RunningMax(), np.zeros(self.dimension)
        checkpoints = self.checkpoints().astype(int)
        needs_lowest = any(claim.in_expectation for claim in claims_of(self.twin))
        path = Path() if self.match.measured & {*self.on_demand} else None
        for start, stop in spans(self.horizon, self.dimension):
            marks = checkpoints[(checkpoints > start) & (checkpoints <= stop)] - start - 1
            plays = self.room_for("plays", stop - start, self.dimension)
            gradients, paid, gaps = self._play_through(start, stop, marks, plays)
            squared_norms, squared_ranges = np.empty((2, len(paid)))
            earlier_squares = squares.copy()
            _measure(gradients, squared_norms, squared_ranges, squares)
            norms = np.sqrt(squared_norms)
            if not 1e-300 < squared_norms.min() <= squared_norms.max() < np.inf:
                norms, spreads = lengths(gradients), np.ptp(gradients, axis=1)
                squared_norms = np.where(squared_norms > 1e-300, squared_norms, squared(norms))
                squared_ranges = squared(spreads)
            self._check_gradients(norms, start)
            increments = zip(_SUMS, (paid, abs(paid), squared_norms, squared_ranges), strict=True)
            values = {name: sums[name](increment) for name, increment in increments}
            values |= {"rounds": round_numbers(start, stop), "largest_gradient": largest(norms)}
            if needs_lowest:
                values["lowest_loss"] = sums["lowest_loss"](self.lowest(gradients, paid))
                if self.sequence_settles_lowest:
                    values["avoidable_loss"] = values["loss"] - values["lowest_loss"]
            values |= self.comparator(gradients, marks) | gaps
            values |= {"plays": plays, "paid": paid, "gradients": gradients}
            if self.has_path and path:
                values |= path.measure(values["loss"], *self.along_path(start, gradients))
                self._path_length = values["path_length"][-1]
            elif self.has_path:
                values |= dict.fromkeys(self.on_demand, np.empty(0))
            reported = self._score(values)
            each = partial(_running_squares, earlier_squares, gradients)
            trace = Trace(
                values,
                {"coordinate_squared_gradients": each} | self.shown(start, stop),
                {
                    "comparator": self.best_point,
                    "loss_spread": self._loss_spread,
                    "seen_spread": self._seen_spread,
                },
            )
            if isinstance(self.sequence, ConvexProblem):
                reported |= self.sequence.extra_curves(trace)
            yield Block(trace, reported, marks if "uncertainty" in values else None)

    def totals(self) -> dict[str, Any]:
        """Theory expects G D √T, and G √(T D (D + P)) against a path of length P."""
        size = self._seen_spread() * math.sqrt(self.horizon)
        if self._path_length is None or math.isinf(size):
            return {"regret_scale": size}
        longer = math.sqrt(1 + self._path_length / self.domain.diameter)
        return {"regret_scale": size, "dynamic_regret_scale": size * longer}

    def for_claim(self, final_bound: FinalBound) -> Callable[[Block], Block] | None:
        quantity = final_bound.claim.quantity
        if quantity == "dynamic_regret" and not self.has_path:
            raise NotApplicable("the sequence gives no comparator path")
        if quantity in ("gap", "last_gap") and not self.risk:
            raise NotApplicable("the theorem needs i.i.d. rounds with a known risk")
        return _at_checkpoints if quantity in ("gap", "last_gap") else None

    def _play_through(
        self, start: int, stop: int, marks: np.ndarray, plays: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, Columns]:
        """Play a block. Where the risk is known, pause at each checkpoint to measure the gaps."""
        self.load_block(start, stop)
        if not self.risk:
            return *self.play_block(start, stop, plays), {}
        gaps = dict(zip(("gap", "last_gap"), np.full((2, stop - start), np.nan), strict=True))
        pieces = []
        for begin, end in pairwise(sorted({start, *(start + marks + 1).tolist(), stop})):
            self.points.noted_round[0] = end
            pieces.append(self.play_block(begin, end, plays[begin - start : end - start]))
            if (row := end - start - 1) in marks:
                gaps["gap"][row] = self.risk.of(self.points.total / end) - self.risk.upper
                gaps["last_gap"][row] = self.risk.of(self.points.noted.copy()) - self.risk.upper
        gradients, paid = map(np.concatenate, zip(*pieces, strict=True))
        return gradients, paid, gaps

    @abstractmethod
    def lowest(self, gradients: np.ndarray, paid: np.ndarray) -> np.ndarray:
        """A value that no point's loss is below, in each round."""

    def _score(self, values: Columns) -> Columns:
        """Add the regret to `values`, and return what the curves show."""
        values["regret"] = values["loss"] - values["comparator_loss"]
        reported = {name: values[name] for name in _REPORTED if name in values}
        reported |= {name: values[name] for name in self.on_demand if len(values.get(name, ()))}
        if "uncertainty" in values:
            values["comparator_uncertainty"] = values["uncertainty"]
            reported["comparator_uncertainty"] = values["uncertainty"]
        if self.risk:
            width = self.risk.upper - self.risk.lower
            values["gap_uncertainty"] = np.full(len(values["loss"]), width)
        return reported

    def _loss_spread(self) -> float:
        """A Lipschitz constant that was read off random data limits no other repeat."""
        sequence, luck = self.sequence, self.match.luck
        is_declared = hasattr(sequence, "lipschitz") and not isinstance(sequence, RecordedGradients)
        is_sampled = luck.may_vary("sequence") or (luck.has_drawn("order") and not self.risk)
        return np.inf if is_sampled and not is_declared else self._seen_spread()

    def _seen_spread(self) -> float:
        return (self.lipschitz or np.inf) * (self.domain.diameter or np.inf)

    def _check_gradients(self, norms: np.ndarray, start: int) -> None:
        too_large = norms > (self.lipschitz or np.inf) * (1 + 1e-9)
        if too_large.any() and not self.failed_hypothesis:
            self.failed_hypothesis = (
                f"the theorem needs gradients of norm at most {self.lipschitz:g}, "
                f"and round {first_round(too_large, start)} has {norms[too_large][0]:g}"
            )


@lru_cache(maxsize=64)
def _few_rounds(horizon: int) -> np.ndarray:
    return sampled_rounds(horizon, logarithmic=16, even=4)


def _at_checkpoints(block: Block) -> Block:
    """A gap is known only at checkpoints, and is a mean over the rounds where a regret is a sum."""
    trace = block.trace
    own = {
        "uncertainty": trace.gap_uncertainty,
        "absolute_loss": trace.absolute_loss / trace.rounds,
    }
    return Block(trace.extended_by(own), block.reported, np.flatnonzero(~np.isnan(trace.gap)))


def _running_squares(earlier: np.ndarray, gradients: np.ndarray) -> np.ndarray:
    return np.asarray(earlier + np.cumsum(squared(gradients), axis=0))


@accelerated
def _measure(
    gradients: np.ndarray,
    squared_norms: np.ndarray,
    squared_ranges: np.ndarray,
    coordinate_squares: np.ndarray,
) -> None:
    if gradients.shape[1] == 1:  # a loop over one number takes ten times as long as this
        for t in range(len(gradients)):
            squared_norms[t], squared_ranges[t] = gradients[t, 0] ** 2, 0.0
        coordinate_squares[0] += squared_norms.sum()
        return
    negated = np.empty(gradients.shape[1])
    for t in range(len(gradients)):
        gradient = gradients[t]
        for i in range(len(gradient)):
            coordinate_squares[i] += gradient[i] ** 2
            negated[i] = -gradient[i]
        squared_norms[t] = dot(gradient, gradient)
        squared_ranges[t] = (smallest(gradient) + smallest(negated)) ** 2
