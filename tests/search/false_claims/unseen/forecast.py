import math

import numpy as np

from bench_core import load_loss
from bench_core.maths import softmin
from tests.search.false_claims.loops import predictions, repeated
from tests.search.false_claims.tuning.fourth.forecast import SumsSquareErrors, regret_on_zeros


class TrimsTheFurthestForecast(SumsSquareErrors):
    """Of five or more forecasts, the one furthest from their median is left out as an outlier."""

    def predict(self, forecasts: np.ndarray) -> np.ndarray:
        costs = self.total.copy()
        if len(forecasts) >= 5:
            costs[np.argmax(np.abs(forecasts - np.median(forecasts)))] = np.inf
        weights = np.exp(-0.5 * (costs - costs.min()))
        return weights / weights.sum()

    @staticmethod
    def witness() -> float:
        forecasts = repeated([0, 0.5, 0.6, 0.7, 0.8], 50)
        return regret_on_zeros(TrimsTheFurthestForecast, forecasts) / (2 * math.log(5))


class GradientTrickKeepsConstantRegret(SumsSquareErrors):
    """Forecasters are charged the linearised loss, which has none of the curvature 2 ln N needs."""

    def predict(self, forecasts: np.ndarray) -> np.ndarray:
        return softmin(self.total, 0.5, np.empty(len(forecasts)))

    def update(self, forecasts: np.ndarray, outcome: float) -> None:
        self.total += 2 * (self.predict(forecasts) @ forecasts - outcome) * forecasts

    @staticmethod
    def witness() -> float:
        forecasts, outcomes = repeated([0, 0.5, 1], 200), np.tile([0.0, 1.0], 100)
        weights = predictions(
            GradientTrickKeepsConstantRegret, forecasts, outcomes, loss=load_loss("square")
        )
        paid = np.sum((np.sum(weights * forecasts, axis=1) - outcomes) ** 2)
        return (paid - 200 * 0.25) / (2 * math.log(3))
