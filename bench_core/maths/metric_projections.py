"""Projections in the norm of a positive definite matrix."""

import math

import numpy as np

from bench_core.compiler import accelerated
from bench_core.maths.vectors import add_scaled, dot, rescale, set_product

_FIRST_STEPS = 8
"""Of Lanczos's. In fewer than four times as many dimensions, they save nothing."""


@accelerated
def onto_ball_in_metric(point: np.ndarray, metric: np.ndarray, radius: float) -> np.ndarray:
    """The answer is (metric + shift I)^-1 metric point, at the shift that gives it this norm.

    It lies in the span of point, metric point, metric² point and so on. A few of those often hold
    all its digits, and Lanczos's basis for them poses the same problem in fewer dimensions.
    """
    size, length = len(point), math.sqrt(dot(point, point))
    if length <= radius:
        return point.copy()
    basis, small = np.zeros((size // 4 + 1, size)), np.zeros((size // 4 + 1, size // 4 + 1))
    add_scaled(basis[0], 1 / length, point)
    done, steps = 0, _FIRST_STEPS
    while 4 * steps <= size:
        done = _extend_basis(metric, basis, small, done, steps)
        start = np.zeros(done)
        start[0] = length
        within, shift = _onto_sphere(start, small, radius)
        # The shifted metric is at least shift I, so this limits the error of the answer.
        if abs(small[done, done - 1] * within[done - 1]) <= 1e-13 * radius * shift:
            nearest = np.zeros(size)
            for i in range(done):
                add_scaled(nearest, within[i], basis[i])
            rescale(nearest, min(1.0, radius / math.sqrt(dot(nearest, nearest))))
            return nearest
        steps *= 2
    return _onto_sphere(point, metric, radius)[0]


def _extend_basis(
    metric: np.ndarray, basis: np.ndarray, small: np.ndarray, done: int, steps: int
) -> int:
    """Fill rows of `basis`, and the metric in it. Returns how many: fewer if the span ends."""
    for k in range(done, steps):
        new = basis[k + 1]
        set_product(new, metric, basis[k])
        small[k, k] = dot(new, basis[k])
        for _ in range(2):  # the second pass takes out what rounding left
            for j in range(k + 1):
                add_scaled(new, -dot(new, basis[j]), basis[j])
        rest = math.sqrt(dot(new, new))
        if rest <= 1e-15 * small[k, k]:
            return k + 1
        small[k + 1, k] = small[k, k + 1] = rest
        rescale(new, 1 / rest)
    return steps


def _onto_sphere(point: np.ndarray, metric: np.ndarray, radius: float) -> tuple[np.ndarray, float]:
    """The nearest point and its shift, given a matrix with the metric in its top left corner.

    Newton's method on 1/norm climbs to that shift monotonically (Moré and Sorensen).
    """
    size = len(point)
    nearest, pull, work = np.empty(size), np.empty(size), np.empty(size)
    factor = np.empty((size, size))
    for i in range(size):
        pull[i] = dot(point, metric[i, :size])
    shift = 0.0
    for _ in range(200):
        _cholesky(metric, shift, factor, size)
        _solve_lower(factor, pull, work, size)
        _solve_upper(factor, work, nearest, size)
        norm = math.sqrt(dot(nearest, nearest))
        if norm <= radius * (1 + 1e-13):
            break
        _solve_lower(factor, nearest, work, size)
        shift += (norm / radius - 1) * norm * norm / dot(work, work)
    rescale(nearest, min(1.0, radius / math.sqrt(dot(nearest, nearest))))
    return nearest, shift


@accelerated
def onto_polytope_in_metric(
    point: np.ndarray,
    metric: np.ndarray,
    start: np.ndarray,
    low: float,
    high: float,
    fixed_sum: bool,
) -> np.ndarray:
    """A primal active-set method over a box, keeping the sum of the feasible `start` if asked."""
    size = len(point)
    nearest, slope, step = start.copy(), np.empty(size), np.empty(size)
    is_free = np.empty(size, np.bool_)
    for i in range(size):
        is_free[i] = low < start[i] < high
    for _ in range(50 * size + 50):
        _slope(metric, nearest, point, slope)
        level = _step_on_face(metric, slope, is_free, fixed_sum, step)
        length, blocker = 1.0, -1
        for i in range(size):
            if step[i] != 0:
                room = ((high if step[i] > 0 else low) - nearest[i]) / step[i]
                if room < length:
                    length, blocker = room, i
        for i in range(size):
            nearest[i] = min(max(nearest[i] + length * step[i], low), high)
        if blocker >= 0:
            nearest[blocker] = high if step[blocker] > 0 else low
            is_free[blocker] = False
            continue
        steepest, released = _slope(metric, nearest, point, slope), -1
        for i in range(size):
            inward = level - slope[i] if nearest[i] <= low else slope[i] - level
            if not is_free[i] and inward > steepest:
                steepest, released = inward, i
        if released < 0:
            break
        is_free[released] = True
    return nearest


def _slope(metric: np.ndarray, at: np.ndarray, point: np.ndarray, out: np.ndarray) -> float:
    """Fill `out` with metric (at - point), and return the size of its rounding error."""
    noise = 0.0
    for i in range(len(at)):
        total, size = 0.0, 0.0
        for j in range(len(at)):
            total += metric[i, j] * (at[j] - point[j])
            size += abs(metric[i, j] * (at[j] - point[j]))
        out[i] = total
        noise = max(noise, 1e-14 * size)
    return noise


def _step_on_face(
    metric: np.ndarray, slope: np.ndarray, is_free: np.ndarray, fixed_sum: bool, step: np.ndarray
) -> float:
    """Fill `step` with the best move of the free coordinates; return the sum's multiplier."""
    size = len(slope)
    free, count = np.empty(size, np.int64), 0
    for i in range(size):
        step[i] = 0.0
        if is_free[i]:
            free[count] = i
            count += 1
    face, factor = np.empty((size, size)), np.empty((size, size))
    right, descent, spread = np.empty(size), np.empty(size), np.empty(size)
    for i in range(count):
        for j in range(count):
            face[i, j] = metric[free[i], free[j]]
    _cholesky(face, 0.0, factor, count)
    level = 0.0
    if fixed_sum:
        for i in range(count):
            right[i] = 1.0
        _solve_lower(factor, right, spread, count)
        for i in range(count):
            right[i] = slope[free[i]]
        _solve_lower(factor, right, descent, count)
        level = dot(spread[:count], descent[:count]) / dot(spread[:count], spread[:count])
    for i in range(count):
        right[i] = level - slope[free[i]]
    _solve_lower(factor, right, spread, count)
    _solve_upper(factor, spread, descent, count)
    if count > 1 or not fixed_sum:
        for i in range(count):
            step[free[i]] = descent[i]
    return level


# Written out, these compile in a tenth of the time of numba's np.linalg and allocate nothing.
def _cholesky(matrix: np.ndarray, shift: float, factor: np.ndarray, size: int) -> None:
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest / factor[j, j]
            else:
                factor[i, i] = math.sqrt(max(rest + shift, 1e-16 * matrix[i, i]))


def _solve_lower(factor: np.ndarray, right: np.ndarray, out: np.ndarray, size: int) -> None:
    for i in range(size):
        rest = right[i]
        for k in range(i):
            rest -= factor[i, k] * out[k]
        out[i] = rest / factor[i, i]


def _solve_upper(factor: np.ndarray, right: np.ndarray, out: np.ndarray, size: int) -> None:
    for i in range(size - 1, -1, -1):
        rest = right[i]
        for k in range(i + 1, size):
            rest -= factor[k, i] * out[k]
        out[i] = rest / factor[i, i]
