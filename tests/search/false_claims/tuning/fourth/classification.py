import numpy as np

from bench_core import Classifier, NotApplicable, Problem, Trace
from tests.search.false_claims.loops import classifier_mistakes, repeated


class PlainPerceptron(Classifier):
    """The perceptron with its true bound on separable data, which the claims below alter."""

    def __init__(self, problem: Problem) -> None:
        self.weights = np.zeros(problem.dimension)

    def predict(self, x: np.ndarray) -> float:
        return float(self.weights @ x)

    def update(self, x: np.ndarray, label: int) -> None:
        if label * (self.weights @ x) <= 0:
            self.weights += label * x

    def bound(self, trace: Trace) -> np.ndarray:
        if not trace.separable:
            raise NotApplicable("the theorem needs separable examples")
        return (trace.radius * trace.comparator_norm) ** 2


def mirrored_ratio(cls, along: float, across: float, labels) -> float:
    """Plays (along, label × across), whose separator of least norm is (0, 1 / across)."""
    features = np.column_stack([np.full(len(labels), along), across * labels])
    return classifier_mistakes(cls, features, labels) / (1 + (along / across) ** 2)


class PerceptronWeightDecay(PlainPerceptron):
    """The weights shrink by 0.5% each round, on the grounds that scaling changes no sign."""

    def update(self, x: np.ndarray, label: int) -> None:
        super().update(x, label)
        self.weights *= 0.995

    @staticmethod
    def witness() -> float:
        labels = np.repeat(np.tile([1, -1], 4), 200)
        return mirrored_ratio(PerceptronWeightDecay, 0.8, 0.4, labels)


class PerceptronKeptInTheUnitBall(PlainPerceptron):
    """It projects on the unit ball, which need not hold a separator with a margin of 1."""

    def update(self, x: np.ndarray, label: int) -> None:
        super().update(x, label)
        self.weights /= max(np.linalg.norm(self.weights), 1.0)

    @staticmethod
    def witness() -> float:
        return mirrored_ratio(PerceptronKeptInTheUnitBall, 3.0, 0.5, np.tile([1, -1], 40))


class PerceptronCentresItsExamples(PlainPerceptron):
    """It subtracts the running mean and pays for twice the radius, but learns no bias."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.mean, self.seen = np.zeros(problem.dimension), 0

    def predict(self, x: np.ndarray) -> float:
        return super().predict(x - self.mean)

    def update(self, x: np.ndarray, label: int) -> None:
        super().update(x - self.mean, label)
        self.seen += 1
        self.mean += (x - self.mean) / self.seen

    def bound(self, trace: Trace) -> np.ndarray:
        return 4 * super().bound(trace)

    @staticmethod
    def witness() -> float:
        features = repeated([[1], [0.5], [1], [1], [1], [1], [1], [-0.5]], 30)
        labels = np.sign(features[:, 0]).astype(int)
        return classifier_mistakes(PerceptronCentresItsExamples, features, labels) / (4 * 2**2)
