import math

import numpy as np

from bench_core import Problem, Regressor, Trace
from tests.search.false_claims.loops import regression_regret


class Forward(Regressor):
    """Vovk, Azoury and Warmuth's learner with its true bound, which the claims below alter."""

    def __init__(self, problem: Problem) -> None:
        self.gram, self.moment = np.eye(problem.dimension), np.zeros(problem.dimension)

    def predict(self, x: np.ndarray) -> float:
        return float(x @ np.linalg.solve(self.gram + np.outer(x, x), self.moment))

    def update(self, x: np.ndarray, y: float) -> None:
        self.gram += np.outer(x, x)
        self.moment += y * x

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.largest_target**2 * trace.log_determinant


class VawTradesAQuarterForAConstant(Forward):
    """A quarter of the log determinant is replaced by 1, which fits only short games."""

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.largest_target**2 * (0.75 * trace.log_determinant + 1)

    @staticmethod
    def witness() -> float:
        targets = np.tile([1.0, -1.0], 1500)
        regret = regression_regret(VawTradesAQuarterForAConstant, np.ones((3000, 1)), targets)
        return regret / (0.75 * math.log(3001) + 1)


class VawTrimsOutliers(Forward):
    """A target is cut to three times the root mean square so far, which biases skewed ones."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.squares, self.seen = 0.0, 0

    def update(self, x: np.ndarray, y: float) -> None:
        self.squares += y * y
        self.seen += 1
        limit = 3 * math.sqrt(self.squares / self.seen)
        super().update(x, min(max(y, -limit), limit))

    @staticmethod
    def witness() -> float:
        features = np.where(np.arange(4000) % 40 == 39, 1.0, 0.01)[:, None]
        regret = regression_regret(VawTrimsOutliers, features, features[:, 0])
        return regret / math.log1p(np.sum(features**2))


class LeastMeanSquaresHarmonicStep(Regressor):
    """The step 1 / t claims logarithmic regret, as if square loss curved in every direction."""

    def __init__(self, problem: Problem) -> None:
        self.weights, self.round = np.zeros(problem.dimension), 0

    def predict(self, x: np.ndarray) -> float:
        return float(self.weights @ x)

    def update(self, x: np.ndarray, y: float) -> None:
        self.round += 1
        self.weights += (y - self.predict(x)) * x / (self.round * max(x @ x, 1.0))

    def bound(self, trace: Trace) -> np.ndarray:
        return 4 * trace.largest_target**2 * (1 + trace.log_determinant)

    @staticmethod
    def witness() -> float:
        features = np.full((200, 1), 0.3)
        regret = regression_regret(LeastMeanSquaresHarmonicStep, features, np.ones(200))
        return regret / (4 * (1 + math.log1p(200 * 0.3**2)))
