import math

import numpy as np

from bench_core import Problem, Trace
from bench_core.maths import decay, normalise
from bench_plugins.learners.experts.totals import RegretLearner


class AdaNormalHedge(RegretLearner):
    """NormalHedge with a scale for each expert, and a bound that adapts to each.

    Rule: with C_i = Σ |r_i| and Φ(R, C) = exp([R]₊² / 3C), play
    p ∝ Φ(R_i + 1, C_i + 1) - Φ(R_i - 1, C_i + 1).

    Theorem: for every expert, R_i ≤ √(3 C_i ln(N B)), where B = 1 + 1.5 mean(1 + ln(1 + C_j)).

    Hypotheses: losses in [0, 1].

    Source: Luo and Schapire (2015).

    >>> from bench_core import play
    >>> play("adanormalhedge", "spare-one", horizon=1000).verdict
    'holds'
    """

    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.size = np.zeros(problem.dimension)

    def update(self, losses: np.ndarray) -> None:
        self.observe(losses)
        largest = 0.0
        for i in range(len(losses)):
            self.size[i] += abs(self.instant[i])
            largest = max(largest, self.exponent(i, 1.0))
        for i in range(len(losses)):
            upper = self.exponent(i, 1.0)
            self.weights[i] = decay(upper - largest) * -math.expm1(self.exponent(i, -1.0) - upper)
        normalise(self.weights)

    def exponent(self, i: int, shift: float) -> float:
        return float(max(self.regret[i] + shift, 0.0) ** 2 / (3 * (self.size[i] + 1)))

    def bound(self, trace: Trace) -> np.ndarray:
        size = trace.expert_absolute_regret
        spread = 1 + 1.5 * (1 + np.log1p(size)).mean(axis=1, keepdims=True)
        return np.sqrt(3 * size * np.log(len(self.size) * spread))
