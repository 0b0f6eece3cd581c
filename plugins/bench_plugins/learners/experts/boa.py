import math
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

from bench_core import Positive, Problem, Trace
from bench_core.maths import add_scaled, softmin
from bench_plugins.learners.experts.totals import PriorRegretLearner, lend_mean_rate


class BOA(PriorRegretLearner):
    """Bernstein online aggregation: exponential weights with a second-order correction.

    Rule: p ∝ η_i exp(η_i Q_i), where Q_i sums r_i - η_i r_i². By default η_i = 1 / √(2.2 V_i),
    as opera's BOA; given `eta`, every rate is fixed at that. A `prior` π multiplies the weights.

    Theorem: with a fixed `eta`, for every expert, R_i ≤ ln N / η + η V_i, where a prior puts
    ln(1 / π_i) for ln N. None is checked for the adaptive default.

    Hypotheses: losses in [0, 1].

    Source: Wintenberger (2017).

    >>> from bench_core import play
    >>> play({"use": "boa", "eta": 0.25}, "shifting-experts", horizon=1000).verdict
    'holds'
    """

    tuning_free = True
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        eta: Annotated[float, Gt(0), Le(0.5)] | None = None,
        prior: list[Positive] | None = None,
    ) -> None:
        super().__init__(problem, prior)
        self.adapts = eta is None
        self.rates = np.full(problem.dimension, eta or 1.0)
        self.corrected, self.costs = np.zeros((2, problem.dimension))

    def update(self, losses: np.ndarray) -> None:
        self.observe(losses)
        if self.adapts:
            for i in range(len(losses)):
                if self.variance[i] > 0:
                    self.rates[i] = 1 / math.sqrt(2.2 * self.variance[i])
            lend_mean_rate(self.rates, self.variance)
        for i in range(len(losses)):
            self.corrected[i] += self.instant[i] - self.rates[i] * self.instant[i] ** 2
            self.costs[i] = -self.rates[i] * self.corrected[i] - math.log(self.rates[i])
        if self.has_prior:
            add_scaled(self.costs, 1.0, self.prior_costs)
        softmin(self.costs, 1.0, self.weights)

    def bound(self, trace: Trace) -> np.ndarray | None:
        if self.adapts:
            return None
        cost = self.prior_costs if self.has_prior else math.log(len(self.rates))
        return cost / self.rates + self.rates * trace.expert_variance
