"""Euclidean projections, in place."""

import math

import numpy as np

from bench_core.compiler import compiled_as
from bench_core.maths.vectors import dot, rescale


def onto_ball(point: np.ndarray, squared_norm: float, radius: float) -> None:
    if squared_norm == math.inf:
        rescale(point, 1e-160)
        rescale(point, radius / math.sqrt(dot(point, point)))
    elif squared_norm > radius * radius:
        rescale(point, radius / math.sqrt(squared_norm))


def _step_in_ball(point: np.ndarray, length: float, direction: np.ndarray, radius: float) -> None:
    squared_norm = 0.0
    for i in range(len(point)):
        squared_norm += (point[i] + length * direction[i]) ** 2
    overflows = squared_norm == math.inf
    scale = 1.0 if overflows else min(radius / math.sqrt(squared_norm), 1.0)
    for i in range(len(point)):
        point[i] = scale * (point[i] + length * direction[i])
    if overflows:
        onto_ball(point, squared_norm, radius)


@compiled_as(_step_in_ball)
def step_in_ball(point: np.ndarray, length: float, direction: np.ndarray, radius: float) -> None:
    """Add `length` times `direction`, and project. Compiled, it writes the point only once."""
    point += length * direction
    onto_ball(point, dot(point, point), radius)


def _onto_box(point: np.ndarray, low: float, high: float) -> None:
    for i in range(len(point)):
        point[i] = min(max(point[i], low), high)


@compiled_as(_onto_box)
def onto_box(point: np.ndarray, low: float, high: float) -> None:
    point.clip(low, high, out=point)


def _onto_simplex(point: np.ndarray) -> None:
    # Michelot's algorithm: the threshold rises until the coordinates above it stop changing.
    largest = point[0]
    for i in range(len(point)):
        largest = max(largest, point[i])
    threshold, kept = -1.0, len(point) + 1
    while True:
        total, above = 0.0, 0
        for i in range(len(point)):
            if point[i] - largest > threshold:
                total += point[i] - largest
                above += 1
        if above >= kept or above == 0:
            break
        threshold, kept = (total - 1) / above, above
    for i in range(len(point)):
        point[i] = max(point[i] - largest - threshold, 0.0)


@compiled_as(_onto_simplex)
def onto_simplex(point: np.ndarray) -> None:
    point -= point.max()
    thresholds = (np.sort(point)[::-1].cumsum() - 1) / np.arange(1, len(point) + 1)
    np.maximum(point - thresholds.max(), 0.0, out=point)
