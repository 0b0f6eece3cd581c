from typing import Annotated

import numpy as np

from bench_core import Candidates, Count, Positive, Problem
from bench_core.maths import dot
from bench_plugins.learners.convex.markets import require_market
from bench_plugins.learners.convex.projected import ProjectedLearner


class OLMAR(ProjectedLearner):
    """Online moving average reversion: it bets that each price returns to its recent mean.

    Rule: predict the relatives x̃ as the mean of the last `window` prices over the latest one, or of
    all the prices while there are fewer. Make the smallest change to w, with its sum kept, that
    gives w · x̃ ≥ `epsilon`, and project on the simplex.

    Theorem: none. It trades nearly all its wealth in each round, so try it with a `fee`.

    Source: Li and Hoi (2012), "On-Line Portfolio Selection with Moving Average Reversion".

    >>> from bench_core import play
    >>> play("olmar", "coin-market", horizon=50, compiled=False).verdict
    'no-bound'
    """

    sees_features = True

    def __init__(
        self,
        problem: Problem,
        window: Annotated[Count, Candidates(3, 5, 10, 30)] = 5,
        epsilon: Positive = 10.0,
    ) -> None:
        require_market(problem)
        super().__init__(problem)
        self.epsilon, self.expected = epsilon, np.zeros(problem.dimension)
        # The latest prices, each over today's.
        self.prices = np.ones((min(window, problem.horizon + 1), problem.dimension))

    def update(self, relatives: np.ndarray) -> None:
        self.round += 1
        known, today = min(self.round + 1, len(self.prices)), self.round % len(self.prices)
        for i in range(len(relatives)):
            self.expected[i] = 0.0
            for day in range(known):
                earlier = min(self.prices[day, i] / max(relatives[i], 1e-50), 1e100)
                self.prices[day, i] = 1.0 if day == today else earlier
                self.expected[i] += self.prices[day, i] / known
        shortfall, mean = self.epsilon - dot(self.point, self.expected), self.expected.mean()
        for i in range(len(relatives)):
            self.expected[i] -= mean
        spread = dot(self.expected, self.expected)
        if shortfall > 0 and spread > 1e-24 * mean**2:  # anything less is rounding
            self.descend(-shortfall / spread, self.expected)
