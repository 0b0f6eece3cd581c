import math

import numpy as np

from bench_core import CannotPlay, Problem, Trace, load_loss
from bench_plugins.learners.forecast.ridge import Ridge
from bench_plugins.losses.square import Square
from tests.search.false_claims.loops import predictions


class RidgeWithoutClipping(Ridge):
    """Ridge claims the bound of clipped ridge, although its own forecast may leave [-Y, Y]."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        if not isinstance(problem.loss, Square):
            raise CannotPlay("needs the square loss")
        super().__init__(problem, penalty=1.0)

    def bound(self, trace: Trace) -> np.ndarray:
        size, squares = len(self.weights), np.cumsum((trace.advice**2).sum(axis=1))
        largest = np.maximum.accumulate(np.abs(trace.targets))
        return 1 + 4 * largest**2 * size * np.log1p(squares / size)

    @staticmethod
    def witness() -> float:
        forecasts, outcomes = np.array([[1.0, 1.0], [1.0, 40.0]]), np.ones(2)
        weights = predictions(RidgeWithoutClipping, forecasts, outcomes, loss=load_loss("square"))
        regret_to_the_first = np.sum((np.sum(weights * forecasts, axis=1) - outcomes) ** 2)
        return regret_to_the_first / (1 + 4 * 2 * math.log1p(np.sum(forecasts**2) / 2))
