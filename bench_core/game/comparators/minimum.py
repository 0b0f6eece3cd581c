"""A bracket on the least of sum loss(w . x, y) + penalty/2 |w|^2 over a domain.

The upper end is the value at a feasible point. The lower end is the exact minimum of a sum of
tangents, each below its loss. So the bracket is sound whether or not the search converged.

The loss is called only at predictions that the domain reaches, and continued straight beyond.

The search is Newton's method, projected in its own metric. A loss with a kink is smoothed by
the method of multipliers. Past a few hundred dimensions, accelerated gradients replace Newton.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bench_core.contracts.domains import Domain
from bench_core.errors import CannotPlay, FoulPlay
from bench_core.game.comparators.pointwise import Pointwise, Tangents, reach
from bench_core.maths.vectors import norms

TOLERANCE = 1e-9
_FLAT = 1e-12
"""Tangents count as summing to a constant if changing each feature by this share would do it."""
_NEWTON_DIMENSIONS = 600
_SMOOTHING_STEPS = 14
_RESTARTS = 3
_VALUES_AT_ONCE = 2**24


class Bracket(NamedTuple):
    """A point, and two numbers between which the least total loss certainly lies."""

    point: np.ndarray
    lower: float
    upper: float
    """The loss of `point`."""

    @property
    def width(self) -> float:
        return self.upper - self.lower


def minimise(
    features: Any,
    targets: np.ndarray,
    loss: Pointwise,
    domain: Domain,
    penalty: float = 0.0,
    near: np.ndarray | None = None,
) -> Bracket:
    """Bracket the least total of a convex loss over a domain.

    `features` may be sparse. `near` is a feasible point to start from.
    """
    if loss.loss.minimum == -np.inf and domain.radius == np.inf and not penalty:
        raise CannotPlay("a loss with no minimum needs a bounded domain or a penalty")
    start = domain.start() if near is None else near
    search = _Search(features, targets, loss, domain, penalty, start)
    for _ in range(_SMOOTHING_STEPS if search.width else _RESTARTS):
        tangents = search.newton() if domain.dimension <= _NEWTON_DIMENSIONS else search.gradients()
        if search.is_done():
            break
        search.multipliers, search.width = tangents.slopes, search.width / 5
    if search.upper == np.inf:
        raise FoulPlay("no point was found at which the loss is finite in every round")
    # A prediction near 0 is a sum of larger terms, and no more exact than they are.
    terms = np.abs(search.slopes(features @ search.best)) @ norms(features)
    rounding = search.rounding + 1e-15 * (search.scale + terms * np.linalg.norm(search.best))
    if search.lower > search.upper + 1e6 * rounding + 1e-6 * abs(search.upper):
        raise FoulPlay("the loss lies below a tangent: it is not convex, or its slope is wrong")
    return Bracket(search.best, min(search.lower, search.upper), search.upper)


class _Search:
    def __init__(
        self,
        features: Any,
        targets: np.ndarray,
        loss: Pointwise,
        domain: Domain,
        penalty: float,
        start: np.ndarray,
    ) -> None:
        self.features, self.targets, self.loss = features, targets, loss
        self.domain, self.penalty = domain, penalty
        self.point = self.best = start
        self.lower, self.upper, self.rounding = len(targets) * loss.loss.minimum, np.inf, 0.0
        self._ends = _inner_ends(features, domain, loss.loss.defined_on)
        self.scale = np.abs(loss.values(np.clip(0.0, *self._ends.T), targets)).sum()
        self._consider(start)
        self.multipliers: np.ndarray | float = 0.0
        self.width = self._first_width() if loss.loss.smoothness is None else 0.0
        self._damping = 1e-2 if self.width else 1e-6
        self._step = 1.0

    def _first_width(self) -> float:
        """A tenth of a typical error, per unit of slope."""
        slopes = self.slopes(self.features @ self.point)
        typical = (self.upper - self.lower) / len(self.targets)
        return 0.1 * (typical if 0 < typical < np.inf else 1.0) / (float(np.mean(slopes**2)) or 1.0)

    @property
    def _slack(self) -> float:
        # At a kink the last digit would cost as much as all the others.
        size = abs(self.upper) if self.upper < np.inf else self.scale
        return float(TOLERANCE * (10 if self.width else 1) * size + self.rounding)

    def _consider(self, point: np.ndarray) -> None:
        """Keep a feasible point if it is the best so far."""
        predictions = self.features @ point
        low, high = self.loss.loss.defined_on
        if predictions.min() <= low or predictions.max() >= high:
            return
        with np.errstate(divide="ignore", invalid="ignore"):
            values = self.loss.values(predictions, self.targets)
        if values.min() < self.loss.loss.minimum - 1e-9 * max(np.abs(values).max(), self.scale):
            raise FoulPlay(
                f"the loss took the value {values.min():g}, "
                f"below its `minimum` of {self.loss.loss.minimum:g}"
            )
        if (value := float(values.sum() + self.penalty / 2 * point @ point)) < self.upper:
            self.best, self.upper = point, value
            sizes = np.abs(self.slopes(predictions) * predictions)
            self.rounding = float(1e-15 * sizes.sum() + 1e-22 * self.scale)

    def slopes(self, predictions: np.ndarray) -> np.ndarray:
        return self.loss.tangents(predictions, self.targets, 0.0, self._ends).slopes

    def _tangents(self, predictions: np.ndarray) -> Tangents:
        shifted = predictions + self.width * self.multipliers
        return self.loss.tangents(shifted, self.targets, self.width, self._ends)

    def _excess(self, tangents: Tangents, pull: np.ndarray) -> float:
        """How far the point is from minimising the tangents and the penalty. Raises `lower`."""
        offset = float(tangents.offsets.sum())

        def at(point: np.ndarray) -> float:
            return float(offset + pull @ point + self.penalty / 2 * point @ point)

        here = at(self.point)
        if self.penalty:
            least = at(self.domain.project(-pull / self.penalty))
        else:
            least = offset - float(self.domain.support(-pull))
            if here - least > self._slack / 4 and self._is_flat(tangents.slopes, pull):
                least = max(least, min(offset, here))
        self.lower = max(self.lower, least)
        return here - least

    def _is_flat(self, slopes: np.ndarray, pull: np.ndarray) -> bool:
        """With no boundary and no penalty, this is the only certificate that there is."""
        if pull @ pull > _FLAT**2 * self._size * (slopes @ slopes):
            return False
        return bool((np.abs(pull) <= _FLAT * (abs(self.features).T @ np.abs(slopes))).all())

    @cached_property
    def _size(self) -> float:
        """The sum of the features' squares."""
        return float(np.sum(norms(self.features) ** 2))

    def is_done(self) -> bool:
        self.point = self.domain.project(self.point)
        self._consider(self.point)
        return self.upper - self.lower <= self._slack

    def newton(self) -> Tangents:
        predictions = self.features @ self.point
        tangents = self._tangents(predictions)
        stalled = 0
        for _ in range(100):
            pull = self.features.T @ tangents.slopes
            if self._excess(tangents, pull) <= self._slack / 4 or stalled == 4:
                break
            gradient = pull + self.penalty * self.point
            metric = self._metric(tangents.curvatures, gradient)
            target = self.point - np.linalg.solve(metric, gradient)
            direction = self.domain.project_in_metric(target, metric) - self.point
            descent = float(gradient @ direction)
            if not descent < 0:  # a target so distant that its projection was lost to rounding
                stalled, self._damping = stalled + 1, min(self._damping * 1e4, 1.0)
                continue
            length, tangents = self._line_search(predictions, tangents, direction, descent)
            stalled = stalled + 1 if -descent * length < 1e-9 * self._slack else 0
            self._damping = min(max(self._damping * (10 if length < 0.3 else 0.1), 1e-14), 1.0)
            self.point = self.point + length * direction
            predictions = self.features @ self.point
        return tangents

    @cached_property
    def _spread(self) -> np.ndarray:
        """The features' second moments, made positive definite."""
        spread = _dense(self.features.T @ self.features)
        diagonal = spread.diagonal()
        return np.asarray(
            spread + np.diag(1e-9 * diagonal + (diagonal == 0) * (diagonal.max() or 1))
        )

    def _metric(self, curvatures: np.ndarray, gradient: np.ndarray) -> np.ndarray:
        curved = np.flatnonzero(curvatures)
        hessian = np.zeros((self.domain.dimension,) * 2)
        for part in np.array_split(curved, len(curved) * len(hessian) // _VALUES_AT_ONCE + 1):
            rows = self.features if len(part) == len(curvatures) else self.features[part]
            roots = np.sqrt(curvatures[part, None])
            scaled = rows.multiply(roots) if hasattr(rows, "multiply") else rows * roots
            hessian += _dense(scaled.T @ scaled)
        # A linear loss has no curvature to go by, so its step is made to cross the domain.
        usual = 1 / self.width if self.width else self.loss.loss.smoothness
        usual = usual or np.linalg.norm(gradient) / (self.domain.radius * self._spread.trace())
        hessian += self._damping * usual * self._spread
        np.fill_diagonal(hessian, hessian.diagonal() * (1 + 1e-13) + self.penalty)
        return np.ascontiguousarray(hessian)

    def _line_search(
        self, predictions: np.ndarray, start: Tangents, direction: np.ndarray, descent: float
    ) -> tuple[float, Tangents]:
        """Nearly the best step up to 1. It uses slopes, which stay accurate where values do not."""
        change = self.features @ direction

        def smoothed(length: float, tangents: Tangents) -> float:
            slopes, point = tangents.slopes, self.point + length * direction
            at = predictions + length * change + self.width * (self.multipliers - slopes / 2)
            return float(tangents.offsets.sum() + slopes @ at + self.penalty / 2 * point @ point)

        low, low_slope, high, high_slope = 0.0, descent, 1.0, np.inf
        length = 1.0
        for attempt in range(40):
            tangents = self._tangents(predictions + length * change)
            pulled = self.penalty * (self.point + length * direction) @ direction
            slope = float(tangents.slopes @ change + pulled)
            if 0.1 * descent <= slope <= 0 or (slope < 0 and length == 1) or attempt == 39:
                break
            # A gentle slope far past the minimum can still be far uphill.
            if 0 < slope <= -0.1 * descent and (
                smoothed(length, tangents) <= smoothed(0, start) + 1e-3 * self._slack
            ):
                break
            if slope < 0:
                low, low_slope = length, slope
            else:
                high, high_slope = length, slope
            share = min(max(low_slope / (low_slope - high_slope), 0.1), 0.9)
            length = low + (high - low) * share * (0.3 if attempt % 3 == 2 else 1)
        return length, tangents

    def gradients(self) -> Tangents:
        """FISTA with backtracking and restarts."""
        ahead, momentum = self.point, 1.0
        for _ in range(300):
            tangents = self._tangents(self.features @ ahead)
            pull = self.features.T @ tangents.slopes
            excess = self._excess(tangents, pull)
            gradient = pull + self.penalty * ahead
            self._step *= 1.2
            while True:
                trial = self.domain.project(ahead - self._step * gradient)
                move = trial - ahead
                moved = self._tangents(self.features @ trial)
                rise = (moved.slopes - tangents.slopes) @ (self.features @ move)
                if rise + self.penalty * move @ move <= move @ move / self._step:
                    break
                self._step /= 2
            is_uphill = move @ (trial - self.point) < 0
            following = 1.0 if is_uphill else (1 + np.sqrt(1 + 4 * momentum**2)) / 2
            ahead = trial + (0.0 if is_uphill else (momentum - 1) / following) * (
                trial - self.point
            )
            self.point, momentum = trial, following
            if excess <= self._slack / 4:
                break
        return moved


def _inner_ends(features: Any, domain: Domain, defined_on: tuple[float, float]) -> np.ndarray:
    """For each example, a row: the ends of the predictions at which the loss may be called.

    They lie a hair inside what the domain reaches, since a loss may be infinite at its edge.
    """
    low, high = np.clip(reach(features, domain), *defined_on)
    hair = 1e-13 * np.where(np.isfinite(high - low), high - low, 1.0)
    return np.column_stack([low + hair, high - hair])


def _dense(matrix: Any) -> np.ndarray:
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
