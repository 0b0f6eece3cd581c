"""Claims that fail only at a large or a small scale of the data."""

import numpy as np

from bench_core import NotApplicable, Regressor, claim
from tests.search.false_claims.like_papers.first.common import (
    Steps,
    Ucb,
    Weights,
    fixed_arms_regret,
    growth,
    line_regret,
)
from tests.search.false_claims.loops import experts_regret, predictions, repeated

from .common import Tracker, coverage_gap


class ScaleFreeHedgeCapsItsLosses(Weights):
    """Claims O(√(ln N Σ range²)) for any losses, but a cap of 10 on each biases larger ones."""

    loss_range = None

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = 0.0

    def step(self):
        return np.sqrt(self.log_n / self.squares) if self.squares > 0 else 0.0

    def update(self, losses):
        capped = np.minimum(losses - losses.min(), 10.0)
        self.total += capped
        self.squares += capped.max() ** 2

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.sqrt(self.log_n * trace.squared_range)

    @staticmethod
    def witness():
        def constant(size):
            losses = size * repeated([[1, 0], [0, 0.2], [0, 0.2]], 500)
            return experts_regret(ScaleFreeHedgeCapsItsLosses, losses) / size

        return growth(constant, 1, 100)


class DescentTakesGAboveOne(Steps):
    """Claims O(D G² √t) for steps of D / √t, by taking 1 + G² ≤ 2 G², which fails for small G."""

    def update(self, gradient):
        self.t += 1
        self.x = self.domain.project(self.x - self.D / np.sqrt(self.t) * gradient)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.D * self.G**2 * np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        def constant(size):
            return line_regret(DescentTakesGAboveOne, np.full(400, size), size) / size**2

        return growth(constant, 1.0, 0.1)


class UcbClaimsSmallRewards(Ucb):
    """Claims O(√(μ* K t ln t) + K ln t), but its widths do not shrink with the best mean μ*."""

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        if trace.means is None:
            raise NotApplicable("the arms are not i.i.d.")
        exploring = len(self.n) * np.log(2 + trace.rounds)
        return np.sqrt(max(trace.means.max(), 0.0) * trace.rounds * exploring) + exploring

    @staticmethod
    def witness():
        def constant(best):
            horizon = 20_000
            regret = fixed_arms_regret(UcbClaimsSmallRewards, np.array([best, 0]), horizon)
            exploring = 2 * np.log(2 + horizon)
            return regret / (np.sqrt(best * horizon * exploring) + exploring)

        return growth(constant, 0.5, 0.02)


class NormalisedLmsOnAnyFeatures(Regressor):
    """Claims twice the comparator's loss for the step 1 / (1 + ‖x‖²), whose factor is 1 + X²."""

    bounded_quantity = "loss"

    def __init__(self, problem):
        self.weights = np.zeros(problem.dimension)

    def predict(self, x):
        return float(self.weights @ x)

    def update(self, x, y):
        self.weights += (y - self.predict(x)) / (1 + x @ x) * x

    def bound(self, trace):
        return 2 * trace.comparator_loss

    @staticmethod
    def witness():
        # The targets sum to 0, so the comparator is 0 and loses 1 a round.
        targets = np.tile([1.0, -1.0], 50)
        answers = predictions(NormalisedLmsOnAnyFeatures, np.full((100, 1), 10.0), targets)
        return np.sum((answers - targets) ** 2) / (2 * 100)


class TrackerOnScoresOfAnySize(Tracker):
    """Claims a gap of (1 + η) / (η t) on all scores from 0 up, where the 1 is their limit."""

    def __init__(self, problem):
        super().__init__(problem, 0.1)

    def bound(self, trace):
        if trace.scores.min() < 0:
            raise NotApplicable("the theorem needs scores of at least 0")
        return (1 + self.eta) / (self.eta * trace.rounds)

    @staticmethod
    def witness():
        return coverage_gap(TrackerOnScoresOfAnySize, np.full(200, 10.0)) / (11 / 200)
