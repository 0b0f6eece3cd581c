"""The verdict on a bound in expectation, from all the repeats together.

The referee bets on the repeats exceeding the bound, and also on their staying below it. Winning
the first bet refutes the bound, and needs a lower limit on the quantity. Winning the second
confirms it, and needs an upper limit. A bound on each expert limits each one's mean, and not the
mean of each game's worst.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bench_core import limits
from bench_core.referee.betting import log_wealth, repeats_to_win, rounded_up
from bench_core.referee.rounding import OF_OWN_SIZE
from bench_core.referee.statistics import half_width
from bench_core.referee.verdicts import Verdict
from bench_core.text import counted

CONFIDENCE = 0.99
_ODDS = 100
SEEMS_TRUE = "_seems_true"
"""Marks an undecided claim on which more repeats are unlikely to find a violation."""
_VARIES = "each repeat poses another problem, with a bound or a range of its own"


def judge(
    curves: Sequence[Mapping[str, np.ndarray]],
    failed: int,
    false_alarms: float = 1,
    exempt: int = 0,
    missing_limits: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """The columns that every repeat carries.

    `failed` counts the repeats that left no curve, and `exempt` those of them that the theorem does
    not cover. Any other may have been the luckiest game there is. `missing_limits` says why no
    `least` or `most` is known.
    """
    rounds = curves[0]["round"]
    for curve in curves:
        rounds = np.intersect1d(rounds, curve["round"][np.isfinite(curve["bound"])])
    if not len(rounds):
        return _verdict(
            Verdict.UNDECIDED, "the repeats have no checkpoint with a finite bound in common"
        )
    repeats = _Repeats(curves, rounds, missing_limits or {})
    if first := repeats.refuted_at(max(_ODDS, 1 / false_alarms), lost=failed - exempt):
        reason = f"{repeats.mean} lies above the bound, with {CONFIDENCE:.0%} confidence"
        return _verdict(Verdict.VIOLATED, f"round {first}: {reason}", first)
    if (repeats.excess.mean(axis=0) > 0).any():
        return _verdict(Verdict.UNDECIDED, repeats.why_not_refuted())
    if failed:
        reason = f"a bound in expectation needs every repeat, and {failed} did not finish"
        return _verdict(Verdict.UNDECIDED, reason)
    if doubt := repeats.why_not_confirmed():
        return _verdict(Verdict.UNDECIDED, doubt) | {SEEMS_TRUE: repeats.seem_below}
    reason = f"{repeats.mean} lies below the bound at every checkpoint"
    return _verdict(Verdict.HOLDS, f"{reason}, with {CONFIDENCE:.0%} confidence")


class _Repeats:
    """Their results as arrays: a row for each repeat, a column for each checkpoint and expert."""

    def __init__(
        self,
        curves: Sequence[Mapping[str, np.ndarray]],
        rounds: np.ndarray,
        missing_limits: Mapping[str, str],
    ) -> None:
        self._curves, self._missing_limits = curves, missing_limits
        self._experts = curves[0]["each_bound"].shape[1] if "each_bound" in curves[0] else 1
        self._places = [np.searchsorted(curve["round"], rounds) for curve in curves]
        self._rounds = np.repeat(rounds, self._experts)
        self.mean = f"the mean over {counted(len(curves), 'repeat')}"

        bound, measured = self._stacked("bound"), self._stacked("measured")
        is_limited = np.isfinite(bound).all(axis=0)  # a bound may say nothing of some experts
        bound, measured = np.where(is_limited, bound, 1.0), np.where(is_limited, measured, 0.0)
        sizes = np.maximum(np.abs(bound), np.abs(measured)).max(axis=0)
        rounding = np.fmax(OF_OWN_SIZE * sizes, self._stacked("bound_tolerance").max(axis=0))
        self.excess = measured - bound - rounding
        self._slack = -self.excess - self._stacked("uncertainty")

        least = -_shared(-self._stacked("least", -np.inf), rounding)
        self._room_below = np.maximum(bound + rounding - least, rounding)
        above = np.where(is_limited, self._stacked("most", np.inf) - bound - rounding, 0.0)
        self._room_above = np.where((above <= 0).all(axis=0), 0.0, _shared(above, rounding))

    def _stacked(self, name: str, otherwise: float = 0.0) -> np.ndarray:
        known = (
            c.get(f"each_{name}", c.get(name, np.full(len(c["round"]), otherwise)))
            for c in self._curves
        )
        kept = np.array([values[rows] for values, rows in zip(known, self._places, strict=True)])
        shape = *kept.shape[:2], self._experts
        return np.broadcast_to(kept.reshape(*shape[:2], -1), shape).reshape(len(kept), -1)

    @property
    def _shares(self) -> np.ndarray:
        """Any checkpoint may refute the bound, so they share the wealth: half goes to the last."""
        shares = np.full(len(self._rounds), 0.5 / len(self._rounds))
        shares[-self._experts :] += 0.5 / self._experts
        return shares

    def refuted_at(self, odds: float, lost: int) -> int | None:
        """The first round at which the mean is shown to be above the bound, if there is one."""
        evidence = log_wealth(self.excess, self._room_below, lost) + np.log(self._shares)
        if np.logaddexp.reduce(evidence) < np.log(odds):
            return None
        return int(self._rounds[(evidence >= min(evidence.max(), np.log(_ODDS))).argmax()])

    def why_not_refuted(self) -> str:
        is_above = self.excess.mean(axis=0) > 0
        needed = repeats_to_win(self.excess, self._room_below, _ODDS / self._shares[-1])
        place = needed.argmin() if needed.min() < np.inf else is_above.argmax()
        said = f"round {self._rounds[place]:.0f}: {self.mean} lies above the bound, but"
        if not np.isfinite(self._room_below[:, is_above]).any():
            why = self._missing_limits.get("least", _VARIES)
            return f"{said} a rare lucky game cannot be ruled out, since {why}"
        return f"{said} a rare lucky game is not ruled out. {self._it_takes(needed, place)}"

    def why_not_confirmed(self) -> str | None:
        """Every checkpoint must be confirmed, so each is tested with the whole wealth."""
        room = self._room_above
        is_open = (room > 0) & (log_wealth(self._slack, room) < np.log(_ODDS))
        if not is_open.any():
            return None
        if (straddles := is_open & (self._slack.mean(axis=0) < 0)).any():
            first = self._rounds[straddles.argmax()]
            return f"round {first:.0f}: the optimum's bracket straddles the bound"
        said = f"{self.mean} lies below the bound, but a rare bad game"
        if np.isinf(room).any():
            why = self._missing_limits.get("most", _VARIES)
            return f"{said} cannot be ruled out, since {why}"
        needed = np.where(is_open, repeats_to_win(self._slack, room, _ODDS), 0)
        return f"{said} is not ruled out. {self._it_takes(needed, needed.argmax())}"

    def _it_takes(self, repeats: np.ndarray, place: np.intp) -> str:
        if (needed := repeats[place]) > limits.RUNS:
            return f"In round {self._rounds[place]:.0f} it is too near for any repeats to tell"
        return f"About {rounded_up(max(needed, len(self._curves) + 1))} repeats would decide it"

    @property
    def seem_below(self) -> bool:
        """Student's interval guarantees nothing here, so it only says where to stop looking."""
        level = 1 - (1 - CONFIDENCE) / len(self._rounds)
        return bool((self._slack.mean(axis=0) >= half_width(self._slack, level)).all())


def _shared(each: np.ndarray, rounding: np.ndarray) -> np.ndarray:
    """The upper limit at each checkpoint. One that differs between repeats was not known."""
    highest = each.max(axis=0)
    slack = 2 * np.maximum(rounding, OF_OWN_SIZE * np.nan_to_num(np.abs(highest), posinf=0))
    return np.where(each.min(axis=0) >= highest - slack, highest, np.inf)


def _verdict(verdict: str, reason: str, first: int | None = None) -> dict[str, Any]:
    return {"verdict": verdict, "first_violation": first, "reason": reason}
