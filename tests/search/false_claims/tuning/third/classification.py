import math

import numpy as np

from bench_core import Classifier, NotApplicable, Problem, Trace
from tests.search.false_claims.loops import classifier_mistakes, repeated


class Novikoff(Classifier):
    """The perceptron with its true bound on separable data, which the claims below alter."""

    def __init__(self, problem: Problem) -> None:
        self.weights, self.round = np.zeros(problem.dimension), 0

    def predict(self, x: np.ndarray) -> float:
        return float(self.weights @ x)

    def update(self, x: np.ndarray, label: int) -> None:
        if label * (self.weights @ x) <= 0:
            self.weights += label * x

    def bound(self, trace: Trace) -> np.ndarray:
        if not trace.separable:
            raise NotApplicable("the theorem needs separable examples")
        return (trace.radius * trace.comparator_norm) ** 2


def mistakes_over_bound(cls, positive, negative, times: int) -> float:
    """Plays one example of each class `times` in a row, against their separator of least norm."""
    features = np.vstack([repeated(positive, times), repeated(negative, times)])
    comparator = np.linalg.solve([positive, negative], [1, -1])
    claimed = np.max(np.sum(features**2, axis=1)) * (comparator @ comparator)
    return classifier_mistakes(cls, features, np.repeat([1, -1], times)) / claimed


class MarginPerceptronPlainBound(Novikoff):
    """It updates whenever the margin is below 1, and has X² in the bound for X² + 2."""

    def update(self, x: np.ndarray, label: int) -> None:
        if label * self.predict(x) < 1:
            self.weights += label * x

    @staticmethod
    def witness() -> float:
        return mistakes_over_bound(MarginPerceptronPlainBound, [0.1, 0.04], [0.1, -0.04], 30)


class AveragedPerceptronOnline(Novikoff):
    """It predicts with the mean of its past weights, and claims the bound of the latest ones."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.mean = np.zeros(problem.dimension)

    def predict(self, x: np.ndarray) -> float:
        return float(self.mean @ x)

    def update(self, x: np.ndarray, label: int) -> None:
        super().update(x, label)
        self.round += 1
        self.mean += (self.weights - self.mean) / self.round

    @staticmethod
    def witness() -> float:
        return mistakes_over_bound(AveragedPerceptronOnline, [0.8, 0.4], [0.8, -0.4], 30)


class PerceptronFallingStep(Novikoff):
    """The step is 1 / √t, on the grounds that the perceptron's step size does not matter."""

    def update(self, x: np.ndarray, label: int) -> None:
        self.round += 1
        if label * self.predict(x) <= 0:
            self.weights += label * x / math.sqrt(self.round)

    @staticmethod
    def witness() -> float:
        return mistakes_over_bound(PerceptronFallingStep, [0.8, 0.4], [0.8, -0.4], 200)
