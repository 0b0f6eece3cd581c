import math
from typing import Annotated

import numpy as np

from bench_core import (
    Candidates,
    ContextualLearner,
    ContextualProblem,
    Fraction,
    Matrix,
    NonNegative,
)
from bench_core.maths import LeastSquares, dot, tied


class LinearThompson(ContextualLearner):
    """Pulls the arm that is best under weights drawn around those of ridge regression.

    Rule: draw from N(θ, v² V⁻¹), where V = I + Σ x xᵀ and θ = V⁻¹ Σ reward x. Unless `scale`
    fixes it, v = σ √(9 d ln(t / δ)), where σ is the sequence's `noise`, or else ½. That explores
    far more than the Bayesian choice, `scale` = σ.

    Theorem: none, since the published bound hides its constants.

    Source: Agrawal and Goyal (2013), "Thompson Sampling for Contextual Bandits with Linear
    Payoffs".

    >>> from bench_core import play
    >>> round(play("linear-thompson", "linear-arms", 100, compiled=False).regret, 1)
    25.4
    """

    compiled = True
    reward_range = None

    def __init__(
        self,
        problem: ContextualProblem,
        delta: Fraction = 0.05,
        scale: Annotated[NonNegative, Candidates(0.03, 0.1, 0.3, 1.0)] | None = None,
    ) -> None:
        problem.require_room_for_matrix()
        self.fit, self.weights = LeastSquares(problem.dimension, 1.0), np.zeros(problem.dimension)
        noise = 0.5 if problem.noise is None else problem.noise
        self.scale = 3 * noise * math.sqrt(problem.dimension) if scale is None else scale
        self.is_fixed, self.delta, self.round, self.rng = scale is not None, delta, 1, problem.rng

    def predict(self, contexts: Matrix) -> int:
        growth = 1.0 if self.is_fixed else math.sqrt(math.log(self.round / self.delta))
        self.draw_weights(self.scale * growth)
        best, highest = 0, 0.0
        for arm in range(len(contexts)):
            mean = dot(contexts[arm], self.weights)
            if arm == 0 or (mean > highest and not tied(mean, highest)):
                best, highest = arm, mean
        return best

    def draw_weights(self, spread: float) -> None:
        """With V = RᵀR, solve R w = R θ + spread z for a standard normal z."""
        factor, size = self.fit.factor, len(self.weights)
        for i in range(size - 1, -1, -1):
            rest = factor[i, size] + spread * self.rng.standard_normal()
            for j in range(i + 1, self.fit.ends[i]):
                rest -= factor[i, j] * self.weights[j]
            self.weights[i] = rest / factor[i, i]

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        self.round += 1
        self.fit.add(contexts[arm], reward)
