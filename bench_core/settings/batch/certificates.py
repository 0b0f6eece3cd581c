"""The referee's own evaluation of a solver's iterates, from the weights or multipliers alone."""

from typing import Any, NamedTuple

import numpy as np

from bench_core import Kernel, NotApplicable, Pointwise, Space, kernel_sums
from bench_core.game import FoulPlay, fingerprint, minimise, minimise_with_kernel, remembered
from bench_core.maths import norms
from bench_core.settings.batch.contracts import Iterate
from bench_core.settings.labelled.kernels import require_psd

_FEASIBILITY = 1e-9


class Certificate(NamedTuple):
    reported: dict[str, np.ndarray]
    """Curves, with an entry for each iterate."""
    traced: dict[str, Any]
    """What a theorem may read besides, or in their place."""
    totals: dict[str, Any]
    scores: np.ndarray
    """The answer's scores on the training set."""
    failed_hypothesis: str | None


def scores_of(
    kernel: Kernel | None, features: Any, labels: np.ndarray, iterates: list[Iterate], at: Any
) -> np.ndarray:
    """Each iterate's score, a column each, on the examples `at`."""
    intercepts = np.array([iterate.intercept for iterate in iterates])
    if kernel is None:
        return np.asarray(at @ _stacked(iterates, "weights") + intercepts)
    coefficients = _stacked(iterates, "multipliers") * labels[:, None]
    used = np.flatnonzero(coefficients.any(axis=1))
    return np.asarray(kernel_sums(kernel, features[used], coefficients[used], at) + intercepts)


def _stacked(iterates: list[Iterate], name: str) -> np.ndarray:
    return np.column_stack([getattr(iterate, name) for iterate in iterates]).astype(float)


def _radius(kernel: Kernel | None, features: Any) -> float:
    lengths = np.sqrt(np.abs(kernel.diagonal(features))) if kernel else norms(features)
    return float(lengths.max())


def _not_psd(kernel: Kernel | None, features: Any) -> str | None:
    try:
        if kernel:
            require_psd(kernel, features)
    except NotApplicable as failure:
        return str(failure)
    return None


def certify_soft_margin(
    objective: Any, features: Any, labels: np.ndarray, iterates: list[Iterate]
) -> Certificate:
    weights, multipliers = objective.weights(labels), _stacked(iterates, "multipliers")
    limit = objective.C * weights
    imbalance = np.abs(labels @ multipliers)
    overshoot = np.maximum(np.maximum(-multipliers, multipliers - limit[:, None]), 0)
    infeasible = (overshoot > _FEASIBILITY * limit[:, None]).any(axis=0) | (
        imbalance > _FEASIBILITY * np.maximum(multipliers.sum(axis=0), limit.min())
    )
    if infeasible.any():
        raise FoulPlay(
            f"iteration {iterates[infeasible.argmax()].iteration}: the multipliers must lie in "
            "[0, C], times any class weight, and balance the two classes, or they certify nothing"
        )
    scores = scores_of(objective.kernel, features, labels, iterates, features)
    margins = labels[:, None] * scores
    intercepts = np.array([iterate.intercept for iterate in iterates])
    squared_norm = (multipliers * labels[:, None] * (scores - intercepts)).sum(axis=0)
    hinge = (weights[:, None] * np.maximum(0, 1 - margins)).sum(axis=0)
    primal = squared_norm / 2 + objective.C * hinge
    dual = multipliers.sum(axis=0) - squared_norm / 2

    final, shortfall = multipliers[:, -1], 1 - margins[:, -1]
    supports, bounded = final > 1e-12 * final.max(), final >= limit * (1 - 1e-12)
    # Only a point at the bound may have slack, so the others' shortfall is an infeasibility.
    slack = np.where(bounded, np.maximum(shortfall, 0), 0)
    totals = {
        "intercept": intercepts[-1],
        "support_vectors": supports.sum(),
        "support_vectors_on_margin": (supports & ~bounded).sum(),
        "support_vectors_inside_margin": bounded.sum(),
        "kkt_stationarity": imbalance[-1],
        "kkt_primal_feasibility": max((shortfall - slack).max(), 0.0),
        "kkt_dual_feasibility": overshoot[:, -1].max(),
        "kkt_complementary_slackness": (final / limit * np.abs(shortfall - slack)).max(),
    }
    reported = {"objective": primal, "dual_objective": dual, "duality_gap": primal - dual}
    traced = {
        "radius": np.full(len(primal), _radius(objective.kernel, features)),
        "multiplier_sum": multipliers.sum(axis=0),
        "weight_sum": np.full(len(primal), weights.sum()),
    }
    if not (failure := _not_psd(objective.kernel, features)):
        reported["gap"] = primal - dual.max()
        width = np.full(len(primal), primal.min() - dual.max())
        traced |= {"gap": primal - primal.min(), "uncertainty": width}
    return Certificate(reported, traced, totals, scores[:, -1], failure)


