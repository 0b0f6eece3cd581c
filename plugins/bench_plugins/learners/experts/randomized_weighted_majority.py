import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from bench_core import Candidates, Fraction, InputError, NonNegative, NotApplicable, Problem, Trace
from bench_core.maths import leaders, softmin
from bench_plugins.learners.experts.totals import TotalLossLearner


class RandomizedWeightedMajority(TotalLossLearner):
    """Follows an expert drawn by weight, and shrinks the weights of those that lose.

    Rule: p ∝ (1 - ε)^L, with ε = 1/4 by default. Given a promise `best_loss` = m₀ in its
    place, 1 - ε = 1 / (1 + √(2 ln N / m₀)).

    Theorem: loss ≤ (ln N - m ln(1 - ε)) / ε, where the best expert loses m; so for ε ≤ 1/2,
    regret ≤ ε m + ln N / ε. The first, less m, is the bound that is checked. With the promise,
    regret ≤ √(2 m₀ ln N) + ln N.

    Hypotheses: losses in [0, 1], and m ≤ m₀ if that was promised.

    Source: Littlestone and Warmuth (1994); the tuning is from Freund and Schapire (1997).

    >>> from bench_core import RecordedLosses, play
    >>> learner = {"use": "randomized-weighted-majority", "epsilon": 0.1}
    >>> round(play(learner, RecordedLosses([[0, 1]] * 1000)).regret, 2)
    6.83
    """

    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        epsilon: Annotated[Fraction, Candidates(0.03, 0.1, 0.3, 0.7)] | None = None,
        best_loss: NonNegative | None = None,
    ) -> None:
        super().__init__(problem)
        self.log_experts = math.log(problem.dimension)
        self.best_loss = best_loss
        self.epsilon = epsilon or 0.25
        if best_loss is None:
            self.rate = -math.log1p(-self.epsilon)
        else:
            self.rate = (
                math.log1p(math.sqrt(2 * self.log_experts / best_loss)) if best_loss else math.inf
            )

    @classmethod
    def check_parameters(cls, given: Mapping[str, Any]) -> None:
        if {"epsilon", "best_loss"} <= given.keys():
            raise InputError("'best_loss' sets 'epsilon', so give only one of them.")

    def predict(self) -> np.ndarray:
        if self.rate == math.inf:
            return leaders(self.total, self.weights)
        return softmin(self.total, self.rate, self.weights)

    def bound(self, trace: Trace) -> np.ndarray | float:
        best = trace.comparator_loss
        if self.best_loss is None:
            return (self.log_experts + best * self.rate) / self.epsilon - best
        broken = best > self.best_loss * (1 + 1e-12)
        if broken.any():
            raise NotApplicable(
                f"best_loss promised at most {self.best_loss:g}, "
                f"and by round {trace.rounds[broken][0]:.0f} every expert has lost more"
            )
        return math.sqrt(2 * self.best_loss * self.log_experts) + self.log_experts
