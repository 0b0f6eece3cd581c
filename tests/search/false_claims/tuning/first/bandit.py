import math

import numpy as np

from bench_core import BanditTrace, Matrix, NotApplicable, expert_advice
from bench_core.maths import softmin
from bench_plugins.learners.bandit.exp3 import Exp3
from bench_plugins.learners.bandit.explore_then_commit import ExploreThenCommit
from bench_plugins.learners.bandit.ucb1 import UCB1
from bench_plugins.learners.contextual.exp4 import Exp4
from tests.search.false_claims.loops import arms_pulled, cautious_mean, cautious_quantile, repeated


class Exp3FullInformationBound(Exp3):
    """EXP3 claims an expected regret of 2 √(t ln K), without the factor K under the root."""

    compiled = False

    def bound(self, trace: BanditTrace) -> np.ndarray:
        return 2 * np.sqrt(trace.rounds * math.log(len(self.costs)))

    @staticmethod
    def witness() -> float:
        rng, rewards = np.random.default_rng(0), repeated(np.eye(16)[0], 400)
        regrets = [
            np.count_nonzero(arms_pulled(Exp3FullInformationBound, rewards, rng)) for _ in range(12)
        ]
        return cautious_mean(regrets) / (2 * math.sqrt(400 * math.log(16)))


class UcbAnyNoise(UCB1):
    """UCB1 keeps its bound for rewards in [0, 1], but allows i.i.d. rewards of any variance."""

    compiled = True
    reward_range = None

    def bound(self, trace: BanditTrace) -> np.ndarray:
        if trace.gaps is None:
            raise NotApplicable("the theorem needs i.i.d. arms whose means are known")
        gaps = trace.gaps[trace.gaps > 0]
        return np.sum(8 / gaps) * np.log(trace.rounds) + (1 + math.pi**2 / 3) * gaps.sum()

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        regrets = [
            arms_pulled(UcbAnyNoise, rng.normal([1, 0], 10, (600, 2)), rng).sum()
            for _ in range(100)
        ]
        return cautious_mean(regrets) / (8 * math.log(600) + 1 + math.pi**2 / 3)


class CommitWithHighProbability(ExploreThenCommit):
    """Explore-then-commit claims that its bound on the mean holds in 95% of single games."""

    compiled = False
    in_expectation = False
    failure_probability = 0.05

    @staticmethod
    def witness() -> float:
        rng, gap, pulls = np.random.default_rng(0), 0.125, 22
        games = 1.0 * (rng.random((300, 200, 2)) < [0.5, 0.5 + gap])
        regrets = [
            gap * np.sum(arms_pulled(CommitWithHighProbability, rewards, rng) == 0)
            for rewards in games
        ]
        claimed = gap * (pulls + (200 - 2 * pulls) * math.exp(-pulls * gap**2))
        return cautious_quantile(regrets, 0.05) / claimed


class Exp4NoImportanceWeights(Exp4):
    """The loss that it sees is not divided by the chance of the arm, so estimates are biased."""

    compiled = False

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        self.costs += (1 - reward) * expert_advice(contexts, self.advice)[arm]
        softmin(self.costs, self.eta, self.weights)

    @staticmethod
    def witness() -> float:
        rng, rewards = np.random.default_rng(0), repeated([0.5, 0], 500)
        regrets = [
            0.5 * arms_pulled(Exp4NoImportanceWeights, rewards, rng, contexts=np.eye(2)).sum()
            for _ in range(10)
        ]
        return cautious_mean(regrets) / math.sqrt(2 * 2 * 500 * math.log(2))
