import math

import numpy as np

from bench_core import CannotPlay, ForecastLearner, NotApplicable, Problem, Trace, load_loss
from bench_plugins.losses.square import Square
from tests.search.false_claims.loops import predictions, repeated


class SumsSquareErrors(ForecastLearner):
    """Keeps each forecaster's square loss, and claims the 2 ln N of exponential weights."""

    handles_sleepers = False

    def __init__(self, problem: Problem) -> None:
        if not isinstance(problem.loss, Square):
            raise CannotPlay("needs the square loss")
        self.total = np.zeros(problem.dimension)

    def update(self, forecasts: np.ndarray, outcome: float) -> None:
        self.total += (forecasts - outcome) ** 2

    def bound(self, trace: Trace) -> np.ndarray | float:
        values = np.column_stack([trace.advice, trace.targets])
        if values.min() < 0 or values.max() > 1:
            raise NotApplicable("the theorem needs forecasts and outcomes in [0, 1]")
        return 2 * math.log(len(self.total))


def regret_on_zeros(cls, forecasts) -> float:
    weights = predictions(cls, forecasts, np.zeros(len(forecasts)), loss=load_loss("square"))
    return np.sum(np.sum(weights * forecasts, axis=1) ** 2) - np.sum(forecasts**2, axis=0).min()


class InverseErrorWeights(SumsSquareErrors):
    """Weights of 1 / loss claim 2 ln N (1 + ln t), though they never settle on the best."""

    def predict(self, forecasts: np.ndarray) -> np.ndarray:
        weights = 1 / (1 + self.total)
        return weights / weights.sum()

    def bound(self, trace: Trace) -> np.ndarray:
        return super().bound(trace) * (1 + np.log(trace.rounds))

    @staticmethod
    def witness() -> float:
        regret = regret_on_zeros(InverseErrorWeights, repeated([0.3, 0.6], 400))
        return regret / (2 * math.log(2) * (1 + math.log(400)))


class MixesTheBestTen(SumsSquareErrors):
    """Exponential weights are kept for the ten best forecasters, and any that tie with them."""

    def predict(self, forecasts: np.ndarray) -> np.ndarray:
        kept = self.total <= np.sort(self.total)[:10][-1]
        weights = kept * np.exp(-0.5 * (self.total - self.total.min()))
        return weights / weights.sum()

    @staticmethod
    def witness() -> float:
        two = np.vstack([[0.5, 0], repeated([[0, 1], [1, 0]], 15)])
        return regret_on_zeros(MixesTheBestTen, np.repeat(two, 10, axis=1)) / (2 * math.log(20))
