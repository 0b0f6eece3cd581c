"""Convex domains with exact projections. Their methods work inside compiled learners."""

import math
from abc import ABC, abstractmethod

import numpy as np

from bench_core.compiler.functions import interpreted
from bench_core.errors import InputError
from bench_core.maths.metric_projections import onto_ball_in_metric, onto_polytope_in_metric
from bench_core.maths.projections import (
    onto_ball,
    onto_box,
    onto_simplex,
    step_in_ball,
)
from bench_core.maths.vectors import add_scaled, dot, norms

_SLACK = 1e-9


class Domain(ABC):
    """A closed convex set. `diameter` and `radius`, the largest norm, may be infinite."""

    dimension: int
    diameter: float
    radius: float

    def project(self, point: np.ndarray) -> np.ndarray:
        """The nearest point of the domain, as a new array."""
        nearest = point.astype(np.float64)
        self.project_in_place(nearest)
        return nearest

    def start(self) -> np.ndarray:
        """The point nearest the origin."""
        return self.project(np.zeros(self.dimension))

    @interpreted
    def furthest(self, direction: np.ndarray) -> np.ndarray:
        """A point of a bounded domain that has the largest inner product with a direction."""
        size = np.abs(direction).max() or 1.0
        return self.project(direction / size * (1e12 * self.radius))

    def step_in_place(self, point: np.ndarray, length: float, direction: np.ndarray) -> None:
        """Add `length` times `direction` to the point, and project it."""
        add_scaled(point, length, direction)
        self.project_in_place(point)

    @abstractmethod
    def project_in_place(self, point: np.ndarray) -> None: ...

    @abstractmethod
    def project_in_metric(self, point: np.ndarray, metric: np.ndarray) -> np.ndarray:
        """The u of the domain with least (u - point) . metric (u - point), as a new array."""

    @abstractmethod
    def support(self, directions: np.ndarray) -> np.ndarray:
        """The largest inner product of a point of the domain with each direction (last axis)."""

    @abstractmethod
    def contains(self, point: np.ndarray) -> bool:
        """Membership, up to rounding. False for a point that is not finite."""


class Ball(Domain):
    """The points of norm at most `radius`."""

    def __init__(self, dimension: int, radius: float = 1.0) -> None:
        if not 0 < radius < 1e150:
            raise InputError(f"A ball's radius must lie between 0 and 1e150, not {radius:g}.")
        self.dimension = dimension
        self.radius = float(radius)
        self.diameter = 2 * self.radius

    def project_in_place(self, point: np.ndarray) -> None:
        onto_ball(point, dot(point, point), self.radius)

    def step_in_place(self, point: np.ndarray, length: float, direction: np.ndarray) -> None:
        step_in_ball(point, length, direction, self.radius)

    def project_in_metric(self, point: np.ndarray, metric: np.ndarray) -> np.ndarray:
        return onto_ball_in_metric(point, metric, self.radius)

    def support(self, directions: np.ndarray) -> np.ndarray:
        return np.asarray(self.radius * norms(directions))

    def contains(self, point: np.ndarray) -> bool:
        return dot(point, point) <= self.radius * self.radius * (1 + _SLACK)


class Box(Domain):
    """The points with every coordinate between `low` and `high`."""

    def __init__(self, dimension: int, low: float = -1.0, high: float = 1.0) -> None:
        if not -math.inf < low < high < math.inf:
            raise InputError(f"A box needs finite limits, the lower first, not {low:g}, {high:g}.")
        self.dimension = dimension
        self.low, self.high = float(low), float(high)
        self.radius = max(abs(self.low), abs(self.high)) * math.sqrt(dimension)
        self.diameter = (self.high - self.low) * math.sqrt(dimension)

    def project_in_place(self, point: np.ndarray) -> None:
        onto_box(point, self.low, self.high)

    def project_in_metric(self, point: np.ndarray, metric: np.ndarray) -> np.ndarray:
        start = self.project(point)
        return onto_polytope_in_metric(point, metric, start, self.low, self.high, False)

    def support(self, directions: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum(self.low * directions, self.high * directions).sum(axis=-1))

    def contains(self, point: np.ndarray) -> bool:
        slack = _SLACK * (self.high - self.low)
        inside = 0
        for i in range(len(point)):
            inside += self.low - slack <= point[i] <= self.high + slack
        return inside == len(point)


class Simplex(Domain):
    """The probability vectors."""

    def __init__(self, dimension: int) -> None:
        self.dimension = dimension
        self.radius = 1.0
        self.diameter = math.sqrt(2) if dimension > 1 else 0.0

    def project_in_place(self, point: np.ndarray) -> None:
        onto_simplex(point)

    def project_in_metric(self, point: np.ndarray, metric: np.ndarray) -> np.ndarray:
        return onto_polytope_in_metric(point, metric, self.project(point), 0.0, math.inf, True)

    def support(self, directions: np.ndarray) -> np.ndarray:
        return np.asarray(directions.max(axis=-1))

    def contains(self, point: np.ndarray) -> bool:
        total, size = 0.0, 0.0
        for i in range(len(point)):
            total += point[i]
            size += abs(point[i])
        return abs(total - 1) <= _SLACK and size - total <= _SLACK


class Space(Domain):
    """Every point."""

    def __init__(self, dimension: int) -> None:
        self.dimension = dimension
        self.radius = self.diameter = math.inf

    def project_in_place(self, point: np.ndarray) -> None:
        return

    def project_in_metric(self, point: np.ndarray, metric: np.ndarray) -> np.ndarray:
        return point.copy()

    def support(self, directions: np.ndarray) -> np.ndarray:
        return np.where(directions.any(axis=-1), math.inf, 0.0)

    def contains(self, point: np.ndarray) -> bool:
        return dot(point, point) < math.inf
