"""What players may and may not hand to the referee."""

import math
from typing import Any

import numpy as np

from bench_core.compiler import compiled_as
from bench_core.errors import Fault, FoulPlay, NotFinite
from bench_core.maths.vectors import extent

_SUM_TOLERANCE = 1e-6
"""Admits weights computed in single precision. The referee divides by their sum."""


def _same_vector(values: np.ndarray, size: int) -> np.ndarray:
    if len(values) != size:
        raise FoulPlay("expected {} numbers but got {}", size, len(values))
    return values


@compiled_as(_same_vector)
def as_vector(values: Any, size: int) -> np.ndarray:
    """A player's move as an array, if it is this many numbers."""
    if values is None or np.ndim(values) != 1:
        raise FoulPlay("expected {} numbers but got {:.60}", size, repr(values))
    return _same_vector(np.array(values, dtype=float), size)


def _same_number(value: float) -> float:
    return value


@compiled_as(_same_number)
def as_number(value: Any) -> float:
    """A player's move as a float, if it is one number."""
    if value is None or isinstance(value, str) or np.size(value) != 1:
        raise FoulPlay("expected a number but got {:.60}", repr(value))
    return float(np.asarray(value).item())


def require_prediction(prediction: float, low: float, high: float) -> float:
    if not math.isfinite(prediction):
        raise NotFinite("predict returned NaN or infinity")
    if not low - 1e-9 <= prediction <= high + 1e-9:
        raise FoulPlay("predict returned {:.6g}, which is not a probability", prediction)
    return min(max(prediction, low), high)


def _require_distribution(total: float, size: float) -> None:
    if not (abs(total - 1) <= _SUM_TOLERANCE and size - total <= 1e-12):
        if not math.isfinite(size):
            raise NotFinite("predict returned NaN or infinity")
        if size - total > 1e-12:
            raise FoulPlay("predict returned a negative weight, so not a distribution")
        raise FoulPlay("predict returned weights that sum to {:.9g}, not a distribution", total)


def _weighted_mean(weights: np.ndarray, values: np.ndarray) -> float:
    total, size, mean = 0.0, 0.0, 0.0
    for i in range(len(weights)):
        total += weights[i]
        size += abs(weights[i])
        mean += weights[i] * values[i]
    _require_distribution(total, size)
    return mean / total


@compiled_as(_weighted_mean)
def weighted_mean(weights: np.ndarray, values: np.ndarray) -> float:
    """The mean of `values` under the learner's weights, which must be a distribution."""
    total = float(weights.sum())
    _require_distribution(total, float(np.abs(weights).sum()))
    return float(weights @ values) / total


def _copy_into(target: np.ndarray, source: np.ndarray) -> None:
    check = 0.0
    for i in range(len(target)):
        target[i] = source[i]
        check += abs(source[i])
    if not math.isfinite(check):
        raise FoulPlay("the sequence gave NaN or infinity")


@compiled_as(_copy_into)
def record(target: np.ndarray, source: np.ndarray) -> None:
    """Take the referee's own copy of an adversary's move."""
    if not np.isfinite(source).all():
        raise FoulPlay("the sequence gave NaN or infinity")
    target[:] = source


def note(moves: np.ndarray, t: int, move: np.ndarray) -> None:
    """Copy a move into row t of a matrix from `Game.room_for`, if it has rows."""
    if len(moves):
        for i in range(len(move)):
            moves[t, i] = move[i]


def checked_block(values: Any, start: int, *shape: int, allow_nan: bool = False) -> np.ndarray:
    """Part of a sequence's block as a float array, if it has this shape and is finite."""
    block = shaped_block(values, shape, writable=True)
    require_finite(block, start, extent(block.ravel()), allow_nan)
    return block


def shaped_block(values: Any, shape: tuple[int, ...], writable: bool) -> np.ndarray:
    """A block that is read-only is copied, unless it need not be `writable`."""
    block = np.asanyarray(values, dtype=float, order="C")
    block = block.copy() if writable and not block.flags.writeable else block
    if block.shape != shape:
        raise FoulPlay(f"the sequence gave a block of shape {block.shape} in place of {shape}")
    return block


def require_finite(
    block: np.ndarray, start: int, ends: tuple[float, float], allow_nan: bool = False
) -> None:
    """`ends` is the block's `extent`."""
    if all(map(math.isfinite, ends)):
        return
    bad = np.isinf(block) if allow_nan else ~np.isfinite(block)
    if bad.any():
        raise FoulPlay(f"round {first_round(bad, start)}: the sequence gave NaN or infinity")


def require_among(values: np.ndarray, start: int, first: int, second: int, what: str) -> None:
    """Raise `FoulPlay` unless each value in a block is one of these two."""
    bad = (values != first) & (values != second)
    if bad.any():
        found = f"{values[bad][0]:g}, not {first} or {second}"
        raise FoulPlay(f"round {first_round(bad, start)}: the sequence gave {what} {found}")


def first_round(mask: np.ndarray, start: int) -> int:
    """The number of the first round in which a block's mask is true, counted from 1."""
    return start + int(np.argwhere(mask)[0, 0]) + 1


def require_in_every_round(is_fine: np.ndarray, what: str) -> None:
    """For a check of a sequence: the first round that is not fine has `what`."""
    if not is_fine.all():
        raise Fault(f"Round {first_round(~is_fine, 0)} has {what}.")