def certify_objective(
    objective: Any, features: Any, targets: np.ndarray, iterates: list[Iterate]
) -> Certificate:
    kernel, penalty, size = objective.kernel, objective.penalty, len(targets)
    loss = Pointwise(objective.loss)
    scores = scores_of(kernel, features, targets, iterates, features)
    if kernel:
        squared_norm = (_stacked(iterates, "multipliers") * targets[:, None] * scores).sum(axis=0)
    else:
        squared_norm = (_stacked(iterates, "weights") ** 2).sum(axis=0)
    primal = penalty / 2 * squared_norm + loss.values(scores, targets[:, None]).mean(axis=0)
    radius = _radius(kernel, features)
    traced: dict[str, Any] = {"radius": np.full(len(primal), radius), "smoothness": None}
    if failure := _not_psd(kernel, features):
        traced["start_distance"] = np.full(len(primal), np.nan)
        return Certificate({"objective": primal}, traced, {}, scores[:, -1], failure)

    if kernel:
        gram = np.require(kernel.gram(features, features), float, ["C", "W"])
        lower, upper, distance = remembered(
            fingerprint(gram, targets, objective.loss, penalty),
            lambda: minimise_with_kernel(gram, targets, loss, size * penalty),
        )
    else:
        point, lower, upper = remembered(
            fingerprint("objective", features, targets, objective.loss, penalty),
            lambda: minimise(features, targets, loss, Space(features.shape[1]), size * penalty),
        )
        # As with logistic loss on separable data, where the infimum is never reached.
        recedes = not penalty and loss.values(features @ (2 * point), targets).sum() < upper / 2
        distance = np.inf if recedes else float(np.linalg.norm(point))
        if objective.loss.smoothness is not None:
            traced["smoothness"] = smoothness_of(features, objective.loss.smoothness, penalty)
    if primal.min() < upper / size:  # the gap is then measured to the solver's own point
        distance = max(distance, float(np.sqrt(max(squared_norm[primal.argmin()], 0))))
    if penalty:  # a value that is right to nine digits fixes the point to only half as many
        distance += np.sqrt(2 * (max(upper - lower, 0) + 1e-14 * abs(upper)) / (size * penalty))
    lower, upper = lower / size, min(upper / size, primal.min())
    traced["uncertainty"] = np.full(len(primal), max(upper - lower, 0))
    traced["start_distance"] = np.full(len(primal), distance)
    totals = {"optimum": upper, "comparator_uncertainty": max(upper - lower, 0)}
    return Certificate(
        {"objective": primal, "gap": primal - upper}, traced, totals, scores[:, -1], None
    )


def smoothness_of(features: Any, curvature: float, penalty: float) -> float:
    """The Lipschitz constant of the gradient of a mean loss with this curvature, plus a penalty."""
    count, width = features.shape
    if min(count, width) <= 1000:
        gram = features.T @ features if width <= count else features @ features.T
        largest = np.linalg.eigvalsh(gram.toarray() if hasattr(gram, "toarray") else gram)[-1]
    else:
        from scipy.sparse.linalg import svds

        largest = svds(features, k=1, return_singular_vectors=False, random_state=0)[0] ** 2
    return float(curvature * largest / count + penalty)
