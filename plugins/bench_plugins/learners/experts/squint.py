import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from bench_core import Problem, Trace
from bench_core.maths import decay, normalise
from bench_plugins.learners.experts.totals import RegretLearner


class Squint(RegretLearner):
    """Averages over a grid of rates, for a bound in each expert's own variance.

    Rule: p ∝ Σ_k η_k exp(η_k R_i - η_k² V_i), with η_k = 2^-k for k = 1 to K = `rates`.

    Theorem: for every expert, R_i ≤ min_k [η_k V_i + ln(N K) / η_k].

    Hypotheses: losses in [0, 1].

    Source: Koolen and van Erven (2015), here with a finite grid.

    >>> from bench_core import play
    >>> play("squint", "iid-losses", horizon=1000).verdict
    'holds'
    """

    blockwise_bound = True

    def __init__(self, problem: Problem, rates: Annotated[int, Ge(1), Le(60)] = 6) -> None:
        super().__init__(problem)
        self.rates = 0.5 ** np.arange(1, rates + 1)

    def update(self, losses: np.ndarray) -> None:
        self.observe(losses)
        largest = -math.inf
        for rate in self.rates:
            for i in range(len(losses)):
                largest = max(largest, rate * (self.regret[i] - rate * self.variance[i]))
        self.weights[:] = 0.0
        for rate in self.rates:
            for i in range(len(losses)):
                exponent = rate * (self.regret[i] - rate * self.variance[i])
                self.weights[i] += rate * decay(min(exponent - largest, 0.0))
        normalise(self.weights)

    def bound(self, trace: Trace) -> np.ndarray:
        cost = math.log(len(self.weights) * len(self.rates))
        return np.min([r * trace.expert_variance + cost / r for r in self.rates], axis=0)
