"""A run's verdicts, one for each claim, and the one of them that its own columns describe."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bench_core.referee import repeats
from bench_core.referee.outcome import Outcome
from bench_core.referee.repeats import Tables

_OWN_CURVES = (
    "trivial_limit",
    "measured",
    "bound",
    "bound_tolerance",
    "uncertainty",
    "exceeded",
    "least",
)
WAITING = "claim "
"""Begins the names of the tables that a claim keeps until its pair has all its repeats."""


class Verdict(NamedTuple):
    """One claim on one run."""

    columns: Mapping[str, Any]
    tables: Tables


def described(verdicts: Sequence[Verdict]) -> Verdict:
    """A claim that is broken, if any is; otherwise `bound`, or else the first that applies."""

    def urgency(verdict: Verdict) -> tuple[bool, ...]:
        status, name = verdict.columns["verdict"], verdict.columns["claim"]
        return status == "violated", name == "bound", status != "not-applicable"

    return max(verdicts, key=urgency)


def with_verdicts(outcome: Outcome, verdicts: Sequence[Verdict], are_final: bool) -> Outcome:
    """The outcome with these in place of any that it had."""
    stale = {name for each in outcome.verdicts for name in each}
    row = {name: value for name, value in outcome.row.items() if name not in stale}
    tables = {n: t for n, t in outcome.tables.items() if not n.startswith((WAITING, repeats.EACH))}
    if not verdicts:
        return replace(outcome, row={"verdict": "no-bound", **row})
    shown, curve = described(verdicts), outcome.curve
    if outcome.verdicts:
        curve = {name: values for name, values in curve.items() if name not in _OWN_CURVES}
    tables |= {**shown.tables, "curves": {**curve, **_at(shown.tables["curves"], curve["round"])}}
    for each in () if are_final else (v for v in verdicts if v is not shown):
        tables |= {f"{WAITING}{each.columns['claim']} {n}": t for n, t in each.tables.items()}
    columns = tuple(each.columns for each in verdicts)
    return replace(outcome, row={**shown.columns, **row}, tables=tables, verdicts=columns)


def _at(curve: Mapping[str, np.ndarray], rounds: np.ndarray) -> Mapping[str, np.ndarray]:
    """A claim's curves at the run's checkpoints; NaN at any where it was not judged."""
    if np.array_equal(curve["round"], rounds):
        return curve
    places = np.minimum(np.searchsorted(curve["round"], rounds), len(curve["round"]) - 1)
    is_judged = curve["round"][places] == rounds
    return {n: np.where(is_judged, v[places], np.nan) for n, v in curve.items() if n != "round"}


def waiting_verdicts(outcome: Outcome) -> list[Verdict]:
    """Those of a run whose repeats have not yet been judged together."""
    found = []
    for columns in outcome.verdicts:
        prefix = f"{WAITING}{columns['claim']} "
        own: Any = {
            n.removeprefix(prefix): t for n, t in outcome.tables.items() if n.startswith(prefix)
        }
        if columns["claim"] == outcome.row["claim"]:
            curve = {n: v for n, v in outcome.curve.items() if n in ("round", *_OWN_CURVES)}
            own = {n: t for n, t in outcome.tables.items() if n == repeats.EACH} | {"curves": curve}
        found.append(Verdict(columns, own))
    return found


def needs_repeats(outcome: Outcome) -> bool:
    return any(map(repeats.needs_repeats, outcome.verdicts or [outcome.row]))


def judged_together(runs: Sequence[Outcome], others: Sequence[Outcome]) -> list[Outcome]:
    """The repeats of a pair, with the verdicts that need them all. `others` have no such claim."""
    lost = sum(each.status != "ok" for each in others)
    if not all(each.verdicts for each in runs):  # from the journal of an early release
        early = [(each.row, each.tables) for each in runs]
        judged = repeats.judged_together(early, len(others), len(others) - lost)
        return [replace(run, row=row, tables=t) for run, (row, t) in zip(runs, judged, strict=True)]
    by_run = [{v.columns["claim"]: v for v in waiting_verdicts(each)} for each in runs]
    for name in dict.fromkeys(name for verdicts in by_run for name in verdicts):
        waiting = [v for v in by_run if name in v and repeats.needs_repeats(v[name].columns)]
        missing = len(runs) + len(others) - len(waiting)
        if waiting:
            judged = repeats.judged_together([v[name] for v in waiting], missing, missing - lost)
            for verdicts, (columns, tables) in zip(waiting, judged, strict=True):
                verdicts[name] = Verdict(columns, tables)
    return [
        with_verdicts(run, list(verdicts.values()), are_final=True)
        for run, verdicts in zip(runs, by_run, strict=True)
    ]
