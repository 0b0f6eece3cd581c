"""What the report needs to draw a decision boundary in the plane."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench_core.game import Columns
from bench_core.settings.labelled.examples import dense

_GRID_SIDE = 60
_MOST_POINTS = 2000


def boundary(
    features: Any,
    labels: np.ndarray,
    score: Callable[[np.ndarray], np.ndarray],
    multipliers: np.ndarray | None = None,
) -> dict[str, Columns]:
    points = dense(features[:_MOST_POINTS])
    low, high = points.min(axis=0), points.max(axis=0)
    padding = 0.08 * np.where(high > low, high - low, 1)
    axes = np.linspace(low - padding, high + padding, _GRID_SIDE).T
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    if multipliers is None:
        multipliers = np.full(len(points), np.nan)
    return {
        "surfaces": {"x1": grid[:, 0], "x2": grid[:, 1], "score": score(grid)},
        "points": {
            "x1": points[:, 0],
            "x2": points[:, 1],
            "label": labels[:_MOST_POINTS],
            "multiplier": multipliers[:_MOST_POINTS],
        },
    }
