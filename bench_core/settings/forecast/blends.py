"""The best fixed blends of some forecasts, in hindsight."""

import numpy as np

from bench_core import Pointwise, Simplex, Space
from bench_core.game import Bracket, fingerprint, minimise, remembered


def fill_sleepers(forecasts: np.ndarray) -> np.ndarray:
    """For the comparators, a sleeping expert repeats the mean of those awake.

    That depends on no learner, so all of them are measured against the same oracles.
    """
    return np.where(np.isnan(forecasts), np.nanmean(forecasts, axis=1, keepdims=True), forecasts)


def best_blends(
    forecasts: np.ndarray, outcomes: np.ndarray, loss: Pointwise
) -> tuple[Bracket, Bracket]:
    """The best convex blend, and the best linear one with no intercept."""

    def solve() -> tuple[Bracket, Bracket]:
        # A level far above the errors costs digits, and most losses do not depend on it.
        level = outcomes if _depends_only_on_errors(loss, forecasts, outcomes) else 0 * outcomes
        convex = minimise(
            forecasts - level[:, None], outcomes - level, loss, Simplex(forecasts.shape[1])
        )
        # Forecasts of one quantity are nearly collinear, so search in an orthonormal basis.
        basis, sizes, rotation = np.linalg.svd(forecasts, full_matrices=False)
        rank = max(int((sizes > sizes[0] * 1e-12).sum()), 1)
        basis, sizes, rotation = (
            np.ascontiguousarray(basis[:, :rank]),
            sizes[:rank],
            rotation[:rank],
        )
        linear = minimise(
            basis, outcomes, loss, Space(rank), near=sizes * (rotation @ convex.point)
        )
        weights = rotation.T @ (linear.point / np.where(sizes > 0, sizes, 1))
        return convex, linear._replace(point=weights)

    return remembered(fingerprint("blends", forecasts, outcomes, loss.loss), solve)


def _depends_only_on_errors(loss: Pointwise, forecasts: np.ndarray, outcomes: np.ndarray) -> bool:
    if loss.loss.needs_positive_targets:
        return False
    errors = forecasts - outcomes[:, None]
    return np.array_equal(
        loss.values(errors, np.zeros(1)), loss.values(forecasts, outcomes[:, None])
    )
