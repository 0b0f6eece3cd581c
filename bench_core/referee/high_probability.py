"""The verdict on a bound that holds with probability 1 - δ, from all the repeats together.

If it is true, the number of repeats that exceed it is at most binomial, so a count that the
binomial all but rules out is a violation. A count that is as surely too low for δ confirms it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bench_core.referee.betting import rounded_up
from bench_core.referee.expectation import CONFIDENCE, SEEMS_TRUE
from bench_core.referee.ratios import tolerance_of
from bench_core.referee.verdicts import Verdict

FALSE_ALARMS = 0.001


def judge(
    rows: Sequence[Mapping[str, Any]],
    curves: Sequence[Mapping[str, np.ndarray]],
    failed: int,
    false_alarms: float = 1,
) -> dict[str, Any]:
    """The columns that every repeat carries. `failed` counts the repeats that left no curve."""
    from scipy.special import bdtrc

    repeats, allowed = len(rows), max(row["failure_probability"] for row in rows)
    rounds, counts = _counts(rows, curves)
    if not len(rounds):
        return {"verdict": Verdict.UNDECIDED, "reason": "no checkpoint has a finite bound"}
    # Half of the false alarms are spread over the checkpoints, and half left for the last.
    levels = min(FALSE_ALARMS, false_alarms) * (0.5 / len(rounds) + 0.5 * (rounds == rounds[-1]))
    refuted = bdtrc(counts - 1, repeats + failed, min(allowed, 1.0)) <= levels
    worst = refuted.argmax() if refuted.any() else counts.argmax()
    at_once = rows[0]["all_rounds_at_once"]
    when = "at some round" if at_once else f"at round {rounds[worst]:.0f}"
    tally = f"{counts[worst]:,} of {repeats:,} repeats exceed the bound {when}"
    if not counts[worst]:
        tally = f"none of {repeats:,} repeats exceeds the bound"
    tally += f", which may fail with probability {allowed:g}"
    verdict, first = Verdict.UNDECIDED, None
    if refuted.any():
        verdict, first = Verdict.VIOLATED, int(rounds[worst])
        reason = f"{tally}: too many, with {1 - FALSE_ALARMS:.1%} confidence"
    elif failed:
        reason = f"a bound with a probability needs every repeat, and {failed} did not finish"
    elif counts.max() > allowed * repeats:
        reason = f"{tally}: more than that share, but it may be chance"
    elif (most := max(_most_in_doubt(curves, at_once), counts.max())) > allowed * repeats:
        reason = f"{tally}; in more, the optimum's bracket straddles the bound"
    elif (needed := _repeats_to_confirm(int(most), repeats, allowed)) > repeats:
        reason = f"{tally}, but a rarer failure is not confirmed"
        if needed < np.inf:
            reason += f". About {rounded_up(needed)} repeats would decide it"
        return {"verdict": verdict, "first_violation": None, "reason": reason, SEEMS_TRUE: True}
    else:
        verdict, reason = Verdict.HOLDS, f"{tally}: few enough, with {CONFIDENCE:.0%} confidence"
    return {"verdict": verdict, "first_violation": first, "reason": reason}


def _repeats_to_confirm(count: int, repeats: int, allowed: float) -> float:
    """The fewest repeats, from these up, in which this share of failures is surely below δ."""
    from scipy.special import betainc

    totals = np.ceil(repeats * 1.02 ** np.arange(1_000))
    failures = np.ceil(count * totals / repeats)
    chances = betainc(totals - failures, failures + 1, 1 - min(allowed, 1.0))
    return float(totals[chances <= 1 - CONFIDENCE].min(initial=np.inf))


def _most_in_doubt(curves: Sequence[Mapping[str, np.ndarray]], all_rounds_at_once: bool) -> int:
    """How many repeats exceed the bound if every bracket is taken at its upper end."""
    rounds = [
        c["round"][c["measured"] + c["uncertainty"] > c["bound"] + tolerance_of(c)]
        for c in curves
        if "uncertainty" in c
    ]
    if all_rounds_at_once:
        return sum(len(each) > 0 for each in rounds)
    return int(np.unique(np.concatenate([[], *rounds]), return_counts=True)[1].max(initial=0))


def _counts(
    rows: Sequence[Mapping[str, Any]], curves: Sequence[Mapping[str, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray]:
    """The rounds that are tested, and how many repeats exceed the bound at each."""
    if rows[0]["all_rounds_at_once"]:
        firsts = [row["exceeded_at"] for row in rows if row["exceeded_at"]]
        return np.array([min(firsts, default=0)]), np.array([len(firsts)])
    rounds = np.unique(np.concatenate([c["round"][np.isfinite(c["bound"])] for c in curves]))
    exceeded = np.concatenate([c["round"][c["exceeded"] > 0] for c in curves])
    return rounds, np.bincount(np.searchsorted(rounds, exceeded), minlength=len(rounds))
