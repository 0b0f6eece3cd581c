"""A loss applied to whole arrays, and the tangent lines that bound it from below."""

from typing import Any, NamedTuple

import numpy as np

from bench_core.compiler import accelerated
from bench_core.compiler.players import Players
from bench_core.contracts.domains import Ball, Domain, Space
from bench_core.contracts.losses import Loss
from bench_core.maths.vectors import norms

EVERYWHERE = (-np.inf, np.inf)


class Tangents(NamedTuple):
    """Lines offset + slope * z, each below its example's loss for every z."""

    slopes: np.ndarray
    offsets: np.ndarray
    curvatures: np.ndarray


class Pointwise:
    """A loss on whole arrays, compiled if the loss is."""

    def __init__(self, loss: Loss) -> None:
        self.loss = loss
        self.players = Players((loss, Loss))

    def values(self, predictions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        if predictions.shape != targets.shape:
            predictions, targets = np.broadcast_arrays(predictions, targets)
        out = np.empty(predictions.size)
        self.players.run(_values, predictions.flatten(), targets.flatten(), out)
        return out.reshape(predictions.shape)

    def slopes(self, predictions: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.tangents(predictions, targets, 0.0).slopes

    def tangents(
        self, predictions: np.ndarray, targets: np.ndarray, width: float, ends: Any = None
    ) -> Tangents:
        """The tangents of the loss, or of its Moreau envelope of this width if that is above 0.

        `ends` has a row per example. Beyond them the loss is never called, and goes straight on.
        """
        out = Tangents(*np.empty((3, len(targets))))
        ends = np.tile(EVERYWHERE, (len(targets), 1)) if ends is None else ends
        self.players.run(_tangents, predictions.copy(), targets.copy(), float(width), ends, *out)
        return out


def reach(features: Any, domain: Domain) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest prediction that a point of the domain gives each example."""
    count, width = features.shape
    if isinstance(domain, Ball | Space):
        highest = np.where((lengths := norms(features)) > 0, domain.radius, 0.0) * lengths
        return -highest, highest
    ends, step = np.empty((2, count)), max(2**20 // width, 1)
    for start in range(0, count, step):
        rows = features[start : start + step]
        rows = rows.toarray() if hasattr(rows, "toarray") else rows
        ends[:, start : start + step] = -domain.support(-rows), domain.support(rows)
    return ends[0], ends[1]


@accelerated
def _values(loss: Any, predictions: np.ndarray, targets: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = loss.value(predictions[i], targets[i])


@accelerated
def _tangents(
    loss: Any,
    predictions: np.ndarray,
    targets: np.ndarray,
    width: float,
    ends: np.ndarray,
    slopes: np.ndarray,
    offsets: np.ndarray,
    curvatures: np.ndarray,
) -> None:
    for i in range(len(targets)):
        z, y, end = predictions[i], targets[i], (ends[i, 0], ends[i, 1])
        if width > 0:
            slopes[i], offsets[i], curvatures[i] = envelope_tangent(loss, z, y, width, end)
        else:
            slopes[i], offsets[i] = _tangent(loss, z, y, end)
            z, step = _within(z, end), 1e-6 * (1 + abs(z) + abs(y))
            other = _within(z + step if z + step <= end[1] else z - step, end)
            rise = loss.slope(other, y) - slopes[i]
            curvatures[i] = max(rise / (other - z), 0.0) if other != z else 0.0


def _within(z: float, ends: tuple[float, float]) -> float:
    return min(max(z, ends[0]), ends[1])


def _tangent(loss: Any, z: float, y: float, ends: tuple[float, float]) -> tuple[float, float]:
    """Slope and offset of the tangent at z, or at the nearer end if z is beyond it."""
    z = _within(z, ends)
    slope = loss.slope(z, y)
    return slope, loss.value(z, y) - slope * z


def envelope_tangent(
    loss: Any, u: float, y: float, width: float, ends: tuple[float, float]
) -> tuple[float, float, float]:
    """Slope, offset and curvature at u of the least of loss(z) + (z - u)^2 / (2 width).

    The loss is modelled by two of its tangents, one on each side of the minimiser, until the
    model is exact there: at once for a single kink. The line returned is a mixture of the two,
    so it lies below the loss however early the search stops.
    """
    here = _tangent(loss, u, y, ends)
    there = _tangent(loss, u - width * here[0], y, ends)
    if there[0] == here[0]:
        return here[0], here[1], 0.0
    low_slope, low_offset = here if here[0] < there[0] else there
    high_slope, high_offset = there if here[0] < there[0] else here
    for _ in range(60):
        crossing = (low_offset - high_offset) / (high_slope - low_slope)
        mixed = min(max((u - crossing) / width, low_slope), high_slope)
        share = (mixed - low_slope) / (high_slope - low_slope)
        offset = low_offset + share * (high_offset - low_offset)
        z = u - width * mixed
        slope, intercept = _tangent(loss, z, y, ends)
        value = intercept + slope * z
        is_exact = value - (offset + mixed * z) <= 1e-14 * (abs(value) + abs(offset))
        if is_exact or not low_slope < slope < high_slope:
            break
        if slope < mixed:
            low_slope, low_offset = slope, intercept
        else:
            high_slope, high_offset = slope, intercept
    return mixed, offset, 1 / width if 0 < share < 1 else 0.0
