"""Claims that are wrong in the scale of the losses, rewards, features or domain."""

import numpy as np

from bench_core import Box, NotApplicable, claim
from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    Weights,
    fixed_arms_regret,
    growth,
    positive_gaps,
)
from tests.search.false_claims.loops import (
    experts_regret,
    experts_weights,
    linear_points,
    regression_regret,
    repeated,
)

from .common import Forward


def summed_variances(plays, losses) -> np.ndarray:
    excess = losses - (plays * losses).sum(axis=1, keepdims=True)
    return np.cumsum((plays * excess**2).sum(axis=1))


class SizeTunedHedgeClaimsRanges(Weights):
    """Claims O(√(ln N Σ range²)), but tunes to the losses' sizes, which may dwarf their ranges."""

    loss_range = None

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = 0.0

    def step(self):
        return np.sqrt(self.log_n / self.squares) if self.squares > 0 else 0.0

    def update(self, losses):
        self.total += losses - losses.min()
        self.squares += np.max(losses**2)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.sqrt(self.log_n * trace.squared_range)

    @staticmethod
    def witness():
        def constant(level):
            return experts_regret(SizeTunedHedgeClaimsRanges, level + repeated([0, 1], 2000))

        return growth(constant, 1, 16)


class VarianceHedgeWithoutTheRange(Weights):
    """Claims O(√(V ln N) + ln N) in its variance V on any losses, but ln N needs their range."""

    loss_range = None

    def __init__(self, problem):
        super().__init__(problem)
        self.variance = 0.0

    def step(self):
        return min(1.0, np.sqrt(self.log_n / (1 + self.variance)))

    def update(self, losses):
        weights = self.predict()
        self.variance += weights @ (losses - weights @ losses) ** 2
        self.total += losses

    @claim(up_to_constant=True)
    def rate(self, trace):
        if trace.plays.ndim == 1:
            raise NotApplicable("it needs the weights")
        return np.sqrt(summed_variances(trace.plays, trace.losses) * self.log_n) + self.log_n

    @staticmethod
    def witness():
        def constant(size):
            losses = np.vstack([repeated([0, 0.25], size), [size, 0]])
            plays = experts_weights(VarianceHedgeWithoutTheRange, losses)
            regret = np.sum(plays * losses) - losses.sum(axis=0).min()
            return regret / (np.sqrt(summed_variances(plays, losses)[-1] * np.log(2)) + np.log(2))

        return growth(constant, 16, 256)


class UnitStepOnAnyDomain(Steps):
    """Claims (1 + D) G √T for steps of 1 / (G √T), by a rescaling that would make D² into D."""

    def __init__(self, problem):
        super().__init__(problem)
        self.eta /= self.D

    def bound(self, trace):
        return np.full(len(trace.rounds), (1 + self.D) * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        points = linear_points(UnitStepOnAnyDomain, np.ones((1000, 1)), Box(1, -20, 20))
        return np.sum(points + 20) / (41 * np.sqrt(1000))


class UcbTakesGapsBelowOne(Means):
    """Claims 16 ln t / Δ + 5 an arm for any means with unit noise, where the 5 stands for 5 Δ."""

    in_expectation, may_draw, reward_range = True, False, None

    def predict(self):
        if self.n.min() == 0:
            return int(np.argmin(self.n))
        return int(np.argmax(self.s / self.n + 2 * np.sqrt(np.log(self.t) / self.n)))

    def bound(self, trace):
        gaps = positive_gaps(trace)
        if trace.noise is None or trace.noise > 1:
            raise NotApplicable("it needs 1-sub-Gaussian noise")
        return 16 * np.log(trace.rounds) * (1 / gaps).sum() + 5 * len(gaps)

    @staticmethod
    def witness():
        regret = fixed_arms_regret(UcbTakesGapsBelowOne, np.array([30.0, 0.0]), 100)
        return regret / (16 * np.log(100) / 30 + 5)


class VawAddsJitter(Forward):
    """Claims Y² ln det though each round adds 10⁻³ to the diagonal, which swamps small features."""

    def update(self, x, y):
        super().update(x, y)
        self.gram += 1e-3 * np.eye(len(x))

    def bound(self, trace):
        return trace.largest_target**2 * trace.log_determinant

    @staticmethod
    def witness():
        regret = regression_regret(VawAddsJitter, np.full((2000, 1), 0.05), np.ones(2000))
        return regret / np.log1p(2000 * 0.05**2)
