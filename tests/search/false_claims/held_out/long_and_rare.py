"""Explicit bounds that fail only in long games, or through a bandit's rare lock-in."""

import math

import numpy as np

from bench_core import Problem
from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    Ucb,
    Weights,
    line_regret,
    positive_gaps,
)
from tests.search.false_claims.like_papers.third.common import ucb_limit
from tests.search.false_claims.loops import arms_pulled, cautious_mean, experts_regret, repeated


class HedgeRoundsItsLosses(Weights):
    """Claims √(t ln N) on losses rounded to two decimals, whose errors need not cancel."""

    def step(self):
        return 2 * math.sqrt(self.log_n / self.t)

    def update(self, losses):
        super().update(losses.round(2))

    def bound(self, trace):
        return np.sqrt(trace.rounds * self.log_n)

    @staticmethod
    def witness():
        losses = repeated([0.4951] + [0.5049] * 3, 36_000)
        return experts_regret(HedgeRoundsItsLosses, losses) / math.sqrt(36_000 * math.log(4))


class DescentWithSquareSummableSteps(Steps):
    """Claims 2 D G √t for steps of D / (G t^(5/8)), though D² / η at last outgrows √t."""

    def update(self, gradient):
        self.t += 1
        self.eta = self.D / (self.G * self.t**0.625)
        super().update(gradient)

    def bound(self, trace):
        return 2 * self.D * self.G * np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        # The learner waits at one edge, rocks there, and is then drawn across to the other.
        rocking = np.tile([1.0, -1.0], 40_000)
        slopes = np.concatenate([[1.0], np.zeros(500), rocking, -np.ones(1200)])
        return line_regret(DescentWithSquareSummableSteps, slopes) / (4 * math.sqrt(len(slopes)))


class UcbRetiresArmsAfterADrought(Ucb):
    """Claims UCB1's bound though 30 zeros in a row retire an arm, as at last they do the best."""

    in_expectation = True

    def __init__(self, problem):
        super().__init__(problem)
        self.zeros, self.active = np.zeros(problem.dimension), problem.dimension

    def update(self, arm, reward):
        super().update(arm, reward)
        self.zeros[arm] = 0 if reward else self.zeros[arm] + 1
        if self.zeros[arm] == 30 and self.active > 1:
            self.s[arm] = -np.inf
            self.active -= 1

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), trace.rounds)

    @staticmethod
    def witness():
        # The first arm pays 1 with a chance of 0.12, and the second always pays 0.01.
        rng, horizon, regrets = np.random.default_rng(0), 10_000, []
        for _ in range(6):
            rewards = np.column_stack([rng.random(horizon) < 0.12, np.full(horizon, 0.01)])
            regrets.append(0.11 * arms_pulled(UcbRetiresArmsAfterADrought, rewards, rng).sum())
        return cautious_mean(regrets) / ucb_limit(np.array([0.11]), horizon)


class GreedyFromOptimisticValues(Means):
    """Claims UCB1's bound for greed from three imagined wins an arm, which bad luck can undo."""

    in_expectation, may_draw = True, False

    def predict(self):
        return int(((self.s + 3) / (self.n + 3)).argmax())

    def bound(self, trace):
        gaps = positive_gaps(trace)
        return 3 * len(self.n) + ucb_limit(gaps, trace.rounds)

    @staticmethod
    def witness():
        # The first arm has a mean of 0.7. The second always pays 0.5, so its value stays above 0.5.
        # This counts only the games in which the first arm's value falls to 0.5 within 40 rounds.
        lost, horizon = [], 100_000
        for lucks in np.random.default_rng(0).random((2000, 40)).tolist():
            learner = GreedyFromOptimisticValues(Problem(2, horizon))
            for luck in lucks:
                arm = learner.predict()
                learner.update(arm, 0.5 if arm else float(luck < 0.7))
            lost.append(float(2 * (learner.s[0] + 3) <= learner.n[0] + 3))
        regret = cautious_mean(lost) * 0.2 * (horizon - 40)
        return regret / (6 + ucb_limit(np.array([0.2]), horizon))
