import math

import numpy as np

from bench_core import ConvexLearner, Problem, Trace
from bench_core.maths import softmin
from bench_plugins.learners.convex.markets import require_market


class BuyAndHold(ConvexLearner):
    """A baseline for markets: it splits its wealth equally at the start, and never trades again.

    Rule: w_i ∝ the product of asset i's price relatives so far.

    Theorem: its log wealth is at most ln N below the best single asset's, in which it put 1 / N.

    Hypotheses: a market, with no delay. It has no bound on `regret`, which is to the best mix.

    >>> from bench_core import play
    >>> play("buy-and-hold", "coin-market", horizon=50, compiled=False).verdict
    'holds'
    """

    compiled = True
    sees_features = True
    bounded_quantity = "regret_to_best_asset"

    def __init__(self, problem: Problem) -> None:
        require_market(problem)
        self.log_losses, self.point = np.zeros((2, problem.dimension))

    def predict(self) -> np.ndarray:
        return softmin(self.log_losses, 1.0, self.point)

    def update(self, relatives: np.ndarray) -> None:
        for i in range(len(relatives)):
            self.log_losses[i] -= math.log(max(relatives[i], 1e-300))

    def regret_to_best_asset(self, trace: Trace) -> np.ndarray:
        growth = np.log(np.maximum(trace.features, 1e-300)).cumsum(axis=0)
        return np.asarray(trace.loss + growth.max(axis=1))

    def bound(self, trace: Trace) -> float:
        return math.log(len(self.point))
