import math

import numpy as np

from bench_core import BanditTrace, Problem
from bench_plugins.learners.bandit.explore_then_commit import ExploreThenCommit
from bench_plugins.learners.bandit.hypotheses import positive_gaps
from bench_plugins.learners.bandit.ucb1 import UCB1
from tests.search.false_claims.loops import arms_pulled, cautious_mean, repeated
from tests.search.false_claims.tuning.fourth.bandit import LossExp3


def cautious_regret(cls, means, horizon: int, games: int, tosses: int = 1) -> float:
    """Plays arms whose reward is the share of heads in a few tosses of a coin with their mean."""
    rng, gaps = np.random.default_rng(0), max(means) - np.array(means)
    tables = rng.binomial(tosses, means, (games, horizon, len(means))) / tosses
    return cautious_mean([gaps[arms_pulled(cls, rewards, rng)].sum() for rewards in tables])


def ucb_bound(gap: float, horizon: int) -> float:
    return 8 * math.log(horizon) / gap + (1 + math.pi**2 / 3) * gap


class UcbSumsInIntegers(UCB1):
    """The totals are held in an array of integers, which drops every reward below 1."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.totals = np.zeros(problem.dimension, dtype=int)

    @staticmethod
    def witness() -> float:
        regret = cautious_regret(UcbSumsInIntegers, [0.1, 0.7], 1000, 8, tosses=20)
        return regret / ucb_bound(0.6, 1000)


class UcbRecencyWeightedMeans(UCB1):
    """Each mean moves by at least a quarter of its error, while its width shrinks as before."""

    compiled = False

    def update(self, arm: int, reward: float) -> None:
        before = self.means[arm]
        super().update(arm, reward)
        if self.pulls[arm] > 4:
            self.means[arm] = before + (reward - before) / 4

    @staticmethod
    def witness() -> float:
        regret = cautious_regret(UcbRecencyWeightedMeans, [0.3, 0.55], 8000, 10)
        return regret / ucb_bound(0.25, 8000)


class UcbClaimsTheLowerBound(UCB1):
    """UCB1 is called optimal, and claims the ln t / 2Δ that Pinsker's inequality gives KL-UCB."""

    def bound(self, trace: BanditTrace) -> np.ndarray:
        gaps = positive_gaps(trace)
        return np.sum(0.5 / gaps) * np.log(trace.rounds) + (1 + math.pi**2 / 3) * gaps.sum()

    @staticmethod
    def witness() -> float:
        regret = cautious_regret(UcbClaimsTheLowerBound, [0.4, 0.7], 2000, 20)
        return regret / (math.log(2000) / 0.6 + (1 + math.pi**2 / 3) * 0.3)


class CommitOverlooksTheLastArm(ExploreThenCommit):
    """The loop that finds the best mean stops one arm early."""

    compiled = False

    def update(self, arm: int, reward: float) -> None:
        super().update(arm, reward)
        if self.is_committed:
            self.best = max(range(len(self.totals) - 1), key=self.totals.__getitem__, default=0)

    @staticmethod
    def witness() -> float:
        regret = cautious_regret(CommitOverlooksTheLastArm, [0.2, 0.8], 250, 8)
        return regret / (0.6 * (25 + 200 * math.exp(-25 * 0.6**2)))


class Exp3TracksWithoutSharing(LossExp3):
    """Its bound is applied to each side of a switch, as if the weights began afresh there."""

    bounded_quantity = "shifting_regret"
    switches = 1

    def bound(self, trace: BanditTrace) -> np.ndarray:
        return super().bound(trace) + self.log_arms / self.eta

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        rewards = np.vstack([repeated([1, 0], 400), repeated([0, 1], 400)])
        regrets = [
            np.sum(arms_pulled(Exp3TracksWithoutSharing, rewards, rng) != rewards.argmax(axis=1))
            for _ in range(16)
        ]
        return cautious_mean(regrets) / (1.5 * math.sqrt(2 * 2 * 800 * math.log(2)))
