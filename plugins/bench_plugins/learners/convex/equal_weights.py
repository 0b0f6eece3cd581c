import numpy as np

from bench_core import ConvexLearner, Problem
from bench_plugins.learners.convex.markets import require_market


class EqualWeights(ConvexLearner):
    """A baseline for markets: it trades back to equal shares of its wealth in every round.

    Rule: w_i = 1 / N.

    Theorem: none.

    >>> from bench_core import play
    >>> play("equal-weights", "coin-market", horizon=50, compiled=False).verdict
    'no-bound'
    """

    compiled = True

    def __init__(self, problem: Problem) -> None:
        require_market(problem)
        self.point = np.full(problem.dimension, 1 / problem.dimension)

    def predict(self) -> np.ndarray:
        return self.point

    def update(self, gradient: np.ndarray) -> None:
        pass
