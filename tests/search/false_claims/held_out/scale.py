"""Claims that are wrong in the scale of the rewards, features or domain."""

import numpy as np

from bench_core import Classifier, NotApplicable, claim
from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    fixed_arms_regret,
    growth,
    line_regret,
    positive_gaps,
)
from tests.search.false_claims.like_papers.third.common import Forward
from tests.search.false_claims.loops import classifier_mistakes, regression_regret, repeated


class DescentWithAStepOfAtMostOne(Steps):
    """Claims O(D G √t) for steps of min(1, D / (G √t)), whose cap binds for (D / G)² rounds."""

    def update(self, gradient):
        self.t += 1
        self.eta = min(1.0, self.D / (self.G * np.sqrt(self.t)))
        super().update(gradient)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.D * self.G * np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        def constant(size):
            slopes = np.full(round(1 / size), size)
            regret = line_regret(DescentWithAStepOfAtMostOne, slopes, lipschitz=size)
            return regret / (2 * size * np.sqrt(len(slopes)))

        return growth(constant, 0.1, 0.001)


class PerceptronClipsItsFeatures(Classifier):
    """Claims (R ‖u‖)² with features clipped to [-1, 1], which can cost larger ones their margin."""

    def __init__(self, problem):
        self.w = np.zeros(problem.dimension)

    def predict(self, x):
        return float(self.w @ np.clip(x, -1, 1))

    def update(self, x, label):
        if label * self.predict(x) <= 0:
            self.w += label * np.clip(x, -1, 1)

    def bound(self, trace):
        if not np.all(trace.separable):
            raise NotApplicable("the examples are not separable")
        return (trace.radius * trace.comparator_norm) ** 2

    @staticmethod
    def witness():
        # u = (1, -1) has a margin of 1 on both examples, and R² is 13.
        features, labels = repeated([[3, 2], [2, 3]], 50), np.tile([1, -1], 50)
        return classifier_mistakes(PerceptronClipsItsFeatures, features, labels) / (13 * 2)


class UcbWithAStandardPriorOnAnyMeans(Means):
    """Claims O(Σ (ln t / Δ + Δ)) for any means, but its prior N(0, 1) rules out the large ones."""

    may_draw, reward_range = False, None

    def predict(self):
        precisions = 1 + self.n
        return int(np.argmax(self.s / precisions + np.sqrt(8 * np.log(1 + self.t) / precisions)))

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        gaps = positive_gaps(trace)
        if trace.noise is None or trace.noise > 1:
            raise NotApplicable("it needs 1-sub-Gaussian noise")
        return (1 + np.sum(1 / gaps)) * np.log(1 + trace.rounds) + gaps.sum()

    @staticmethod
    def witness():
        def constant(level):
            means = np.array([level, level + 1])
            return fixed_arms_regret(UcbWithAStandardPriorOnAnyMeans, means, 2000)

        return growth(constant, 0.0, 10.0)


class VawClaimsToIgnoreTheFeaturesSize(Forward):
    """Claims O(n Y² ln t) on any features, but ln det also counts how far their size grows."""

    def __init__(self, problem):
        super().__init__(problem)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return len(self.moment) * trace.largest_target**2 * np.log(1 + trace.rounds)

    @staticmethod
    def witness():
        def constant(largest):
            features, targets = np.geomspace(1, largest, 40)[:, None], np.tile([1.0, -1.0], 20)
            return regression_regret(VawClaimsToIgnoreTheFeaturesSize, features, targets)

        return growth(constant, 1, 10_000)
