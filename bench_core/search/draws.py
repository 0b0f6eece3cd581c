"""The random choices that the search makes."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def pick(rng: np.random.Generator, values: Sequence[Any]) -> Any:
    return values[int(rng.integers(len(values)))]


def log_uniform(rng: np.random.Generator, low: int, high: int) -> int:
    return min(int(low * ((high + 1) / low) ** rng.random()), high)


def cell_values(rng: np.random.Generator, shape: Any) -> np.ndarray:
    """Mostly the ends of the range, and otherwise its middle, near one of these, or anywhere."""
    marks = rng.choice([0.0, 1.0, 0.5], shape, p=[0.44, 0.44, 0.12])
    near = np.abs(marks - rng.normal(size=shape) * 10 ** rng.uniform(-3, -1))
    kind = rng.random(shape)
    values = np.where(kind < 0.78, marks, np.where(kind < 0.88, near, rng.random(shape)))
    return np.asarray(np.where(values > 1, 2 - values, values).clip(0, 1))


def nudged(rng: np.random.Generator, values: np.ndarray) -> np.ndarray:
    step = rng.normal(size=values.shape) * 10 ** rng.uniform(-3, -0.3)
    return np.asarray((values + step).clip(0, 1))
