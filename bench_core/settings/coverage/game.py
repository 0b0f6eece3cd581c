"""Online conformal prediction: the learner shows a threshold, and a score above it is a miss."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from bench_core import accelerated
from bench_core.game import (
    Block,
    FoulPlay,
    Game,
    Match,
    NotFinite,
    RunningSum,
    as_number,
    checked_block,
    round_numbers,
    spans,
)
from bench_core.settings.coverage.contracts import CoverageProblem, CoverageTrace


class CoverageGame(Game):
    moves = ("plays", "paid", "scores")

    def __init__(self, match: Match) -> None:
        known = {"alpha": match.sequence.alpha, "score_limit": match.sequence.score_limit}
        problem = CoverageProblem(1, match.rounds, **known)
        super().__init__(match, problem)
        self.alpha = problem.alpha
        self._sums: dict[str, RunningSum] = defaultdict(RunningSum)

    def blocks(self) -> Iterator[Block]:
        highest, lowest = np.array([-np.inf]), np.array([np.inf])
        for start, stop in spans(self.horizon, 1):
            rounds = round_numbers(start, stop)
            thresholds, scores = self._play_block(start, stop)
            highest = np.maximum(np.maximum.accumulate(scores), highest[-1])
            lowest = np.minimum(np.minimum.accumulate(scores), lowest[-1])
            missed = (scores > thresholds).astype(float)
            reported = self._coverage(rounds, missed) | self._sets(rounds, thresholds, scores)
            others = {
                "rounds": rounds,
                # The gap is a difference of rates, so a count of misses would forgive too much.
                "absolute_loss": np.maximum(reported["miss_rate"], self.alpha),
                "target_miss_rate": self.alpha,
                "highest_score": highest,
                "lowest_score": lowest,
            }
            moves = {"plays": thresholds, "paid": missed, "scores": scores}
            yield Block(CoverageTrace(reported | others | moves), reported)

    def _play_block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        thresholds, scores = np.empty((2, stop - start))
        if self.is_adaptive:
            self.play(_play_adversary, start, scores, thresholds)
        else:
            block = self.sequence.block(start, stop)
            shape = (stop - start,) if np.ndim(block) == 1 else (stop - start, 1)
            scores[:] = checked_block(block, start, *shape).ravel()
            self.play(_play_scores, start, scores, thresholds)
        return thresholds, scores

    def _coverage(self, rounds: np.ndarray, missed: np.ndarray) -> dict[str, np.ndarray]:
        misses = self._sums["misses"](missed)
        rate = misses / rounds
        return {"loss": misses, "miss_rate": rate, "coverage_gap": np.abs(rate - self.alpha)}

    def _sets(
        self, rounds: np.ndarray, thresholds: np.ndarray, scores: np.ndarray
    ) -> dict[str, np.ndarray]:
        """What the coverage cost. A mean over no finite threshold is NaN."""
        is_finite = np.isfinite(thresholds)
        finite = self._sums["finite"](is_finite)
        finite[finite == 0] = np.nan
        excess = np.where(is_finite, thresholds - scores, 0.0)
        pinball = np.maximum(self.alpha * excess, (self.alpha - 1) * excess)
        return {
            "width": self._sums["width"](np.where(is_finite, thresholds, 0.0)) / finite,
            "pinball_loss": self._sums["pinball"](pinball) / finite,
            "infinite_share": self._sums["infinite"](thresholds == np.inf) / rounds,
            "empty_share": self._sums["empty"](thresholds == -np.inf) / rounds,
        }

    def totals(self) -> dict[str, Any]:
        return {"target_miss_rate": self.alpha}


def _threshold_of(learner: Any) -> float:
    threshold = as_number(learner.predict())
    if math.isnan(threshold):
        raise NotFinite("predict returned NaN")
    return threshold


@accelerated
def _play_scores(
    learner: Any, cursor: np.ndarray, scores: np.ndarray, thresholds: np.ndarray
) -> None:
    for t in range(len(scores)):
        cursor[0] = t
        thresholds[t] = _threshold_of(learner)
        learner.update(scores[t])


@accelerated
def _play_adversary(
    learner: Any, adversary: Any, cursor: np.ndarray, scores: np.ndarray, thresholds: np.ndarray
) -> None:
    for t in range(len(scores)):
        cursor[0] = t
        thresholds[t] = _threshold_of(learner)
        scores[t] = as_number(adversary.respond(thresholds[t]))
        if not math.isfinite(scores[t]):
            raise FoulPlay("the sequence gave NaN or infinity")
        learner.update(scores[t])
