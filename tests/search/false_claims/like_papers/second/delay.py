"""Claims that hold when feedback comes at once, and fail under a delay."""

import numpy as np

from bench_core import claim
from tests.search.false_claims.like_papers.first.common import (
    Steps,
    Weights,
    growth,
    square_wave,
    two_experts,
)
from tests.search.false_claims.loops import experts_regret

from .common import StrongSteps, curved_regret


class HedgeSkipsWhileWaiting(Weights):
    """Claims d + √((d + 1) (T + d) ln N / 2) from one round in d + 1, which may be untypical."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay = problem.delay
        self.eta = np.sqrt(8 * self.log_n * (1 + self.delay) / (self.horizon + self.delay))

    def update(self, losses):
        if (self.t - 1) % (1 + self.delay) == 0:
            self.total += losses
        self.t += 1

    def bound(self, trace):
        root = np.sqrt((1 + self.delay) * (self.horizon + self.delay) * self.log_n / 2)
        return np.full(len(trace.rounds), self.delay + root)

    @staticmethod
    def witness():
        losses = two_experts(np.tile([1.0, -1.0, -1.0], 200))
        return experts_regret(HedgeSkipsWhileWaiting, losses, 2) / (2 + np.sqrt(903 * np.log(2)))


class OptimismWithAStaleHint(Steps):
    """Claims O(D (d G + √((1 + d) (G² + V)))) in the variation V, but each change costs d."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay, self.variation = problem.delay, 0.0
        self.centre, self.hint = self.domain.start(), np.zeros(problem.dimension)

    def step(self):
        return self.D / np.sqrt((1 + self.delay) * (self.G**2 + self.variation))

    def update(self, gradient):
        self.centre = self.domain.project(self.centre - self.step() * gradient)
        self.variation += ((gradient - self.hint) ** 2).sum()
        self.hint[:] = gradient
        self.x = self.domain.project(self.centre - self.step() * self.hint)

    @claim(up_to_constant=True)
    def rate(self, trace):
        changes = np.diff(trace.gradients, axis=0, prepend=0)
        variation = self.G**2 + np.cumsum((changes**2).sum(axis=1))
        return self.D * (self.delay * self.G + np.sqrt((1 + self.delay) * variation))

    @staticmethod
    def witness():
        def constant(delay):
            slopes = square_wave(4 * delay**2, 2 * delay)
            variation = 1 + np.sum(np.diff(slopes, prepend=0) ** 2)
            regret = curved_regret(OptimismWithAStaleHint, slopes, 0.0, delay)
            return regret / (delay + np.sqrt((1 + delay) * variation))

        return growth(constant, 4, 32)


class StrongDescentClaimsRootDelay(StrongSteps):
    """Claims O(G² (d + √(1 + d) ln t) / μ), as if delay cost √d here too, but it costs d ln t."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay = problem.delay

    @claim(up_to_constant=True)
    def rate(self, trace):
        logarithm = 1 + np.log(trace.rounds)
        return self.G**2 / self.mu * (self.delay + np.sqrt(1 + self.delay) * logarithm)

    @staticmethod
    def witness():
        def constant(delay):
            slopes = square_wave(256 * delay, 4 * delay)
            regret = curved_regret(StrongDescentClaimsRootDelay, slopes, 1.0, delay)
            return regret / (delay + np.sqrt(1 + delay) * (1 + np.log(len(slopes))))

        return growth(constant, 2, 128)
