import math

import numpy as np

from bench_core import CannotPlay, ForecastLearner, NotApplicable, Problem, Trace, load_loss
from bench_plugins.losses.square import Square
from tests.search.false_claims.loops import predictions, repeated


class WeightedMeanAtMixableRate(ForecastLearner):
    """The weighted mean takes the rate 2, at which square loss is mixable but not exp-concave."""

    compiled = False
    handles_sleepers = False

    def __init__(self, problem: Problem) -> None:
        if not isinstance(problem.loss, Square):
            raise CannotPlay("needs the square loss")
        self.eta = 2.0
        self.total = np.zeros(problem.dimension)

    def predict(self, forecasts: np.ndarray) -> np.ndarray:
        weights = np.exp(-self.eta * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, forecasts: np.ndarray, outcome: float) -> None:
        self.total += (forecasts - outcome) ** 2

    def bound(self, trace: Trace) -> float:
        values = np.column_stack([trace.advice, trace.targets])
        if values.min() < 0 or values.max() > 1:
            raise NotApplicable("the theorem needs forecasts and outcomes in [0, 1]")
        return math.log(len(self.total)) / self.eta

    @staticmethod
    def witness() -> float:
        forecasts, outcomes = repeated([[1, 0.6], [0.6, 1]], 10), np.zeros(20)
        weights = predictions(
            WeightedMeanAtMixableRate, forecasts, outcomes, loss=load_loss("square")
        )
        paid = np.sum(np.sum(weights * forecasts, axis=1) ** 2)
        return (paid - np.sum(forecasts**2, axis=0).min()) / (math.log(2) / 2)
