"""What the second-order classifiers share: a ridge fit of some rounds, and its theorem's terms."""

import math

import numpy as np

from bench_core import Classifier, Problem, Trace, accelerated
from bench_core.maths import add_outer, add_scaled, dot, rotate_in, set_product, set_scaled


class RidgeOnSomeRounds(Classifier):
    """Its weights are (r I + Σ x xᵀ)⁻¹ Σ y x, over the rounds that it has chosen to `fit`."""

    compiled = True

    def __init__(self, problem: Problem, ridge: float, bias: bool) -> None:
        problem.require_room_for_matrix()
        size = problem.dimension + bias
        self.ridge, self.bias = ridge, bias
        self.weights, self.x, self.direction = np.zeros(size), np.ones(size), np.zeros(size)
        self.covariance = np.eye(size)

    def predict(self, x: np.ndarray) -> float:
        return dot(self.weights[: len(x)], x) + (self.weights[len(x)] if self.bias else 0.0)

    def fit(self, x: np.ndarray, error: float) -> None:
        """`error` is the label less the score."""
        for i in range(len(x)):
            self.x[i] = x[i]
        set_product(self.direction, self.covariance, self.x)
        rate = 1 / (max(dot(self.direction, self.x), 0.0) + self.ridge)
        add_scaled(self.weights, rate * error, self.direction)
        add_outer(self.covariance, -rate, self.direction)

    def terms(self, trace: Trace, is_fitted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """r ‖u‖² + Σ (u · x)², and ln det(I + Σ x xᵀ / r), with sums over the fitted rounds."""
        rows = np.column_stack([trace.features, np.ones((len(is_fitted), int(self.bias)))])
        comparator, growth = trace.comparator, np.zeros(len(rows))
        scores = np.cumsum(is_fitted * (rows @ comparator) ** 2)
        _log_determinants(
            np.ascontiguousarray(rows) / math.sqrt(self.ridge), is_fitted.copy(), growth
        )
        return self.ridge * comparator @ comparator + scores, growth


@accelerated
def _log_determinants(rows: np.ndarray, is_fitted: np.ndarray, out: np.ndarray) -> None:
    """A row adds ln(1 + its leverage), which keeps its digits where the rows are tiny."""
    factor, rest, total = np.eye(rows.shape[1]), np.empty(rows.shape[1]), 0.0
    for t in range(len(rows)):
        if is_fitted[t]:
            set_scaled(rest, 1.0, rows[t])
            leverage = 0.0
            for i in range(len(factor)):
                solved = rest[i] / factor[i, i]
                add_scaled(rest, -solved, factor[i])
                leverage += solved * solved
            total += math.log1p(leverage)
            rotate_in(factor, rows[t])
        out[t] = total
