import math

import numpy as np

from bench_core import Problem, Trace
from bench_core.maths import add_scaled, softmin
from bench_plugins.learners.experts.totals import TotalLossLearner


class AnytimeHedge(TotalLossLearner):
    """Exponential weights with a falling rate, needing no horizon.

    Rule: p ∝ exp(-η_t L) with η_t = 2 √(ln N / t). The weights are recomputed from the totals
    L: multiplying them by exp(-η_t loss) each round is another algorithm, and breaks the bound.

    Theorem: regret ≤ √(t ln N).

    Hypotheses: losses in [0, 1].

    Source: Chernov and Zhdanov (2010).

    >>> from bench_core import play
    >>> round(play("anytime-hedge", "leader-trap", horizon=1000).regret, 3)
    12.887
    """

    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.log_experts = math.log(problem.dimension)
        self.round = 1

    def predict(self) -> np.ndarray:
        return softmin(self.total, 2 * math.sqrt(self.log_experts / self.round), self.weights)

    def update(self, losses: np.ndarray) -> None:
        add_scaled(self.total, 1.0, losses)
        self.round += 1

    def bound(self, trace: Trace) -> np.ndarray:
        return np.sqrt(trace.rounds * self.log_experts)
