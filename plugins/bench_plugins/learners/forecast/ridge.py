from typing import Annotated

import numpy as np

from bench_core import Candidates, ForecastLearner, Positive, Problem
from bench_core.maths import LeastSquares
from bench_plugins.learners.prior import prior_weights


class Ridge(ForecastLearner):
    """Online least squares on the forecasts, shrunk toward their mean, as opera's Ridge.

    Rule: w = (λ I + Σ x xᵀ)⁻¹ (λ π + Σ y x) over past rounds, where λ = `penalty` and π is the
    `prior`, by default 1 / N. Weights may be negative and need not sum to 1. It skips tables with
    sleeping experts.

    Theorem: none is checked.

    Source: Azoury and Warmuth (2001).

    >>> from bench_core import RecordedForecasts, load_loss, play
    >>> table = RecordedForecasts([[1, 0], [0, 1]] * 500, [2, -1] * 500, load_loss("square"))
    >>> [round(weight, 2) for weight in play("ridge", table).final_weights]
    [2.0, -1.0]
    """

    compiled = True
    handles_sleepers = False

    def __init__(
        self,
        problem: Problem,
        penalty: Annotated[Positive, Candidates(0.01, 1.0, 100.0)] = 1.0,
        prior: list[Positive] | None = None,
    ) -> None:
        problem.require_room_for_matrix()
        self.fit = LeastSquares(problem.dimension, penalty, centre=prior_weights(prior, problem))
        self.weights = np.zeros(problem.dimension)

    def predict(self, forecasts: np.ndarray) -> np.ndarray:
        return self.fit.weights(self.weights)

    def update(self, forecasts: np.ndarray, outcome: float) -> None:
        self.fit.add(forecasts, outcome)
