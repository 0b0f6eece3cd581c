import math

import numpy as np

from bench_core import Problem, Trace
from tests.search.false_claims.loops import regression_regret
from tests.search.false_claims.tuning.fourth.regression import Forward


class VawPlaysASmallerPenalty(Forward):
    """It plays λ = 0.1 and keeps the bound of λ = 1, as a lighter penalty can only fit better."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.gram *= 0.1

    @staticmethod
    def witness() -> float:
        features, targets = np.full((200, 1), 0.1), np.tile([1.0, -1.0], 100)
        return regression_regret(VawPlaysASmallerPenalty, features, targets) / math.log(3)


class VawMeanSquareForLargest(Forward):
    """The bound has twice the targets' mean square for Y², as if leverage ignored the target."""

    def bound(self, trace: Trace) -> np.ndarray:
        return 2 * np.cumsum(trace.targets**2) / trace.rounds * trace.log_determinant

    @staticmethod
    def witness() -> float:
        targets = np.concatenate([np.tile([1.0, -1.0], 5), np.zeros(190)])
        regret = regression_regret(VawMeanSquareForLargest, np.ones((200, 1)), targets)
        return regret / (2 * 10 / 200 * math.log(201))
