import math

import numpy as np

from bench_core import Problem, Trace
from bench_core.maths import add_scaled, softmin
from bench_plugins.learners.experts.totals import TotalLossLearner


class DoublingHedge(TotalLossLearner):
    """Hedge, restarted for periods that double, needing no horizon.

    Rule: at round 2^k, forget the losses and set η = √(8 ln N / 2^k).

    Theorem: regret ≤ (2 + √2) √(t ln N / 2).

    Hypotheses: losses in [0, 1].

    Source: Cesa-Bianchi and Lugosi (2006).

    >>> from bench_core import play
    >>> play("doubling-hedge", "hit-heaviest", horizon=1000).verdict
    'holds'
    """

    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.log_experts = math.log(problem.dimension)
        self.round = 1
        self.period = 1

    def predict(self) -> np.ndarray:
        return softmin(self.total, math.sqrt(8 * self.log_experts / self.period), self.weights)

    def update(self, losses: np.ndarray) -> None:
        add_scaled(self.total, 1.0, losses)
        self.round += 1
        if self.round == 2 * self.period:
            self.period = self.round
            self.total[:] = 0.0

    def bound(self, trace: Trace) -> np.ndarray:
        return (2 + math.sqrt(2)) * np.sqrt(trace.rounds * self.log_experts / 2)
