"""A bracket on the least of sum loss(f(x), y) + penalty/2 |f|^2 over a kernel's space.

The method is dual coordinate ascent, whose value is a lower limit at every step.
"""

from typing import Any

import numpy as np

from bench_core.compiler import accelerated
from bench_core.errors import FoulPlay
from bench_core.game.comparators.minimum import TOLERANCE
from bench_core.game.comparators.pointwise import EVERYWHERE, Pointwise, envelope_tangent
from bench_core.maths.vectors import add_scaled


def minimise_with_kernel(
    gram: np.ndarray, targets: np.ndarray, loss: Pointwise, penalty: float
) -> tuple[float, float, float]:
    """Bracket the least penalised loss in a kernel's space: both ends, and the minimiser's norm."""
    if not penalty:
        raise FoulPlay("an objective with a kernel needs a penalty above 0")
    slopes, offsets, scores = np.zeros((3, len(targets)))
    rng = np.random.default_rng(0)
    for _ in range(400):
        for _ in range(5):
            order = rng.permutation(len(targets))
            loss.players.run(_ascend, gram, targets.copy(), penalty, order, slopes, offsets, scores)
        scores[:] = gram @ slopes / -penalty
        squared_norm = max(float(-slopes @ scores / penalty), 0.0)
        upper = loss.values(scores, targets).sum() + penalty / 2 * squared_norm
        lower = offsets.sum() - penalty / 2 * squared_norm
        if upper - lower <= TOLERANCE * abs(upper):
            break
    return float(lower), float(upper), float(np.sqrt(squared_norm))


@accelerated
def _ascend(
    loss: Any,
    gram: np.ndarray,
    targets: np.ndarray,
    penalty: float,
    order: np.ndarray,
    slopes: np.ndarray,
    offsets: np.ndarray,
    scores: np.ndarray,
) -> None:
    for i in order:
        width = max(float(gram[i, i]), 0.0) / penalty
        slope, offsets[i], _ = envelope_tangent(
            loss, scores[i] + width * slopes[i], targets[i], width, EVERYWHERE
        )
        if slope != slopes[i]:
            add_scaled(scores, (slopes[i] - slope) / penalty, gram[i])
            slopes[i] = slope
