"""Least squares that takes one row at a time, for learners and for the referee."""

import math

import numpy as np


def rotate_in(factor: np.ndarray, row: np.ndarray) -> None:
    """Add a row, which is consumed, to the triangular factor R of a matrix's QR decomposition.

    Unlike updating an inverse, this stays accurate when columns are nearly collinear.
    """
    for i in range(len(row)):
        if row[i] != 0:
            length = math.hypot(factor[i, i], row[i])
            cosine, sine = factor[i, i] / length, row[i] / length
            for j in range(i, len(row)):
                upper = factor[i, j]
                factor[i, j] = cosine * upper + sine * row[j]
                row[j] = cosine * row[j] - sine * upper


class LeastSquares:
    """The w with the least sum of (w . x - y)^2 + penalty * |w - centre|^2, in O(d^2) a row.

    Where each x uses only one stretch of the features, as each arm of a log does, d is its length.
    """

    def __init__(self, dimension: int, penalty: float, centre: float | np.ndarray = 0.0) -> None:
        self.factor = np.diag([*[math.sqrt(penalty)] * dimension, 0.0])
        self.factor[:-1, -1] = math.sqrt(penalty) * centre
        self.row = np.zeros(dimension + 1)
        self.ends = np.arange(1, dimension + 1)
        """For each row of the factor: where its zeros begin, the column of targets apart."""

    def add(self, x: np.ndarray, y: float) -> None:
        end = 0
        for i in range(len(x)):
            self.row[i] = x[i]
            end = max(end, i + 1) if x[i] != 0 else end
        for i in range(_first_in_use(x), len(x)):
            if i < end:
                end = self.ends[i] = max(end, self.ends[i])
        self.row[len(x)] = y
        rotate_in(self.factor, self.row)

    def weights(self, out: np.ndarray) -> np.ndarray:
        size = len(out)
        for i in range(size - 1, -1, -1):
            rest = self.factor[i, size]
            for j in range(i + 1, size):
                rest -= self.factor[i, j] * out[j]
            out[i] = rest / self.factor[i, i]
        return out

    def fit_and_leverage(self, x: np.ndarray) -> tuple[float, float]:
        """w . x, and x . A^-1 x where A = penalty I + the sum of the rows' outer products."""
        size, start, fit, leverage = len(x), _first_in_use(x), 0.0, 0.0
        end = size - _first_in_use(x[::-1])
        end = self.ends[end - 1] if end else 0
        while end < size and self.ends[end - 1] > end:
            end = self.ends[end - 1]
        for i in range(start, end):
            self.row[i] = x[i]
        for i in range(start, end):
            solved = self.row[i] / self.factor[i, i]
            rest, above = self.row[i + 1 : self.ends[i]], self.factor[i, i + 1 : self.ends[i]]
            for j in range(len(rest)):
                rest[j] -= solved * above[j]
            fit += solved * self.factor[i, size]
            leverage += solved * solved
        return fit, leverage


def _first_in_use(x: np.ndarray) -> int:
    """The place of the first entry that is not 0, or else the length."""
    for i in range(len(x)):
        if x[i] != 0:
            return i
    return len(x)
