"""A run's rulings, one for each claim, and the columns and curves that are derived from them."""

from collections.abc import Mapping, Sequence

import numpy as np

from bench_core.contracts.claims import BOUND
from bench_core.records import changed
from bench_core.referee import repeats
from bench_core.referee.outcome import Outcome, Ruling
from bench_core.referee.outcomes import Outcomes
from bench_core.referee.verdicts import Verdict
from bench_core.stacking import is_same

CLAIM_CURVES = ("measured", "bound", "bound_tolerance", "uncertainty", "exceeded", "least", "most")


def shown_ruling(rulings: Sequence[Ruling]) -> Ruling:
    """The one that a run's own columns describe.

    It is a claim that is broken, if any is; otherwise `bound`, or else the first that applies.
    """

    def urgency(ruling: Ruling) -> tuple[bool, ...]:
        verdict, name = ruling.columns["verdict"], ruling.columns.get("claim")
        return verdict == Verdict.VIOLATED, name == BOUND, verdict != Verdict.NOT_APPLICABLE

    return max(rulings, key=urgency)


def with_rulings(outcome: Outcome, rulings: Sequence[Ruling]) -> Outcome:
    """The outcome with these in place of any that it had.

    Only the one that is shown keeps its curves, and those that still wait for other repeats.
    """
    if not rulings:
        return changed(outcome, row={"verdict": Verdict.NO_BOUND, **outcome.row})
    stale = {name for each in outcome.rulings for name in each.columns}
    row = {name: value for name, value in outcome.row.items() if name not in stale}
    curve = {n: v for n, v in outcome.curve.items() if not (stale and n in CLAIM_CURVES)}
    rulings = [_at_checkpoints(each, curve["round"]) for each in rulings]
    shown = shown_ruling(rulings)
    tables = {name: table for name, table in outcome.tables.items() if name != repeats.EACH}
    tables |= {**shown.tables, "curves": {**curve, **shown.tables.get("curves", {})}}
    public = {name: value for name, value in shown.columns.items() if not name.startswith("_")}
    may_change = any(repeats.needs_repeats(each.columns) for each in rulings)
    kept = (each if may_change or each is shown else Ruling(each.columns, {}) for each in rulings)
    return changed(outcome, row=public | row, tables=tables, rulings=tuple(kept))


def _at_checkpoints(ruling: Ruling, rounds: np.ndarray) -> Ruling:
    """With its curves at the run's checkpoints; NaN at any where it was not judged."""
    curve: Mapping[str, np.ndarray] = ruling.tables.get("curves", {"round": rounds})
    if curve["round"] is rounds or is_same(curve["round"], rounds):
        return ruling
    places = np.minimum(np.searchsorted(curve["round"], rounds), len(curve["round"]) - 1)
    is_judged = curve["round"][places] == rounds
    moved = {name: np.where(is_judged, v[..., places], np.nan) for name, v in curve.items()}
    return ruling._replace(tables={**ruling.tables, "curves": moved | {"round": rounds}})


def needs_repeats(batch: Outcomes) -> bool:
    return any(repeats.needs_repeats(each.columns) for each in batch.together.rulings)


def judged_together(batches: Sequence[Outcomes], others: Sequence[Outcomes]) -> list[Outcomes]:
    """The repeats of a pair, with the verdicts that need them all. `others` have no such claim."""
    total = sum(map(len, (*batches, *others)))
    lost = sum(len(each) for each in others if each.together.status != "ok")
    by_claim = [{r.columns["claim"]: r for r in each.together.rulings} for each in batches]
    for name in dict.fromkeys(name for rulings in by_claim for name in rulings):
        waiting, by_repeat = [], dict[int, Ruling]()
        for batch, rulings in zip(batches, by_claim, strict=True):
            if name in rulings and repeats.needs_repeats(rulings[name].columns):
                waiting.append(rulings)
                each_runs = batch.of_each_run(rulings[name])
                by_repeat.update(zip(batch.values("repeat"), each_runs, strict=True))
        if waiting:
            missing, runs = total - len(by_repeat), [by_repeat[n] for n in sorted(by_repeat)]
            completed = repeats.judged_together(runs, missing, missing - lost)
            for rulings in waiting:
                rulings[name] = completed(rulings[name])
    return [_ruled(batch, [*own.values()]) for batch, own in zip(batches, by_claim, strict=True)]


def _ruled(batch: Outcomes, rulings: Sequence[Ruling]) -> Outcomes:
    """With its last rulings, whose curves are needed no longer."""
    ruled = Outcomes(with_rulings(batch.together, rulings), len(batch))
    return ruled.with_fields(rulings=tuple(Ruling(each.columns, {}) for each in rulings))
