import math

import numpy as np

from bench_core import Matrix
from bench_plugins.learners.contextual.exp4 import Exp4
from tests.search.false_claims.loops import arms_pulled, cautious_mean, cautious_quantile, repeated
from tests.search.false_claims.tuning.fourth.contextual import OptimisticRidge


class LinUcbWidthWithoutTheRoot(OptimisticRidge):
    """The bonus has the variance xᵀ A⁻¹ x for its root, so short contexts are never explored."""

    def predict(self, contexts: Matrix) -> int:
        bonus = self.radius(self.round) * contexts
        return int(np.argmax((contexts @ self.inverse * (self.moment + bonus)).sum(axis=1)))

    @staticmethod
    def witness() -> float:
        rng, known = np.random.default_rng(0), {"weight_norm": 1, "context_norm": 1, "noise": 0.002}
        contexts = np.diag([1, 0.5])
        means = contexts @ [0.26, 0.96]
        regrets = [
            0.22 * np.sum(arms_pulled(LinUcbWidthWithoutTheRoot, r, rng, contexts, **known) == 0)
            for r in rng.normal(means, 0.002, (4, 4000, 2))
        ]
        volume = 2 * math.log1p(4000 / 2)
        radius = 0.002 * math.sqrt(volume + 2 * math.log(20)) + 1
        return cautious_quantile(regrets, 0.05) / (2 * radius * math.sqrt(2 * 4000 * volume))


class Exp4SharpensItsMixture(Exp4):
    """The arms' chances are squared to exploit more, and unbiased estimates are thought enough."""

    compiled = False

    def predict(self, contexts: Matrix) -> np.ndarray:
        squares = super().predict(contexts) ** 2
        self.drawn_from = squares / squares.sum()
        return self.drawn_from

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        super().update(contexts, arm, 1 - (1 - reward) * self.chances[arm] / self.drawn_from[arm])

    @staticmethod
    def witness() -> float:
        rng, rewards = np.random.default_rng(0), repeated([0, 1], 1000)
        contexts = np.array([[0.7, 0.9], [0.3, 0.1]])
        regrets = [
            0.3 * 1000 - arms_pulled(Exp4SharpensItsMixture, rewards, rng, contexts).sum()
            for _ in range(6)
        ]
        return cautious_mean(regrets) / math.sqrt(2 * 2 * 1000 * math.log(2))
