"""Measured against bound: whether it is exceeded, and the ratio of the two."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bench_core.compiler import accelerated, as_floats
from bench_core.referee.rounding import OF_OWN_SIZE

Curve = Mapping[str, np.ndarray]


def ratios(measured: np.ndarray, bound: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """measured / bound, but never above 1 by rounding alone.

    It is NaN where the bound is infinite, or so near 0 that the ratio would be noise.

    >>> ratios(np.array([1, 3e-9, 3e-9]), np.array([4, 2e-9, 1e-150]), np.full(3, 1e-9)).tolist()
    [0.25, 1.0, nan]
    """
    ratio = measured / np.where((bound > tolerance) & (bound < np.inf), bound, np.nan)
    return np.where(measured > bound + tolerance, ratio, np.minimum(ratio, 1))


def tolerance_of(curve: Curve) -> np.ndarray:
    """What was forgiven at each checkpoint."""
    least = OF_OWN_SIZE * np.abs(curve["measured"])
    return np.asarray(np.fmax(curve.get("bound_tolerance", np.nan), least))


def ratios_of_repeats(curves: Sequence[Curve], failure_probability: float | None) -> np.ndarray:
    """At each checkpoint: the ratio of the means, or for a bound with a probability, of a repeat
    that is as bad as that probability allows. A bound on each expert gives its largest."""
    rounds, prefix = len(curves[0]["round"]), "each_" if "each_bound" in curves[0] else ""
    if len(curves) == 1 and not (prefix or failure_probability):
        return ratios(curves[0]["measured"], curves[0]["bound"], tolerance_of(curves[0]))
    measured, bound = (
        np.array([curve[prefix + name].reshape(rounds, -1) for curve in curves])
        for name in ("measured", "bound")
    )
    tolerance = np.array([tolerance_of(curve) for curve in curves])[..., None]
    if failure_probability:
        each = np.nan_to_num(ratios(measured, bound, tolerance), nan=-1e9)
        found = np.quantile(each, 1 - min(failure_probability, 1), axis=0)
    else:
        found = ratios(measured.mean(axis=0), bound.mean(axis=0), tolerance.mean(axis=0))
    return np.asarray(np.fmax.reduce(found, axis=1))


def rate_reason(constant: float) -> str:
    """What is said of a rate that needs this constant on some game."""
    needed = (
        f"here it needs the constant {constant:.3g}" if constant > 0 else "here any constant does"
    )
    return f"one game cannot refute a rate: {needed}. `bench worst-case` tests whether that grows"


class Finding(NamedTuple):
    """What a block of one game shows. A position of -1 means that there is none."""

    largest_ratio: float
    peak: int
    first_invalid: int
    first_violated: int
    first_undecided: int
    checked_rounds: int


class Scan(NamedTuple):
    """A block's measurements beside their limits, with a row for each game."""

    measured: np.ndarray
    bound: np.ndarray
    """Both are those of the expert nearest its bound, in each round."""
    findings: list[Finding]


def scan(
    values: np.ndarray, limits: np.ndarray, rounding: np.ndarray, widths: np.ndarray | None
) -> Scan:
    """`rounding` is what each round is forgiven, and `widths` how much larger its values may be."""
    games, rounds = values.shape[:2]
    values, limits = (as_floats(each).reshape(games, rounds, -1) for each in (values, limits))
    nearest = np.empty((games, 2, rounds if values.shape[2] > 1 else 0))
    bracket = as_floats(np.empty((games, 0)) if widths is None else widths)
    largest, places = np.empty(games), np.empty((games, 5), np.int64)
    _scan_games(values, limits, as_floats(rounding), bracket, nearest, largest, places)
    findings = list(map(Finding, largest.tolist(), *places.T.tolist()))
    if nearest.size:
        return Scan(nearest[:, 0], nearest[:, 1], findings)
    return Scan(values[..., 0], limits[..., 0], findings)


@accelerated
def _scan_games(
    values: np.ndarray,
    limits: np.ndarray,
    rounding: np.ndarray,
    widths: np.ndarray,
    nearest_pairs: np.ndarray,
    largest: np.ndarray,
    places: np.ndarray,
) -> None:
    for n in range(len(values)):
        largest[n], places[n, 0], places[n, 1], places[n, 2], places[n, 3], places[n, 4] = _scan(
            values[n], limits[n], rounding[n], widths[n], nearest_pairs[n]
        )


def _scan(
    values: np.ndarray,
    limits: np.ndarray,
    rounding: np.ndarray,
    widths: np.ndarray,
    nearest_pairs: np.ndarray,
) -> tuple[float, int, int, int, int, int]:
    """`ratios` and the verdict in one compiled pass, since this runs for every round.

    `widths` and `nearest_pairs`, which gets each round's value and limit, may have no rounds.
    """
    largest, peak, violated, undecided, checked = -np.inf, -1, -1, -1, 0
    for t in range(len(values)):
        nearest, worst, width = 0, -np.inf, widths[t] if len(widths) else 0.0
        if values.shape[1] == 1 and _is_far_below(values[t, 0] + abs(width), limits[t, 0], largest):
            checked += limits[t, 0] < np.inf
            continue
        for i in range(values.shape[1]):
            value, limit = values[t, i], limits[t, i]
            if np.isnan(value) or np.isnan(limit):
                return largest, peak, t, violated, undecided, checked
            tolerance = max(rounding[t], OF_OWN_SIZE * abs(value))
            ratio = closeness = value / limit if 0 < limit < np.inf else -np.inf
            if value > limit + tolerance:
                closeness = ratio if limit > tolerance else np.inf
                violated = t if violated < 0 else violated
            else:
                ratio = min(ratio, 1.0)
                if value + width > limit + tolerance and undecided < 0:
                    undecided = t
            if limit > tolerance and ratio > largest:
                largest, peak = ratio, t
            if closeness > worst or (worst == -np.inf and value > values[t, nearest]):
                nearest, worst = i, closeness
        if nearest_pairs.size:
            nearest_pairs[0, t], nearest_pairs[1, t] = values[t, nearest], limits[t, nearest]
        checked += limits[t, nearest] < np.inf
    return largest, peak, -1, violated, undecided, checked


def _is_far_below(value: float, limit: float, largest_ratio: float) -> bool:
    """Whether a round can change neither the verdict nor the ratio, as most of a long game's."""
    if limit == np.inf:
        return value < limit
    return largest_ratio > 0 and value < 0.999 * min(largest_ratio, 1.0) * limit and limit > 0
