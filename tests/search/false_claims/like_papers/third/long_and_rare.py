"""Explicit bounds that fail only in long games, or through a bandit's rare lock-in."""

import math

import numpy as np

from bench_core import BanditLearner, Problem
from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    Weights,
    line_regret,
    positive_gaps,
)
from tests.search.false_claims.loops import arms_pulled, cautious_mean, experts_regret, repeated

from .common import ucb_limit


class HedgeCapsItsDeficits(Weights):
    """Claims √(t ln N) with deficits capped at 200, a lead that its falling rate blurs."""

    def step(self):
        return 2 * math.sqrt(self.log_n / self.t)

    def update(self, losses):
        super().update(losses)
        self.total = np.minimum(self.total - self.total.min(), 200.0)

    def bound(self, trace):
        return np.sqrt(trace.rounds * self.log_n)

    @staticmethod
    def witness():
        regret = experts_regret(HedgeCapsItsDeficits, repeated([0, 1], 15_000))
        return regret / math.sqrt(15_000 * math.log(2))


class DescentKeepsASafetyMargin(Steps):
    """Claims 2 D G √t though it plays in a domain shrunk by a fixed 3%, at a linear cost."""

    def __init__(self, problem):
        super().__init__(problem)
        self.anchor = self.domain.start()

    def predict(self):
        return self.anchor + 0.97 * (self.x - self.anchor)

    def update(self, gradient):
        self.t += 1
        self.x = self.domain.project(self.x - self.D / (self.G * math.sqrt(self.t)) * gradient)

    def bound(self, trace):
        return 2 * self.D * self.G * np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        return line_regret(DescentKeepsASafetyMargin, np.ones(30_000)) / (4 * math.sqrt(30_000))


class UcbUnionsOverItsOwnPulls(Means):
    """Claims UCB1's bound with ln(1 + n) for ln t, so a neglected arm's width never grows back."""

    in_expectation, may_draw = True, False

    def predict(self):
        if self.n.min() == 0:
            return int(np.argmin(self.n))
        return int(np.argmax(self.s / self.n + np.sqrt(np.log1p(self.n) / (2 * self.n))))

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), trace.rounds)

    @staticmethod
    def witness():
        # The second arm always pays 0.6. This counts only a first reward of 0 from the first, of
        # mean 0.85.
        regret = (
            0.25 * arms_pulled(UcbUnionsOverItsOwnPulls, repeated([0, 0.6], 20_000), None).sum()
        )
        return 0.15 * regret / ucb_limit(np.array([0.25]), 20_000)


class RewardInactionWithAFixedStep(BanditLearner):
    """Claims UCB1's bound for the reward-inaction automaton, which a worse arm can absorb."""

    in_expectation = True

    def __init__(self, problem):
        self.chances = np.full(problem.dimension, 1 / problem.dimension)

    def predict(self):
        return self.chances

    def update(self, arm, reward):
        step = 0.15 * min(max(reward, 0.0), 1.0)
        self.chances *= 1 - step
        self.chances[arm] += step

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), 1 + trace.rounds)

    @staticmethod
    def witness():
        # The arms always pay 1 and 0.8. While the first is not pulled, its chance p shrinks by 12%
        # a round, so it is never pulled again with a chance of at least 1 - p / 0.12.
        locked, horizon = [], 50_000
        for draws in np.random.default_rng(0).random((600, 120)).tolist():
            learner = RewardInactionWithAFixedStep(Problem(2, horizon))
            for draw in draws:
                arm = int(draw >= learner.predict()[0])
                learner.update(arm, 1 - 0.2 * arm)
            locked.append(max(0.0, 1 - learner.predict()[0] / 0.12))
        regret = cautious_mean(locked) * 0.2 * (horizon - 120)
        return regret / ucb_limit(np.array([0.2]), 1 + horizon)
