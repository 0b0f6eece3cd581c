import math

import numpy as np

from bench_core import BanditLearner, BanditTrace, Problem
from bench_plugins.learners.bandit.hypotheses import positive_gaps
from tests.search.false_claims.loops import arms_pulled, cautious_mean, cautious_quantile, repeated


class UpperConfidence(BanditLearner):
    """Pulls each arm once, and then the one with the largest mean + `radius()` / √pulls."""

    may_draw = False

    def __init__(self, problem: Problem) -> None:
        self.pulls, self.totals = [0] * problem.dimension, [0.0] * problem.dimension
        self.played = 0

    def radius(self) -> float:
        return math.sqrt(2 * math.log(self.played))

    def predict(self) -> int:
        if self.played < len(self.pulls):
            return self.played
        radius = self.radius()
        indices = [
            total / pulls + radius / math.sqrt(pulls)
            for total, pulls in zip(self.totals, self.pulls, strict=True)
        ]
        return indices.index(max(indices))

    def update(self, arm: int, reward: float) -> None:
        self.played += 1
        self.pulls[arm] += 1
        self.totals[arm] += float(reward)


class UcbPaysForTheClosestArm(UpperConfidence):
    """The logarithmic term is charged for the smallest gap alone, and not summed over the arms."""

    in_expectation = True

    def bound(self, trace: BanditTrace) -> np.ndarray:
        gaps = positive_gaps(trace)
        return 8 * np.log(trace.rounds) / gaps.min(initial=1) + (1 + math.pi**2 / 3) * gaps.sum()

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        games = 1.0 * (rng.random((10, 1500, 16)) < [0.75] + [0.25] * 15)
        regrets = [
            0.5 * np.count_nonzero(arms_pulled(UcbPaysForTheClosestArm, rewards, rng))
            for rewards in games
        ]
        return cautious_mean(regrets) / (16 * math.log(1500) + (1 + math.pi**2 / 3) * 7.5)


class UcbWithoutIndependence(UpperConfidence):
    """The gap-free bound of UCB1 is claimed for any rewards in [0, 1], i.i.d. or not."""

    in_expectation = True

    def bound(self, trace: BanditTrace) -> np.ndarray:
        arms, rounds = len(self.pulls), trace.rounds
        return np.sqrt(8 * arms * rounds * np.log(rounds)) + (1 + math.pi**2 / 3) * arms

    @staticmethod
    def witness() -> float:
        phases = [repeated([0, 0], 1000), repeated([1, 0], 150), repeated([0.4, 1], 1850)]
        rewards = np.vstack(phases)
        arms = arms_pulled(UcbWithoutIndependence, rewards, None)
        regret = rewards.sum(axis=0).max() - rewards[np.arange(3000), arms].sum()
        return regret / (math.sqrt(16 * 3000 * math.log(3000)) + 2 * (1 + math.pi**2 / 3))


class UcbVarianceForDeviation(UpperConfidence):
    """The width σ √(2 ln(1 / δ) / n) has the variance 1/4 for σ, and no union bound."""

    failure_probability = 0.05

    def radius(self) -> float:
        return 0.25 * math.sqrt(2 * math.log(1 / 0.05))

    def bound(self, trace: BanditTrace) -> float:
        gaps = positive_gaps(trace)
        return np.sum(gaps + 4 * self.radius() ** 2 / gaps)

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        games = 1.0 * (rng.random((250, 250, 2)) < [0.55, 0.45])
        regrets = [
            0.1 * arms_pulled(UcbVarianceForDeviation, rewards, rng).sum() for rewards in games
        ]
        return cautious_quantile(regrets, 0.05) / (0.1 + math.log(20) / 2 / 0.1)


class EliminationByOneWidth(BanditLearner):
    """An arm is dropped once it trails the leader by one width, as if the leader's were 0."""

    may_draw = False
    failure_probability = 0.1

    def __init__(self, problem: Problem) -> None:
        self.active, self.totals = list(range(problem.dimension)), [0.0] * problem.dimension
        self.turn, self.sweeps = 0, 0

    def predict(self) -> int:
        return self.active[self.turn]

    def update(self, arm: int, reward: float) -> None:
        if len(self.active) == 1:
            return
        self.totals[arm] += float(reward)
        self.turn += 1
        if self.turn == len(self.active):
            self.turn, self.sweeps = 0, self.sweeps + 1
            width = math.sqrt(math.log(1 / 0.1) / (2 * self.sweeps))
            least = max(self.totals[a] for a in self.active) - self.sweeps * width
            self.active = [a for a in self.active if self.totals[a] >= least]

    def bound(self, trace: BanditTrace) -> float:
        gaps = positive_gaps(trace)
        return np.sum(gaps + 2 * math.log(1 / 0.1) / gaps)

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        games = 1.0 * (rng.random((200, 1500, 2)) < [0.53, 0.47])
        regrets = [
            0.06 * arms_pulled(EliminationByOneWidth, rewards, rng).sum() for rewards in games
        ]
        return cautious_quantile(regrets, 0.1) / (0.06 + 2 * math.log(10) / 0.06)


class Exp3GainsWithoutMixing(BanditLearner):
    """It estimates gains and not losses, which needs the uniform exploration that it leaves out."""

    in_expectation = True

    def __init__(self, problem: Problem) -> None:
        arms = problem.dimension
        self.gains, self.chances = np.zeros(arms), np.full(arms, 1 / arms)
        self.log_arms = math.log(max(arms, 2))
        self.eta = math.sqrt(2 * self.log_arms / (arms * problem.horizon))

    def predict(self) -> np.ndarray:
        return self.chances

    def update(self, arm: int, reward: float) -> None:
        self.gains[arm] += reward / self.chances[arm]
        weights = np.exp(self.eta * (self.gains - self.gains.max()))
        self.chances = weights / weights.sum()

    def bound(self, trace: BanditTrace) -> np.ndarray:
        return self.log_arms / self.eta + self.eta * len(self.gains) / 2 * trace.rounds

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        rewards = np.vstack([repeated([1, 0], 420), repeated([0, 1], 580)])
        regrets = [
            580 - rewards[np.arange(1000), arms_pulled(Exp3GainsWithoutMixing, rewards, rng)].sum()
            for _ in range(10)
        ]
        return cautious_mean(regrets) / math.sqrt(2 * 2 * 1000 * math.log(2))
