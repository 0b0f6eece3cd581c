import math

import numpy as np

from bench_core import Problem, Trace
from bench_core.maths import add_scaled, dot
from bench_plugins.kernels.rbf import RBF
from bench_plugins.learners.classification.kernel_perceptron import KernelPerceptron
from bench_plugins.learners.classification.passive_aggressive import PassiveAggressive
from bench_plugins.learners.classification.winnow import Winnow
from tests.search.false_claims.loops import classifier_mistakes, predictions, repeated


class KernelPerceptronOnABudget(KernelPerceptron):
    """Only the last 20 mistakes are kept as support, and the perceptron's bound is kept too."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, RBF(gamma=1.0))

    def update(self, x: np.ndarray, label: int) -> None:
        super().update(x, label)
        if len(self.labels) > 20:
            self.support, self.labels = self.support[1:], self.labels[1:]

    @staticmethod
    def witness() -> float:
        points, signs = 2.0 * np.arange(24)[:, None], np.tile([1, -1], 12)
        squared_norm = signs @ np.linalg.solve(np.exp(-((points - points.T) ** 2)), signs)
        features, labels = repeated(points, 5), np.tile(signs, 5)
        return classifier_mistakes(KernelPerceptronOnABudget, features, labels) / squared_norm


class PassiveAggressiveNormNotSquared(PassiveAggressive):
    """The step divides the hinge loss by ‖x‖ and not ‖x‖², which is right only for unit vectors."""

    compiled = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, capped=False)

    def update(self, x: np.ndarray, label: int) -> None:
        hinge, norm = 1 - label * self.predict(x), math.sqrt(dot(x, x))
        if hinge > 0 and norm > 0:
            add_scaled(self.weights, label * hinge / norm, x)

    @staticmethod
    def witness() -> float:
        features, labels = repeated([[0.25], [-0.25]], 10), np.tile([1, -1], 10)
        scores = predictions(PassiveAggressiveNormNotSquared, features, labels)
        return np.sum(np.maximum(1 - labels * scores, 0) ** 2) / (0.25 * 4) ** 2


class WinnowAddsTheLiterals(Winnow):
    """The bound is 3 (k + ⌈log₂ n⌉), as if the k relevant weights always doubled together."""

    compiled = False

    def bound(self, trace: Trace) -> float:
        super().bound(trace)
        return 3 * (trace.disjunction_size + (len(self.weights) - 1).bit_length())

    @staticmethod
    def witness() -> float:
        features, labels = repeated(np.eye(64)[:9], 6), np.tile([1] * 8 + [-1], 6)
        return classifier_mistakes(WinnowAddsTheLiterals, features, labels) / (3 * (8 + 6))
