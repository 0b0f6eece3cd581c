import math

import numpy as np

from bench_core import BanditLearner, BanditTrace, Problem
from bench_plugins.learners.bandit.hypotheses import positive_gaps
from tests.search.false_claims.loops import arms_pulled, cautious_mean, cautious_quantile, repeated


class KeepsMeans(BanditLearner):
    """Keeps each arm's number of pulls and mean reward."""

    may_draw = False

    def __init__(self, problem: Problem) -> None:
        self.arms, self.horizon, self.played = problem.dimension, problem.horizon, 0
        self.pulls, self.means = [0] * self.arms, [0.0] * self.arms

    def update(self, arm: int, reward: float) -> None:
        self.played += 1
        self.pulls[arm] += 1
        self.means[arm] += (float(reward) - self.means[arm]) / self.pulls[arm]


class UcbDividesByTheRound(KeepsMeans):
    """The width has the round for the arm's pulls, so it is the same for all and never explores."""

    in_expectation = True

    def predict(self) -> int:
        if self.played < self.arms:
            return self.played
        width = math.sqrt(2 * math.log(self.played) / self.played)
        indices = [mean + width for mean in self.means]
        return indices.index(max(indices))

    def bound(self, trace: BanditTrace) -> np.ndarray:
        gaps = positive_gaps(trace)
        return 8 * np.log(trace.rounds) * np.sum(1 / gaps) + (1 + math.pi**2 / 3) * gaps.sum()

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        games = 1.0 * (rng.random((90, 1800, 2)) < [0.05, 0.55])
        regrets = [
            0.5 * np.sum(arms_pulled(UcbDividesByTheRound, rewards, rng) == 0) for rewards in games
        ]
        return cautious_mean(regrets) / (16 * math.log(1800) + (1 + math.pi**2 / 3) * 0.5)


class BernsteinWithoutTheRangeTerm(KeepsMeans):
    """The width √(2 V L / n) lacks its 3 L / n, so three equal rewards make an arm look known."""

    failure_probability = 0.05

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.level = math.log(self.arms * self.horizon / 0.05)

    def predict(self) -> int:
        if self.played < 3 * self.arms:
            return self.played % self.arms
        indices = [
            mean + math.sqrt(2 * max(mean * (1 - mean), 0) * self.level / pulls)
            for mean, pulls in zip(self.means, self.pulls, strict=True)
        ]
        return indices.index(max(indices))

    def bound(self, trace: BanditTrace) -> float:
        gaps = positive_gaps(trace)
        return np.sum(3 * gaps + 4 * self.level / gaps)

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        games = 1.0 * (rng.random((160, 600, 2)) < [0.05, 0.4])
        regrets = [
            0.35 * np.sum(arms_pulled(BernsteinWithoutTheRangeTerm, rewards, rng) == 0)
            for rewards in games
        ]
        return cautious_quantile(regrets, 0.05) / (3 * 0.35 + 4 * math.log(1200 / 0.05) / 0.35)


class CommitChargesOneArm(KeepsMeans):
    """Each arm is tried T^(2/3) times, and the bound pays for those pulls once, not for each."""

    in_expectation = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.tries, self.chosen = math.ceil(self.horizon ** (2 / 3)), None

    def predict(self) -> int:
        if self.played < self.tries * self.arms:
            return self.played % self.arms
        if self.chosen is None:
            self.chosen = self.means.index(max(self.means))
        return self.chosen

    def bound(self, trace: BanditTrace) -> float:
        positive_gaps(trace)
        return self.tries * (1 + math.sqrt(2 * math.log(self.arms * self.horizon)))

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        games = 1.0 * (rng.random((10, 1000, 10)) < [0.9] + [0.1] * 9)
        regrets = [
            0.8 * np.count_nonzero(arms_pulled(CommitChargesOneArm, rewards, rng))
            for rewards in games
        ]
        return cautious_mean(regrets) / (100 * (1 + math.sqrt(2 * math.log(10 * 1000))))


class LossExp3(BanditLearner):
    """EXP3 on losses with its true bound, which the claims below alter."""

    in_expectation = True
    mixing, least_divisor = 0.0, 0.0

    def __init__(self, problem: Problem) -> None:
        arms = problem.dimension
        self.costs, self.chances = np.zeros(arms), np.full(arms, 1 / arms)
        self.log_arms = math.log(max(arms, 2))
        self.eta = math.sqrt(2 * self.log_arms / (arms * problem.horizon))

    def predict(self) -> np.ndarray:
        return self.chances

    def update(self, arm: int, reward: float) -> None:
        self.costs[arm] += (1 - reward) / max(self.chances[arm], self.least_divisor)
        weights = np.exp(-self.eta * (self.costs - self.costs.min()))
        self.chances = (1 - self.mixing) * weights / weights.sum() + self.mixing / len(weights)

    def bound(self, trace: BanditTrace) -> np.ndarray:
        return self.log_arms / self.eta + self.eta * len(self.costs) / 2 * trace.rounds


class Exp3ExploresForFree(LossExp3):
    """A fixed 5% of the pulls are uniform, and the bound has no term for them."""

    mixing = 0.05

    @staticmethod
    def witness() -> float:
        rng, rewards = np.random.default_rng(0), repeated([1, 0], 4000)
        regrets = [arms_pulled(Exp3ExploresForFree, rewards, rng).sum() for _ in range(5)]
        return cautious_mean(regrets) / math.sqrt(2 * 2 * 4000 * math.log(2))


class Exp3CapsItsImportanceWeights(LossExp3):
    """No importance weight exceeds 10, so rare arms look better than they are."""

    least_divisor = 0.1

    @staticmethod
    def witness() -> float:
        rng, rewards = np.random.default_rng(0), repeated([0.5] + [0] * 7, 3000)
        regrets = [
            0.5 * np.count_nonzero(arms_pulled(Exp3CapsItsImportanceWeights, rewards, rng))
            for _ in range(4)
        ]
        return cautious_mean(regrets) / math.sqrt(2 * 8 * 3000 * math.log(8))
