import math
from typing import Annotated

import numpy as np

from bench_core import Candidates, CoverageProblem, CoverageTrace, Positive
from bench_core.maths import tied
from bench_plugins.learners.coverage.thresholds import ThresholdLearner


class QuantileTracking(ThresholdLearner):
    """Gradient descent on the pinball loss: the threshold rises after a miss, and else falls.

    Rule: q ← q + η (err - α), where err is 1 for a miss, from q₁ = `start`. Let B be the
    sequence's `score_limit`, or the furthest that a score has yet been from q₁ if that is more.
    By default η = `score_limit` / √T. With no limit either, η = B / √T, which grows with B, so
    that the units do not matter.

    Theorem: |miss rate - α| ≤ (B + η) / (η t). Under a `delay`, (1 + o) η stands for η in the
    numerator, where o rounds' scores are outstanding. If η grows, multiply by 1 + ln(B / B₁),
    where B₁ is the first B above 0, and add α / t for each round before that.

    Hypotheses: none.

    Source: Angelopoulos, Candès and Tibshirani (2023), "Conformal PID control for time series
    prediction", Proposition 1. A late threshold takes o more steps beyond the scores, which gives
    the delay's term. Summing the steps of q over η by parts gives the growing step's.

    >>> from bench_core import play
    >>> outcome = play("quantile-tracking", "dropping-scores", horizon=2000)
    >>> round(outcome.bound_ratio, 2), outcome.verdict
    (1.0, 'holds')
    """

    handles_delay = True
    blockwise_bound = True

    def __init__(
        self,
        problem: CoverageProblem,
        eta: Annotated[Positive, Candidates(0.01, 0.1, 1.0)] | None = None,
        start: float = 0.0,
    ) -> None:
        super().__init__(problem, start)
        self.start, self.limit = start, problem.score_limit or 0.0
        self.root_horizon = math.sqrt(problem.horizon)
        self.eta = eta or self.limit / self.root_horizon
        self.grows = self.eta == 0
        if self.grows:
            self.blockwise_bound = False

    def step(self, score: float, missed: float) -> None:
        if self.grows:
            self.eta = max(self.eta, abs(score - self.start) / self.root_horizon)
        move = self.eta * (missed - self.alpha)
        # Scores are often exactly 0, and rounding must not decide whether those are missed.
        self.threshold = 0.0 if tied(self.threshold, -move) else self.threshold + move

    def bound(self, trace: CoverageTrace) -> np.ndarray:
        furthest = np.maximum(trace.highest_score - self.start, self.start - trace.lowest_score)
        if not self.grows:
            steps = np.maximum(furthest, self.limit) / self.eta
            return (steps + 1 + trace.outstanding) / trace.rounds
        first = furthest[np.argmax(furthest > 0)] or 1.0
        growth = 1 + np.log(np.maximum(furthest / first, 1))
        idle = self.alpha * np.cumsum(furthest == 0)
        return ((self.root_horizon + 1 + trace.outstanding) * growth + idle) / trace.rounds
