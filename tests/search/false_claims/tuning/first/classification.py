import numpy as np

from bench_core import Problem, Trace
from bench_plugins.learners.classification.passive_aggressive import PassiveAggressive
from bench_plugins.learners.classification.perceptron import Perceptron
from tests.search.false_claims.loops import classifier_mistakes, repeated


def hinge_loss(comparator: np.ndarray, features: np.ndarray, labels: np.ndarray) -> float:
    return np.maximum(0, 1 - labels * (features @ comparator)).sum()


class PerceptronNoCrossTerm(Perceptron):
    """The bound adds the hinge loss H to Novikoff's (X ‖u‖)², and drops the term X ‖u‖ √H."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.comparator_loss + (trace.radius * trace.comparator_norm) ** 2

    @staticmethod
    def witness() -> float:
        labels = np.tile([1, -1], 10)
        features, weights = repeated([1, 0], 20), np.array([1.0, 0.0])
        for t in range(1, 20):
            just_past_square = np.arctan2(weights[1], weights[0]) + labels[t] * (np.pi / 2 + 0.01)
            step = np.array([np.cos(just_past_square), np.sin(just_past_square)])
            features[t] = labels[t] * step
            weights += step
        comparator = weights / np.linalg.norm(weights)
        # Without two easy examples the referee's comparator is nearly 0, and so is the excess.
        features, labels = np.vstack([features, comparator, comparator]), np.append(labels, [1, 1])
        claimed = hinge_loss(comparator, features, labels) + 1
        return classifier_mistakes(PerceptronNoCrossTerm, features, labels) / claimed


class PerceptronBiasNotInRadius(Perceptron):
    """The radius in the bound leaves out the constant feature that carries the bias."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, bias=True)

    def bound(self, trace: Trace) -> np.ndarray:
        size = np.sqrt(np.maximum(trace.radius**2 - 1, 0)) * trace.comparator_norm
        hinge = trace.comparator_loss
        return hinge + size**2 / 2 + size * np.sqrt(size**2 / 4 + hinge)

    @staticmethod
    def witness() -> float:
        features, labels = repeated([[0.25], [-0.25]], 5), np.tile([1, -1], 5)
        comparator = np.array([4.0])
        assert hinge_loss(comparator, features, labels) == 0
        claimed = (0.25 * np.linalg.norm(comparator)) ** 2
        return classifier_mistakes(PerceptronBiasNotInRadius, features, labels) / claimed


class PassiveAggressiveIgnoresCap(PassiveAggressive):
    """The bound has X² for max(X², 1 / C), as if the cap did not slow it on short examples."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, C=1.0)

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.radius**2 * (trace.comparator_norm**2 + 2 * self.cap * trace.comparator_loss)

    @staticmethod
    def witness() -> float:
        features, labels = repeated([0.5], 20), np.tile([1, -1], 10)
        claimed = 0.5**2 * 2 * hinge_loss(np.zeros(1), features, labels)
        return classifier_mistakes(PassiveAggressiveIgnoresCap, features, labels) / claimed
