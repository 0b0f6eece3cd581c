"""Claims that are wrong in the scale of the rewards, features or domain."""

import numpy as np

from bench_core import Box, Classifier, NotApplicable, claim
from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    fixed_arms_regret,
    growth,
    positive_gaps,
)
from tests.search.false_claims.like_papers.third.common import Forward
from tests.search.false_claims.loops import (
    classifier_mistakes,
    linear_points,
    regression_regret,
    repeated,
)


class DescentTunedToTheRadius(Steps):
    """Claims O(D G √T) with steps tuned to the largest norm, which far from 0 dwarfs D."""

    def __init__(self, problem):
        super().__init__(problem)
        self.eta *= self.domain.radius / self.D

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), self.D * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        def constant(low):
            # The gradients sum to 0, so every fixed point loses 0.
            gradients, domain = repeated([[-1], [1]], 500), Box(1, low, low + 1)
            return np.sum(linear_points(DescentTunedToTheRadius, gradients, domain) * gradients)

        return growth(constant, 0, 10)


class CappedAggressionOnAnyFeatures(Classifier):
    """Claims O((R ‖u‖)²) for PA-I with C = 1, but its max(R², 1 / C) is not R² if R is small."""

    def __init__(self, problem):
        self.w = np.zeros(problem.dimension)

    def predict(self, x):
        return float(self.w @ x)

    def update(self, x, label):
        hinge, square = 1 - label * (self.w @ x), x @ x
        if hinge > 0 and square > 0:
            self.w += min(1.0, hinge / square) * label * x

    @claim(up_to_constant=True)
    def rate(self, trace):
        if not np.all(trace.separable):
            raise NotApplicable("the examples are not separable")
        return (trace.radius * trace.comparator_norm) ** 2

    @staticmethod
    def witness():
        def constant(radius):
            # u = (1, -2) / R has a margin of 1 on both examples.
            features = radius * np.repeat([[1, 0], [0.6, 0.8]], 100, axis=0)
            labels = np.repeat([1, -1], 100)
            return classifier_mistakes(CappedAggressionOnAnyFeatures, features, labels) / 5

        return growth(constant, 1.0, 0.1)


class BernsteinUcbClaimsNoScale(Means):
    """Claims O((σ + Δ) √(K t ln t)) at any scale, but its bonus 3 ln t / n has a range of 1."""

    may_draw, reward_range = False, None

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = np.zeros(problem.dimension)

    def predict(self):
        if self.n.min() == 0:
            return int(np.argmin(self.n))
        means, level = self.s / self.n, np.log(self.t) / self.n
        variances = np.maximum(self.squares / self.n - means**2, 0.0)
        return int(np.argmax(means + np.sqrt(2 * variances * level) + 3 * level))

    def update(self, arm, reward):
        super().update(arm, reward)
        self.squares[arm] += reward**2

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        largest = positive_gaps(trace).max(initial=0)
        if trace.noise is None:
            raise NotApplicable("it needs sub-Gaussian noise")
        rounds = trace.rounds
        return (trace.noise + largest) * np.sqrt(len(self.n) * rounds * np.log(1 + rounds))

    @staticmethod
    def witness():
        def constant(gap):
            return fixed_arms_regret(BernsteinUcbClaimsNoScale, np.array([gap, 0]), 3000) / gap

        return growth(constant, 1.0, 0.01)


class UnclippedRidgeOnAnyFeatures(Forward):
    """Claims O(Y² ln det) for ridge, as if it predicted within ±Y, but large features overshoot."""

    def __init__(self, problem):
        super().__init__(problem)

    def predict(self, x):
        return float(x @ np.linalg.solve(self.gram, self.moment))

    @claim(up_to_constant=True)
    def rate(self, trace):
        return trace.largest_target**2 * trace.log_determinant

    @staticmethod
    def witness():
        def constant(size):
            features, targets = np.array([[1.0], [size]]), np.array([1.0, -1.0])
            regret = regression_regret(UnclippedRidgeOnAnyFeatures, features, targets)
            return regret / np.log(2 + size**2)

        return growth(constant, 1, 30)
