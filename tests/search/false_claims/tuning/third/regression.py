import math

import numpy as np

from bench_core import NotApplicable, Problem, Regressor, Trace
from tests.search.false_claims.loops import predictions, regression_regret


class ClippedRidgeLosesItsFour(Regressor):
    """Clipped ridge claims Y² ln det, which needs the current example counted, for 4 Y² ln det."""

    def __init__(self, problem: Problem) -> None:
        self.gram, self.moment = np.eye(problem.dimension), np.zeros(problem.dimension)
        self.largest = 0.0

    def predict(self, x: np.ndarray) -> float:
        ridge = x @ np.linalg.solve(self.gram, self.moment)
        return float(np.clip(ridge, -self.largest, self.largest))

    def update(self, x: np.ndarray, y: float) -> None:
        self.gram += np.outer(x, x)
        self.moment += y * x
        self.largest = max(self.largest, abs(y))

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.largest_target**2 * trace.log_determinant

    @staticmethod
    def witness() -> float:
        features, targets = 1.5 ** np.arange(10)[:, None], np.tile([1.0, -1.0], 5)
        regret = regression_regret(ClippedRidgeLosesItsFour, features, targets)
        return regret / math.log1p(np.sum(features**2))


class WidrowHoffFirstOrderFactor(Regressor):
    """The factor 1 / (1 - η) on the comparator's loss is replaced by its expansion 1 + η."""

    eta, penalty = 0.1, 10.0

    def __init__(self, problem: Problem) -> None:
        self.weights = np.zeros(problem.dimension)

    def predict(self, x: np.ndarray) -> float:
        return float(self.weights @ x)

    def update(self, x: np.ndarray, y: float) -> None:
        self.weights += self.eta * (y - self.predict(x)) * x / max(x @ x, 1.0)

    def bound(self, trace: Trace) -> np.ndarray:
        if np.linalg.norm(trace.features, axis=1).max() > 1 + 1e-9:
            raise NotApplicable("the theorem needs features of norm at most 1")
        return self.eta * trace.comparator_loss + trace.largest_target**2

    @staticmethod
    def witness() -> float:
        targets, loss_at_origin = np.tile([1.0, -1.0], 500), 1000
        answers = predictions(WidrowHoffFirstOrderFactor, np.ones((1000, 1)), targets)
        return (np.sum((answers - targets) ** 2) - loss_at_origin) / (0.1 * loss_at_origin + 1)


class VawSkipsFamiliarExamples(Regressor):
    """An example of leverage below 0.005 is taken to teach nothing, whatever its target."""

    def __init__(self, problem: Problem) -> None:
        self.gram, self.moment = np.eye(problem.dimension), np.zeros(problem.dimension)

    def predict(self, x: np.ndarray) -> float:
        return float(x @ np.linalg.solve(self.gram + np.outer(x, x), self.moment))

    def update(self, x: np.ndarray, y: float) -> None:
        if x @ np.linalg.solve(self.gram, x) >= 0.005:
            self.gram += np.outer(x, x)
            self.moment += y * x

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.largest_target**2 * trace.log_determinant

    @staticmethod
    def witness() -> float:
        targets = np.repeat([1.0, -1.0], [200, 40])
        regret = regression_regret(VawSkipsFamiliarExamples, np.ones((240, 1)), targets)
        return regret / math.log(241)
