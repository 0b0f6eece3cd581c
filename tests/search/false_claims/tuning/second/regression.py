import math

import numpy as np

from bench_core import Problem, Trace
from bench_plugins.learners.regression.vovk_azoury_warmuth import VovkAzouryWarmuth
from tests.search.false_claims.loops import regression_regret, repeated


class VawUnitFeatures(VovkAzouryWarmuth):
    """The bound is d Y² ln(1 + t / λ), which forgets that it needs features of norm at most 1."""

    compiled = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.dimension = problem.dimension

    def bound(self, trace: Trace) -> np.ndarray:
        return self.dimension * trace.largest_target**2 * np.log1p(trace.rounds / self.penalty)

    @staticmethod
    def witness() -> float:
        features, targets = 2.0 ** np.arange(8)[:, None], np.tile([1.0, -1.0], 4)
        return regression_regret(VawUnitFeatures, features, targets) / math.log(9)


class VawDiagonal(VovkAzouryWarmuth):
    """Only the diagonal of A is kept, which is wrong wherever the features are correlated."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.squares, self.moment = np.zeros((2, problem.dimension))

    def predict(self, x: np.ndarray) -> float:
        return float(x @ (self.moment / (self.penalty + self.squares + x**2)))

    def update(self, x: np.ndarray, y: float) -> None:
        self.squares += x**2
        self.moment += y * x

    @staticmethod
    def witness() -> float:
        return regression_regret(VawDiagonal, repeated([1, 1], 50), np.ones(50)) / math.log(101)


class VawPaysOnceForDelay(VovkAzouryWarmuth):
    """A delay of d rounds is charged 4 Y² d once, although it multiplies the logarithm."""

    compiled = False
    handles_delay = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.delay = problem.delay

    def bound(self, trace: Trace) -> np.ndarray:
        return super().bound(trace) + 4 * self.delay * trace.largest_target**2

    @staticmethod
    def witness() -> float:
        features = np.repeat(np.eye(10), 6, axis=0)
        regret = regression_regret(VawPaysOnceForDelay, features, np.ones(60), delay=5)
        return regret / (10 * math.log(7) + 4 * 5)
