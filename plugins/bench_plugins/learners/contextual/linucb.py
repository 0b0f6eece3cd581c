import math
from typing import Annotated

import numpy as np

from bench_core import (
    BanditTrace,
    Candidates,
    ContextualLearner,
    ContextualProblem,
    Fraction,
    Matrix,
    NonNegative,
    NotApplicable,
    Positive,
)
from bench_core.maths import LeastSquares, tied


class LinUCB(ContextualLearner):
    """Pulls the arm that is best under the most hopeful weights that ridge regression allows.

    Rule: maximise x · θ + β √(xᵀ V⁻¹ x), where V = λ I + Σ x xᵀ and θ = V⁻¹ Σ reward x. Unless
    `beta` fixes it, β = σ √(Λ + 2 ln(1 / δ)) + S √λ with Λ = ln det(V / λ). σ, S and X are the
    sequence's `noise`, `weight_norm` and `context_norm`, or else ½, 1 and 1. By default
    λ = `penalty` is X².

    Theorem: with probability 1 - δ, at all rounds at once, regret ≤ 2 β √(2 t Λ), with
    d ln(1 + t X² / λ d) for Λ, in β too. A fixed `beta` has no bound.

    Hypotheses: mean rewards that are linear in the contexts, known σ, S and X, and λ ≥ X².

    Source: Abbasi-Yadkori, Pál and Szepesvári (2011), "Improved Algorithms for Linear Stochastic
    Bandits". The bound is derived here from their confidence set, Theorem 2.

    >>> from bench_core import play
    >>> round(play("linucb", "linear-arms", 100, compiled=False).regret, 1)
    8.0
    """

    compiled = True
    may_draw = False
    reward_range = None
    all_rounds_at_once = True
    blockwise_bound = True

    def __init__(
        self,
        problem: ContextualProblem,
        penalty: Positive | None = None,
        delta: Fraction = 0.05,
        beta: Annotated[NonNegative, Candidates(0.1, 0.3, 1.0, 3.0)] | None = None,
    ) -> None:
        problem.require_room_for_matrix()
        self.knows_limits = None not in (problem.noise, problem.weight_norm, problem.context_norm)
        self.squared_norm = float(problem.context_norm or 1.0) ** 2
        self.dimension, self.penalty = problem.dimension, penalty or self.squared_norm
        self.fit, self.log_determinant = LeastSquares(self.dimension, self.penalty), 0.0
        self.failure_probability, self.confidence = delta, -2 * math.log(delta)
        self.noise = 0.5 if problem.noise is None else float(problem.noise)
        self.bias = (problem.weight_norm or 1.0) * math.sqrt(self.penalty)
        self.is_fixed = beta is not None
        if beta is not None:
            self.noise, self.bias = 0.0, beta

    def predict(self, contexts: Matrix) -> int:
        beta = self.noise * math.sqrt(self.log_determinant + self.confidence) + self.bias
        best, highest = 0, 0.0
        for arm in range(len(contexts)):
            mean, leverage = self.fit.fit_and_leverage(contexts[arm])
            index = mean + beta * math.sqrt(leverage)
            if arm == 0 or (index > highest and not tied(index, highest)):
                best, highest = arm, index
        return best

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        self.log_determinant += math.log1p(self.fit.fit_and_leverage(contexts[arm])[1])
        self.fit.add(contexts[arm], reward)

    def bound(self, trace: BanditTrace) -> np.ndarray | None:
        if self.is_fixed:
            return None
        if not trace.is_linear:
            raise NotApplicable("the theorem needs mean rewards that are linear in the contexts")
        if not self.knows_limits:
            raise NotApplicable("the theorem needs `noise`, `weight_norm` and `context_norm`")
        if self.penalty < self.squared_norm:
            raise NotApplicable(f"the theorem needs a penalty of at least {self.squared_norm:g}")
        growth = self.squared_norm / (self.penalty * self.dimension)
        volume = self.dimension * np.log1p(growth * trace.rounds)
        beta = self.noise * np.sqrt(volume + self.confidence) + self.bias
        return 2 * beta * np.sqrt(2 * trace.rounds * volume)
