import math

import numpy as np

from bench_core import Problem, Trace
from bench_plugins.learners.regression.vovk_azoury_warmuth import VovkAzouryWarmuth
from tests.search.false_claims.loops import regression_regret


class VawTargetNotSquared(VovkAzouryWarmuth):
    """The bound has Y for Y², which is harmless only while the targets lie in [-1, 1]."""

    compiled = False

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.largest_target * trace.log_determinant

    @staticmethod
    def witness() -> float:
        regret = regression_regret(VawTargetNotSquared, np.ones((20, 1)), np.tile([5.0, -5.0], 10))
        return regret / (5 * math.log(21))


class VawTraceForDeterminant(VovkAzouryWarmuth):
    """The bound has ln(1 + Σ ‖x‖² / λ) for the log determinant, as it does in one dimension."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        squared_norms = np.cumsum((trace.features**2).sum(axis=1))
        return trace.largest_target**2 * np.log1p(squared_norms / self.penalty)

    @staticmethod
    def witness() -> float:
        return regression_regret(VawTraceForDeterminant, np.eye(10), np.ones(10)) / math.log(11)


class VawForgets(VovkAzouryWarmuth):
    """Past examples fade by 0.5% a round, and the logarithmic bound is kept."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.gram = np.zeros((problem.dimension, problem.dimension))
        self.moment = np.zeros(problem.dimension)

    def predict(self, x: np.ndarray) -> float:
        matrix = self.penalty * np.eye(len(x)) + self.gram + np.outer(x, x)
        return float(x @ np.linalg.solve(matrix, self.moment))

    def update(self, x: np.ndarray, y: float) -> None:
        self.gram = 0.995 * (self.gram + np.outer(x, x))
        self.moment = 0.995 * (self.moment + y * x)

    @staticmethod
    def witness() -> float:
        regret = regression_regret(VawForgets, np.ones((2000, 1)), np.tile([1.0, -1.0], 1000))
        return regret / math.log(2001)
