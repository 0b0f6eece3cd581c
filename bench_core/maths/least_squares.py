"""Least squares that takes one row at a time, for learners and for the referee."""

import math

import numpy as np

from bench_core.compiler import accelerated

_STRIDE = 64


@accelerated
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
        _add(self.factor, self.row, self.ends, x, float(y))

    def weights(self, out: np.ndarray) -> np.ndarray:
        _solve(self.factor, out)
        return out

    def fit_and_leverage(self, x: np.ndarray) -> tuple[float, float]:
        """w . x, and x . A^-1 x where A = penalty I + the sum of the rows' outer products."""
        return _fit_and_leverage(self.factor, self.row, self.ends, x)


# These are compiled even for a learner that is not, since each takes d² steps.


@accelerated
def _add(factor: np.ndarray, row: np.ndarray, ends: np.ndarray, x: np.ndarray, y: float) -> None:
    end = _end_of_use(x)
    for i in range(len(x)):
        row[i] = x[i]
    for i in range(_first_in_use(x), len(x)):
        if i < end:
            end = ends[i] = max(end, ends[i])
    row[len(x)] = y
    rotate_in(factor, row)


@accelerated
def _solve(factor: np.ndarray, out: np.ndarray) -> None:
    size = len(out)
    for i in range(size - 1, -1, -1):
        rest = factor[i, size]
        for j in range(i + 1, size):
            rest -= factor[i, j] * out[j]
        out[i] = rest / factor[i, i]


@accelerated
def _fit_and_leverage(
    factor: np.ndarray, row: np.ndarray, ends: np.ndarray, x: np.ndarray
) -> tuple[float, float]:
    size, start, end, fit, leverage = len(x), _first_in_use(x), _end_of_use(x), 0.0, 0.0
    end = ends[end - 1] if end else 0
    while end < size and ends[end - 1] > end:
        end = ends[end - 1]
    for i in range(start, end):
        row[i] = x[i]
    for i in range(start, end):
        solved = row[i] / factor[i, i]
        for j in range(np.uint64(i + 1), np.uint64(ends[i])):  # so that no sign is checked
            row[j] -= solved * factor[i, j]
        fit += solved * factor[i, size]
        leverage += solved * solved
    return fit, leverage


def _first_in_use(x: np.ndarray) -> int:
    """The place of the first entry that is not 0, or else the length."""
    start = 0
    while start + _STRIDE <= len(x) and _is_all_zero(x, start):
        start += _STRIDE
    while start < len(x) and x[start] == 0:
        start += 1
    return start


def _end_of_use(x: np.ndarray) -> int:
    """The place after the last entry that is not 0."""
    end = len(x)
    while end >= _STRIDE and _is_all_zero(x, end - _STRIDE):
        end -= _STRIDE
    while end and x[end - 1] == 0:
        end -= 1
    return end


def _is_all_zero(x: np.ndarray, start: int) -> bool:
    """Of a stride of entries. With no early exit, the loop vectorises."""
    size = 0.0
    for i in range(_STRIDE):
        size += abs(x[np.uint64(start + i)])
    return size == 0
