"""The verdict on a bound in expectation, from all the repeats together.

A bound on each expert limits each one's mean, and not the mean of each game's worst.

Regret is skewed: thirty repeats can all miss the rare game that brings the mean down. So a
violation is found by betting, which needs a lower limit on the score that is known beforehand. A
gambler stakes a share of their wealth on each repeat exceeding the bound. If the bound is true the
game is at best fair, and by Markov's inequality the wealth grows a hundredfold with probability at
most 1%.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bench_core.referee.ratios import ROUNDING
from bench_core.referee.statistics import half_width

CONFIDENCE = 0.99
REPEATS_TO_HOLD = 30
_STAKES = np.array([0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])
"""The gambler splits the wealth evenly among these shares."""
_MORE_REPEATS = "it takes more to rule out a rare lucky game"
_NO_LIMIT = (
    "a rare lucky game cannot be ruled out, since no limit is known beforehand on how far below "
    "the bound a game can fall. That takes a lower limit on the quantity, and a bound that reads "
    "nothing random"
)


def judge(
    curves: Sequence[Mapping[str, np.ndarray]],
    failed: int,
    false_alarms: float = 1,
    exempt: int = 0,
) -> dict[str, Any]:
    """The columns that every repeat carries.

    `failed` counts the repeats that left no curve, and `exempt` those of them that the theorem does
    not cover. Any other may have been the luckiest game there is.
    """
    rounds = curves[0]["round"]
    for curve in curves:
        rounds = np.intersect1d(rounds, curve["round"][np.isfinite(curve["bound"])])
    if not len(rounds):
        return _verdict("undecided", "the repeats have no checkpoint with a finite bound in common")
    experts = curves[0]["each_bound"].shape[1] if "each_bound" in curves[0] else 1
    checked, rounds = rounds, np.repeat(rounds, experts)

    def stacked(name: str) -> np.ndarray:
        """A row for each repeat, and a column for each checkpoint and expert."""
        known = (c.get(f"each_{name}", c.get(name, 0 * c["round"])) for c in curves)
        at = (np.searchsorted(c["round"], checked) for c in curves)
        kept = np.array([values[rows] for values, rows in zip(known, at, strict=True)])
        shape = len(curves), len(checked), experts
        return np.broadcast_to(kept.reshape(*shape[:2], -1), shape).reshape(len(curves), -1)

    repeats, bound, measured = len(curves), stacked("bound"), stacked("measured")
    is_finite = np.isfinite(bound).all(axis=0)  # a bound may say nothing of some experts
    bound, measured = np.where(is_finite, bound, 1.0), np.where(is_finite, measured, 0.0)
    sizes = np.maximum(np.abs(bound), np.abs(measured)).max(axis=0)
    rounding = np.fmax(ROUNDING * sizes, stacked("bound_tolerance").max(axis=0))
    excess, least = measured - bound - rounding, _shared_limit(stacked("least"), rounding)
    room = np.maximum(bound + rounding - least, rounding)
    evidence = log_wealth(np.maximum(excess, -room), room, experts, lost=failed - exempt)
    mean = f"the mean over {repeats:,} repeats"
    if repeats > 1 and np.logaddexp.reduce(evidence) >= -np.log(min(1 - CONFIDENCE, false_alarms)):
        proven = evidence >= min(evidence.max(), -np.log(1 - CONFIDENCE))
        first = int(rounds[proven.argmax()])
        reason = f"round {first}: {mean} lies above the bound, with {CONFIDENCE:.0%} confidence"
        return _verdict("violated", reason, first)
    level = 1 - (1 - CONFIDENCE) / len(rounds)
    if (above := excess.mean(axis=0) - half_width(excess, level) > 0).any():
        why = _MORE_REPEATS if np.isfinite(least[above]).any() else _NO_LIMIT
        reason = f"round {rounds[above.argmax()]:.0f}: {mean} lies above the bound, but {why}"
        return _verdict("undecided", reason)
    if failed:
        reason = f"a bound in expectation needs every repeat, and {failed} did not finish"
        return _verdict("undecided", reason)
    if repeats < REPEATS_TO_HOLD:
        reason = f"a bound in expectation needs {REPEATS_TO_HOLD} repeats, and there are {repeats}"
        return _verdict("undecided", reason)
    most, interval = excess + stacked("uncertainty"), f"the {CONFIDENCE:.0%} interval of {mean}"
    below = most.mean(axis=0) + half_width(most, level) <= 0
    if any("trivial_limit" in curve for curve in curves):
        # A trivial bound can vary so much between repeats that the interval says nothing.
        below |= (most <= 0).all(axis=0)
    if below.all():
        reason = f"{interval} lies below the bound at every checkpoint; evidence, not proof"
        return _verdict("holds", reason)
    reason = f"round {rounds[below.argmin()]:.0f}: {interval} straddles the bound"
    if excess.mean(axis=0)[below.argmin()] > 0:
        reason += ", and the mean lies above it"
    return _verdict("undecided", reason)


def _shared_limit(least: np.ndarray, rounding: np.ndarray) -> np.ndarray:
    """The lower limit at each checkpoint. One that differs between repeats was not known."""
    lowest = least.min(axis=0)
    slack = 2 * np.maximum(rounding, ROUNDING * np.nan_to_num(np.abs(lowest), posinf=0))
    return np.where(least.max(axis=0) <= lowest + slack, lowest, -np.inf)


def log_wealth(excess: np.ndarray, room: np.ndarray, experts: int = 1, lost: int = 0) -> np.ndarray:
    """The log of what the gambler ends with at each checkpoint, from a total of 1.

    `excess` has a row per repeat, and is never below `-room`. Each of `lost` more repeats costs
    the whole stake. Half of the wealth is spread over the checkpoints, and half put on the last.
    """
    returns = excess / np.where(room > 0, room, 1)
    growth = [np.log1p(s * returns).sum(axis=0) + lost * np.log1p(-s) for s in _STAKES]
    shares = np.full(returns.shape[1], 0.5 / returns.shape[1])
    shares[-experts:] += 0.5 / experts
    return np.asarray(np.logaddexp.reduce(growth) + np.log(shares / len(_STAKES)))


def _verdict(verdict: str, reason: str, first: int | None = None) -> dict[str, Any]:
    return {"verdict": verdict, "first_violation": first, "reason": reason}
