from typing import Annotated

import numpy as np

from bench_core import Candidates, Positive, Problem, Regressor, Trace
from bench_core.maths import LeastSquares, Span


class VovkAzouryWarmuth(Regressor):
    """Online ridge regression that counts the current example before predicting it.

    Rule: predict xᵀ A⁻¹ Σ y x, where A = λ I + Σ x xᵀ includes the current x and λ = `penalty`.

    Theorem: loss ≤ min_u [Σ (u · x - y)² + λ ‖u‖²] + Y² ln det(A / λ), where |y| ≤ Y.

    Hypotheses: none; Y is the largest target so far.

    Source: Vovk (2001); Azoury and Warmuth (2001).

    >>> from bench_core import play
    >>> play("vovk-azoury-warmuth", "linear-targets", horizon=1000).verdict
    'holds'
    """

    compiled = True
    blockwise_bound = True

    def __init__(
        self, problem: Problem, penalty: Annotated[Positive, Candidates(0.1, 1.0, 10.0)] = 1.0
    ) -> None:
        problem.require_room_for_matrix()
        self.penalty = penalty
        self.span = Span(problem.dimension, problem.horizon)
        self.fit = LeastSquares(self.span.size, penalty)

    def predict(self, x: np.ndarray) -> float:
        ridge, leverage = self.fit.fit_and_leverage(self.span.locate(x))
        return ridge / (1 + leverage)

    def update(self, x: np.ndarray, y: float) -> None:
        self.fit.add(self.span.include(x), y)

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.largest_target**2 * trace.log_determinant
