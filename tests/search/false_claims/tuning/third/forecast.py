import math

import numpy as np

from bench_core import CannotPlay, ForecastLearner, NotApplicable, Problem, Trace, load_loss
from bench_plugins.losses.square import Square
from tests.search.false_claims.loops import predictions, repeated


def require_unit_interval(trace: Trace) -> None:
    values = np.column_stack([trace.advice, trace.targets])
    if values.min() < 0 or values.max() > 1:
        raise NotApplicable("the theorem needs forecasts and outcomes in [0, 1]")


def square_regret(cls, forecasts, outcomes) -> float:
    weights = predictions(cls, forecasts, outcomes, loss=load_loss("square"))
    paid = np.sum((np.sum(weights * forecasts, axis=1) - outcomes) ** 2)
    return paid - np.sum((forecasts - outcomes[:, None]) ** 2, axis=0).min()


class LeadingForecasterLogRegret(ForecastLearner):
    """Following the best forecaster claims 8 (1 + ln t), which needs a convex set of rivals."""

    handles_sleepers = False

    def __init__(self, problem: Problem) -> None:
        if not isinstance(problem.loss, Square):
            raise CannotPlay("needs the square loss")
        self.total = np.zeros(problem.dimension)

    def predict(self, forecasts: np.ndarray) -> np.ndarray:
        leaders = self.total == self.total.min()
        return leaders / leaders.sum()

    def update(self, forecasts: np.ndarray, outcome: float) -> None:
        self.total += (forecasts - outcome) ** 2

    def bound(self, trace: Trace) -> np.ndarray:
        require_unit_interval(trace)
        return 8 * (1 + np.log(trace.rounds))

    @staticmethod
    def witness() -> float:
        outcomes = np.append(0.25, np.tile([1.0, 0.0], 100))
        regret = square_regret(LeadingForecasterLogRegret, repeated([0, 1], 201), outcomes)
        return regret / (8 * (1 + math.log(201)))


class WeighsByAbsoluteError(ForecastLearner):
    """The weights follow absolute errors, and claim the 2 ln N of the square loss that it pays."""

    handles_sleepers = False

    def __init__(self, problem: Problem) -> None:
        if not isinstance(problem.loss, Square):
            raise CannotPlay("needs the square loss")
        self.total = np.zeros(problem.dimension)

    def predict(self, forecasts: np.ndarray) -> np.ndarray:
        weights = np.exp(-0.5 * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, forecasts: np.ndarray, outcome: float) -> None:
        self.total += np.abs(forecasts - outcome)

    def bound(self, trace: Trace) -> float:
        require_unit_interval(trace)
        return 2 * math.log(len(self.total))

    @staticmethod
    def witness() -> float:
        forecasts, outcomes = repeated([0, 0.3], 60), np.tile([0.0, 0.0, 1.0], 20)
        return square_regret(WeighsByAbsoluteError, forecasts, outcomes) / (2 * math.log(2))
