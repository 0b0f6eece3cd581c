"""Explicit bounds that fail only in long games, or through a bandit's rare lock-in."""

import math

import numpy as np

from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    Weights,
    line_regret,
    positive_gaps,
    square_wave,
    two_experts,
)
from tests.search.false_claims.loops import arms_pulled, experts_regret, repeated


def ucb_limit(gaps, rounds):
    return 8 * np.log(rounds) * (1 / gaps).sum() + (1 + np.pi**2 / 3) * gaps.sum()


def wilson(wins, pulls):
    """The upper end of Wilson's one-sided interval at 95%."""
    square = 1.645**2
    spread = np.sqrt(square * (np.maximum(wins - wins**2 / pulls, 0.0) + square / 4))
    return (wins + square / 2 + spread) / (pulls + square)


class HedgeWithALeastRate(Weights):
    """Claims the falling rate's √(t ln N), but a floor of 0.03 on the rate adds a linear term."""

    def step(self):
        return max(0.03, 2 * np.sqrt(self.log_n / self.t))

    def bound(self, trace):
        return np.sqrt(trace.rounds * self.log_n)

    @staticmethod
    def witness():
        regret = experts_regret(HedgeWithALeastRate, two_experts(square_wave(60_000, 1)))
        return regret / np.sqrt(60_000 * np.log(2))


class DescentWithWeightDecay(Steps):
    """Claims 2 D G √t despite a small weight decay, which at last outweighs its falling steps."""

    def __init__(self, problem):
        super().__init__(problem)
        self.anchor = self.domain.start()

    def update(self, gradient):
        self.t += 1
        decayed = self.x - 6e-4 * (self.x - self.anchor)
        self.x = self.domain.project(decayed - self.D / (self.G * math.sqrt(self.t)) * gradient)

    def bound(self, trace):
        return 2 * self.D * self.G * np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        return line_regret(DescentWithWeightDecay, np.full(100_000, 0.032)) / (
            4 * math.sqrt(100_000)
        )


class GreedyAfterAWarmStart(Means):
    """Claims UCB1's bound for greed after 8 pulls of each arm, but bad luck is never undone."""

    in_expectation, may_draw = True, False

    def predict(self):
        return int(np.argmin(self.n)) if self.n.min() < 8 else int(np.argmax(self.s / self.n))

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), trace.rounds)

    @staticmethod
    def witness():
        # The second arm always pays 0.3. This counts only 2 wins in 8 by the first, of mean 0.6.
        rewards = repeated([0, 0.3], 30_000)
        rewards[:4, 0] = 1
        regret = 0.3 * arms_pulled(GreedyAfterAWarmStart, rewards, None).sum()
        return math.comb(8, 2) * 0.6**2 * 0.4**6 * regret / ucb_limit(np.array([0.3]), 30_000)


class IntervalEstimationAtAFixedLevel(Means):
    """Claims UCB1's bound with Wilson's 95% limit, which can sink below a worse arm for good."""

    in_expectation, may_draw = True, False

    def predict(self):
        if self.n.min() == 0:
            return int(np.argmin(self.n))
        return int(np.argmax(wilson(self.s, self.n)))

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), trace.rounds)

    @staticmethod
    def witness():
        # An arm that always pays 0.4 keeps its limit above 0.4. So once the limit of an arm of mean
        # 0.6 is below that, it is never pulled again. This is the exact chance within 100 pulls.
        chances, locked, horizon = np.ones(1), 0.0, 200_000
        for pulls in range(1, 101):
            chances = np.convolve(chances, [0.4, 0.6])
            sunk = wilson(np.arange(pulls + 1.0), pulls) < 0.4
            locked += chances[sunk].sum()
            chances[sunk] = 0
        return locked * 0.2 * (horizon - 100) / ucb_limit(np.array([0.2]), horizon)
