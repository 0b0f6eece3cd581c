"""The referee's check and record of the points that a convex learner plays."""

from abc import ABC, abstractmethod

import numpy as np

from bench_core import Ball, Domain
from bench_core.game import FoulPlay, NotFinite, compiled_as
from bench_core.maths import set_scaled


class PointTaker(ABC):
    @abstractmethod
    def take(self, point: np.ndarray, vector: np.ndarray) -> float:
        """Check and record a point. Returns its inner product with `vector`, from the same pass."""


class Points(PointTaker):
    """The referee's record of the points played: their sum, and that of round `noted_round[0]`."""

    compiled = True
    _shares_arrays = True

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.ball_radius = domain.radius if type(domain) is Ball else 0.0
        self.total, self.noted = np.zeros((2, domain.dimension))
        self.round, self.noted_round = 0, np.zeros(1, np.int64)

    def take(self, point: np.ndarray, vector: np.ndarray) -> float:
        product, squared_norm = _tally(self.total, point, vector)
        is_in_ball = squared_norm < self.ball_radius**2 * (1 + 1e-12)
        if not (is_in_ball or self.domain.contains(point)):
            if not np.isfinite(squared_norm):
                raise NotFinite("predict returned NaN or infinity")
            raise FoulPlay("predict returned a point outside the domain")
        self.round += 1
        if self.round == self.noted_round[0]:
            set_scaled(self.noted, 1.0, point)
        return product


def _fused_tally(total: np.ndarray, point: np.ndarray, vector: np.ndarray) -> tuple[float, float]:
    product, squared_norm = 0.0, 0.0
    for i in range(len(point)):
        value = point[i]
        product += value * vector[i]
        squared_norm += value * value
        total[i] += value
    return product, squared_norm


@compiled_as(_fused_tally)
def _tally(total: np.ndarray, point: np.ndarray, vector: np.ndarray) -> tuple[float, float]:
    """Add the point to `total`, and return its inner products with `vector` and with itself."""
    total += point
    return float(point @ vector), float(point @ point)
