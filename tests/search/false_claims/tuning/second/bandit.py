import math

import numpy as np

from bench_core import BanditTrace, Matrix
from bench_plugins.learners.bandit.epsilon_greedy import EpsilonGreedy
from bench_plugins.learners.bandit.hypotheses import positive_gaps
from bench_plugins.learners.bandit.tsallis_inf import TsallisINF
from bench_plugins.learners.contextual.linucb import LinUCB
from tests.search.false_claims.loops import arms_pulled, cautious_mean, cautious_quantile, repeated


class EpsilonGreedyPaysOnlyToExplore(EpsilonGreedy):
    """The bound counts the first pulls and the exploring ones, but no round with a wrong leader."""

    compiled = False

    def bound(self, trace: BanditTrace) -> np.ndarray:
        return positive_gaps(trace).sum() * (1 + self.epsilon * trace.rounds / len(self.means))

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        games = 1.0 * (rng.random((150, 60, 2)) < [0.4, 0.6])
        regrets = [
            0.2 * np.sum(arms_pulled(EpsilonGreedyPaysOnlyToExplore, rewards, rng) == 0)
            for rewards in games
        ]
        return cautious_mean(regrets) / (0.2 * (1 + 0.1 * 60 / 2))


class TsallisWithoutItsConstant(TsallisINF):
    """Tsallis-INF claims √(K t) + 1, which reads its order of growth as the bound itself."""

    compiled = True

    def bound(self, trace: BanditTrace) -> np.ndarray:
        return np.sqrt(len(self.costs) * trace.rounds) + 1

    @staticmethod
    def witness() -> float:
        rng = np.random.default_rng(0)
        rewards = np.vstack([repeated(np.zeros(16), 1000), repeated(np.eye(16)[0], 600)])
        regrets = [
            np.count_nonzero(arms_pulled(TsallisWithoutItsConstant, rewards, rng)[1000:])
            for _ in range(40)
        ]
        return cautious_mean(regrets) / (math.sqrt(16 * 1600) + 1)


class LinUcbRadiusWithoutBias(LinUCB):
    """The radius that it plays covers the noise, but not the bias S √λ of ridge regression."""

    compiled = False

    def predict(self, contexts: Matrix) -> int:
        beta = self.noise * math.sqrt(self.log_determinant + self.confidence)
        fits = [self.fit.fit_and_leverage(context) for context in contexts]
        return int(np.argmax([mean + beta * math.sqrt(leverage) for mean, leverage in fits]))

    @staticmethod
    def witness() -> float:
        rng, known = np.random.default_rng(0), {"weight_norm": 1.0, "context_norm": 1.0}
        regrets = []
        for rewards in rng.normal([0.2, 0.95], 0.01, (12, 500, 2)):
            arms = arms_pulled(
                LinUcbRadiusWithoutBias, rewards, rng, np.eye(2), noise=0.01, **known
            )
            regrets.append(0.75 * np.sum(arms == 0))
        volume = 2 * math.log1p(500 / 2)
        beta = 0.01 * math.sqrt(volume - 2 * math.log(0.05)) + 1
        return cautious_quantile(regrets, 0.05) / (2 * beta * math.sqrt(2 * 500 * volume))
