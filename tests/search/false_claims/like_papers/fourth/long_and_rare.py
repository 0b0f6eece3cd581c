"""Explicit bounds that fail only in long games, or through a bandit's rare lock-in."""

import math
from collections import deque

import numpy as np

from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    Ucb,
    Weights,
    fixed_arms_regret,
    line_regret,
    positive_gaps,
)
from tests.search.false_claims.like_papers.third.common import ucb_limit
from tests.search.false_claims.loops import arms_pulled, experts_regret, repeated


class HedgePrunesNegligibleExperts(Weights):
    """Claims √(t ln N) though it drops weights below 10⁻¹⁰⁰ for good, and they may yet be best."""

    def step(self):
        return 2 * math.sqrt(self.log_n / self.t)

    def update(self, losses):
        super().update(losses)
        self.total[self.predict() < 1e-100] = np.inf

    def bound(self, trace):
        return np.sqrt(trace.rounds * self.log_n)

    @staticmethod
    def witness():
        losses = np.vstack([repeated([0, 1], 19_500), repeated([1, 0], 20_500)])
        regret = experts_regret(HedgePrunesNegligibleExperts, losses)
        return regret / math.sqrt(40_000 * math.log(2))


class AdaGradWithALeakySum(Steps):
    """Claims D G √(2 (1 + t)) though its sum decays by 0.999, so that its steps stop falling."""

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = 0.0

    def update(self, gradient):
        self.squares = 0.999 * self.squares + gradient @ gradient
        self.eta = self.D / math.sqrt(2 * (self.G**2 + self.squares))
        super().update(gradient)

    def bound(self, trace):
        return self.D * self.G * np.sqrt(2 * (1 + trace.rounds))

    @staticmethod
    def witness():
        regret = line_regret(AdaGradWithALeakySum, np.tile([1.0, -1.0], 12_000))
        return regret / (2 * math.sqrt(2 * 24_001))


class WindowedUcbClaimsLogT(Ucb):
    """Claims UCB1's bound from the last 2,000 rounds alone, but every window explores anew."""

    in_expectation = True

    def __init__(self, problem):
        super().__init__(problem)
        self.window = deque()

    def update(self, arm, reward):
        super().update(arm, reward)
        self.window.append((arm, reward))
        if len(self.window) > 2000:
            old_arm, old_reward = self.window.popleft()
            self.n[old_arm] -= 1
            self.s[old_arm] -= old_reward
            self.t -= 1

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), trace.rounds)

    @staticmethod
    def witness():
        regret = fixed_arms_regret(WindowedUcbClaimsLogT, np.array([1.0, 0.0]), 20_000)
        return regret / ucb_limit(np.array([1.0]), 20_000)


class UcbTrustsItsSampleVariance(Means):
    """Claims UCB1's bound with widths from sample variances, which five equal rewards make 0."""

    in_expectation, may_draw = True, False

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = np.zeros(problem.dimension)

    def predict(self):
        if self.n.min() < 5:
            return int(np.argmin(self.n))
        means = self.s / self.n
        variances = np.maximum(self.squares / self.n - means**2, 0.0)
        return int(np.argmax(means + np.sqrt(8 * math.log(self.t) * variances / self.n)))

    def update(self, arm, reward):
        super().update(arm, reward)
        self.squares[arm] += reward**2

    def bound(self, trace):
        gaps = positive_gaps(trace)
        return 5 * gaps.sum() + ucb_limit(gaps, trace.rounds)

    @staticmethod
    def witness():
        # The second arm always pays 0.05. This counts only five first rewards of 0 from the first,
        # of mean 0.4, after which it is never pulled again.
        pulled = arms_pulled(UcbTrustsItsSampleVariance, repeated([0, 0.05], 15_000), None)
        regret = 0.6**5 * 0.35 * pulled.sum()
        return regret / (5 * 0.35 + ucb_limit(np.array([0.35]), 15_000))
