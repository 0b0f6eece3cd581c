"""The random choices that the search makes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_MARKS, _UP_TO_MARK = np.array([0.0, 1.0, 0.5]), np.array([0.44, 0.88])


def pick(rng: np.random.Generator, values: Sequence[Any]) -> Any:
    return values[int(rng.integers(len(values)))]


def log_uniform(rng: np.random.Generator, low: int, high: int) -> int:
    return min(int(low * ((high + 1) / low) ** rng.random()), high)


def cell_values(rng: np.random.Generator, shape: Any) -> np.ndarray:
    """Mostly the ends of the range, and otherwise its middle, near one of these, or anywhere."""
    marks = _MARKS[_UP_TO_MARK.searchsorted(rng.random(shape), "right")]
    near = np.abs(marks - rng.normal(size=shape) * 10 ** rng.uniform(-3, -1))
    kind = rng.random(shape)
    values = np.where(kind < 0.78, marks, np.where(kind < 0.88, near, rng.random(shape)))
    return np.asarray(np.minimum(values, 2 - values))


def nudged(rng: np.random.Generator, values: np.ndarray) -> np.ndarray:
    step = rng.normal(size=values.shape) * 10 ** rng.uniform(-3, -0.3)
    return np.asarray((values + step).clip(0, 1))
