"""Explicit bounds that fail only in long games, or through a bandit's rare lock-in."""

import numpy as np

from bench_core import Problem
from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    line_regret,
    positive_gaps,
    softmin,
    square_wave,
)
from tests.search.false_claims.loops import cautious_mean

from .common import StrongSteps, curved_regret


def ucb_limit(gaps, rounds):
    return 8 * np.log(rounds) * (1 / gaps).sum() + (1 + np.pi**2 / 3) * gaps.sum()


class DescentOnAFineGrid(Steps):
    """Claims 2 D G √t with points rounded to a fixed grid, which at last swallows its steps."""

    def __init__(self, problem):
        super().__init__(problem)
        self.spacing = self.D / (2048 * np.sqrt(problem.dimension))

    def update(self, gradient):
        self.t += 1
        moved = self.x - self.D / (self.G * np.sqrt(self.t)) * gradient
        self.x = self.domain.project(self.spacing * np.rint(moved / self.spacing))

    def bound(self, trace):
        return 2 * self.D * self.G * np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        slopes = 0.99 * np.sqrt(np.arange(1, 40_001)) / 4096
        slopes[-1] = 1.0
        return line_regret(DescentOnAFineGrid, slopes) / (4 * np.sqrt(40_000))


class StrongDescentWithDoubling(StrongSteps):
    """Claims that doubling epochs only double G² (1 + ln t) / 2μ, but their logs sum to ln² t."""

    def __init__(self, problem):
        super().__init__(problem)
        self.length = 512

    def update(self, gradient):
        super().update(gradient)
        if self.t == self.length:
            self.t, self.length = 0, 2 * self.length

    def bound(self, trace):
        return self.G**2 / self.mu * (1 + np.log(trace.rounds))

    @staticmethod
    def witness():
        regret = curved_regret(StrongDescentWithDoubling, square_wave(32_000, 1), 0.25)
        return regret / (1.25**2 / 0.25 * (1 + np.log(32_000)))


class RaceToAFixedLead(Means):
    """Claims UCB1's bound though it drops any arm that trails by 4, at times the best one."""

    in_expectation, may_draw = True, False

    def __init__(self, problem):
        super().__init__(problem)
        self.alive = np.ones(problem.dimension, dtype=np.bool_)

    def predict(self):
        return int(np.argmin(np.where(self.alive, self.n, np.inf)))

    def update(self, arm, reward):
        super().update(arm, reward)
        if self.n[self.alive].min() == self.n[self.alive].max():
            self.alive &= self.s > self.s[self.alive].max() - 4

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), trace.rounds)

    @staticmethod
    def witness():
        # Once the better of two Bernoulli arms is dropped, each remaining round costs the gap.
        rng, means, horizon, regrets = np.random.default_rng(0), (0.58, 0.42), 150_000, []
        for _ in range(1500):
            learner = RaceToAFixedLead(Problem(2, horizon))
            while learner.alive.all():
                arm = learner.predict()
                learner.update(arm, float(rng.random() < means[arm]))
            regrets.append(0.16 * (learner.n[1] + learner.alive[1] * (horizon - learner.n.sum())))
        return cautious_mean(regrets) / ucb_limit(np.array([0.16]), horizon)


class BoltzmannCoolsWithTheRound(Means):
    """Claims UCB1's bound for a softmax of 2 √t times the means, which can starve the best arm."""

    in_expectation = True

    def predict(self):
        if self.n.min() == 0:
            return np.where(np.arange(len(self.n)) == np.argmin(self.n), 1.0, 0.0)
        return softmin(-2 * np.sqrt(self.t) * self.s / self.n)

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), trace.rounds)

    @staticmethod
    def witness():
        # The second arm always pays 0.4. This counts only the games in which the first, of mean
        # 0.7, never pays. In those its mean stays 0, however often it is pulled.
        horizon, starved, pulls = 30_000, 1.0, 0.0
        learner = BoltzmannCoolsWithTheRound(Problem(2, horizon))
        for t in range(horizon):
            first, second = learner.predict()
            starved *= 1 - 0.7 * first
            pulls += second
            learner.update(*((1, 0.4) if t else (0, 0.0)))
        return starved * 0.3 * pulls / ucb_limit(np.array([0.3]), horizon)
