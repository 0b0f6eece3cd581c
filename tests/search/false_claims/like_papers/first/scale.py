"""Claims that are wrong in the scale of the losses or gradients."""

import numpy as np

from bench_core import ConvexLearner, claim
from tests.search.false_claims.like_papers.first.common import (
    Weights,
    growth,
    line_regret,
    softmin,
    square_wave,
    two_experts,
)
from tests.search.false_claims.loops import experts_regret


def leader_trap(horizon) -> np.ndarray:
    signs = square_wave(horizon, 1)
    signs[0] = 0.5
    return two_experts(signs)


class UnitRateOnAnyRange(Weights):
    """Claims O(S √(t ln N)) for losses of range S, by a rescaling that its rate does not follow."""

    loss_range = None

    def step(self):
        return np.sqrt(self.log_n / self.t)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return trace.largest_range * np.sqrt(trace.rounds * self.log_n)

    @staticmethod
    def witness():
        return growth(
            lambda s: experts_regret(UnitRateOnAnyRange, s * leader_trap(2000)) / s, 1, 64
        )


class HedgeScaledByItsFirstRound(Weights):
    """Claims S (1 + √(T ln N / 2)) for the largest range S, but tunes to the first that it sees."""

    loss_range = None

    def __init__(self, problem):
        super().__init__(problem)
        self.eta, self.unit = np.sqrt(8 * self.log_n / problem.horizon), 0.0

    def update(self, losses):
        if self.unit == 0:
            self.unit = losses.max() - losses.min()
        if self.unit > 0:
            self.total += (losses - losses.min()) / self.unit

    def bound(self, trace):
        limit = 1 + np.sqrt(self.horizon * self.log_n / 2)
        return trace.largest_range * np.full(len(trace.rounds), limit)

    @staticmethod
    def witness():
        losses = 10 * leader_trap(1000)
        losses[0] = 1, 0
        regret = experts_regret(HedgeScaledByItsFirstRound, losses)
        return regret / (10 + 10 * np.sqrt(500 * np.log(2)))


class AdaHedgeScalesOneTerm(Weights):
    """Claims 2 √(L* ln N) + S (16/3 ln N + 2), where the range S belongs under the root as well."""

    loss_range = None

    def __init__(self, problem):
        super().__init__(problem)
        self.gap = 0.0

    def predict(self):
        return softmin(self.log_n * self.total / self.gap if self.gap > 0 else 0 * self.total)

    def potential(self):
        least = self.total.min()
        if self.gap == 0:
            return least
        heat = self.gap / self.log_n
        return least - heat * np.log(np.exp((least - self.total) / heat).mean())

    def update(self, losses):
        excess = losses - losses.min()
        paid, before = (self.predict() * excess).sum(), self.potential()
        self.total += excess
        self.gap += max(0.0, paid - (self.potential() - before))

    def bound(self, trace):
        best = np.maximum(trace.comparator_loss - trace.lowest_loss, 0)
        return 2 * np.sqrt(best * self.log_n) + trace.largest_range * (16 / 3 * self.log_n + 2)

    @staticmethod
    def witness():
        losses = 100 * leader_trap(2000)
        claimed = 2 * np.sqrt(losses.sum(axis=0).min() * np.log(2)) + 100 * (16 / 3 * np.log(2) + 2)
        return experts_regret(AdaHedgeScalesOneTerm, losses) / claimed


class NormedSteps(ConvexLearner):
    """Descent with steps of D / √(2 (floor + Σ ‖g‖^power)), for gradients of any size."""

    def __init__(self, problem, floor, power):
        self.domain, self.D = problem.require_domain(), problem.require_diameter()
        self.x, self.sizes, self.power = self.domain.start(), floor, power

    def predict(self):
        return self.x

    def update(self, gradient):
        self.sizes += (gradient**2).sum() ** (self.power / 2)
        self.x = self.domain.project(self.x - self.D / np.sqrt(2 * self.sizes) * gradient)


class AdaGradForgetsItsEpsilon(NormedSteps):
    """Claims D √(2 Σ ‖g‖²), but the 10⁻⁸ under its step's root stalls it on tiny gradients."""

    def __init__(self, problem):
        super().__init__(problem, 1e-8, 2.0)

    def bound(self, trace):
        return self.D * np.sqrt(2 * trace.squared_gradients)

    @staticmethod
    def witness():
        return line_regret(AdaGradForgetsItsEpsilon, np.full(400, 1e-7)) / (2e-7 * np.sqrt(800))


class StepsFromUnsquaredNorms(NormedSteps):
    """Claims O(D √(1 + Σ ‖g‖)), by taking ‖g‖² ≤ ‖g‖, which fails for large gradients."""

    def __init__(self, problem):
        super().__init__(problem, 1.0, 1.0)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.D * np.sqrt(1 + np.cumsum(np.linalg.norm(trace.gradients, axis=1)))

    @staticmethod
    def witness():
        def constant(size):
            regret = line_regret(StepsFromUnsquaredNorms, size * square_wave(1000, 1), size)
            return regret / np.sqrt(1 + 1000 * size)

        return growth(constant, 1.0, 16.0)
