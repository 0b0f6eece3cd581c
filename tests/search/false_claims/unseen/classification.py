import math

import numpy as np

from bench_core import Problem, Trace
from bench_plugins.learners.classification.perceptron import perceptron_bound
from bench_plugins.learners.classification.winnow import Winnow
from tests.search.false_claims.loops import classifier_mistakes, repeated
from tests.search.false_claims.tuning.fourth.classification import PlainPerceptron


class PerceptronStartsOffZero(PlainPerceptron):
    """The weights start at 0.01 to break ties, and the bound is that of a start at 0."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.weights += 0.01

    @staticmethod
    def witness() -> float:
        features, labels = repeated([0.003], 10), np.full(10, -1)
        return classifier_mistakes(PerceptronStartsOffZero, features, labels) / 1


class NormalisedPerceptronUnderNoise(PlainPerceptron):
    """It learns from unit vectors, and claims the bound in the hinge loss of the raw examples."""

    def update(self, x: np.ndarray, label: int) -> None:
        if label * self.predict(x) <= 0:
            self.weights += label * x / (np.linalg.norm(x) or 1.0)

    def bound(self, trace: Trace) -> np.ndarray:
        return perceptron_bound(trace)

    @staticmethod
    def witness() -> float:
        features, labels = repeated([[1], [0.125]], 100), np.tile([1, -1], 100)
        hinge = 100 * 1.125  # of the comparator u = 1
        claimed = hinge + 0.5 + math.sqrt(0.25 + hinge)
        return classifier_mistakes(NormalisedPerceptronUnderNoise, features, labels) / claimed


class WinnowDemotesEveryFeature(Winnow):
    """A false positive halves all the weights, and not only those of the features that were on."""

    compiled = False

    def update(self, x: np.ndarray, label: int) -> None:
        if label < 0 < self.predict(x):
            self.exponents -= 1
            self.weights /= 2
        else:
            super().update(x, label)

    @staticmethod
    def witness() -> float:
        features = repeated([[1, 1, 1, 0], [0, 1, 1, 0]], 20)
        labels = np.tile([1, -1], 20)
        return classifier_mistakes(WinnowDemotesEveryFeature, features, labels) / (3 * 2 + 1)
