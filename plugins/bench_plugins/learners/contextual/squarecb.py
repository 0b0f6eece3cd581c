import math
from typing import Annotated

import numpy as np

from bench_core import (
    Candidates,
    ContextualLearner,
    ContextualProblem,
    Matrix,
    NonNegative,
    Positive,
)
from bench_core.maths import LeastSquares, dot, tied


class SquareCB(ContextualLearner):
    """Turns a regression's predictions into chances, each inverse to an arm's predicted gap.

    Rule: ridge regression with λ = `penalty` predicts each arm's reward r, and b is the first arm
    with the largest. Each other arm has p = 1 / (K + γ (r_b - r)), and b takes the rest. By
    default γ = √(K T).

    Theorem: none. The published bound needs a limit on the regression's own regret.

    Source: Foster and Rakhlin (2020), "Beyond UCB: Optimal and Efficient Contextual Bandits with
    Regression Oracles".

    >>> from bench_core import play
    >>> round(play("squarecb", "linear-arms", 100, compiled=False).regret, 1)
    17.3
    """

    compiled = True
    reward_range = None

    def __init__(
        self,
        problem: ContextualProblem,
        gamma: Annotated[NonNegative, Candidates(30.0, 100.0, 300.0, 1000.0)] | None = None,
        penalty: Positive = 1.0,
    ) -> None:
        problem.require_room_for_matrix()
        self.gamma = math.sqrt(problem.arms * problem.horizon) if gamma is None else gamma
        self.fit = LeastSquares(problem.dimension, penalty)
        self.weights = np.zeros(problem.dimension)
        self.means, self.chances = np.zeros(problem.arms), np.zeros(problem.arms)

    def predict(self, contexts: Matrix) -> np.ndarray:
        arms, best, rest = len(self.means), 0, 1.0
        for arm in range(arms):
            self.means[arm] = dot(contexts[arm], self.weights)
            if self.means[arm] > self.means[best] and not tied(self.means[arm], self.means[best]):
                best = arm
        for arm in range(arms):
            if arm != best:
                gap = max(self.means[best] - self.means[arm], 0.0)
                self.chances[arm] = 1 / (arms + self.gamma * gap)
                rest -= self.chances[arm]
        self.chances[best] = rest
        return self.chances

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        self.fit.add(contexts[arm], reward)
        self.fit.weights(self.weights)
