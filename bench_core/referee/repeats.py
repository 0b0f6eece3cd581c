"""Verdicts that need all the repeats of a pair."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from bench_core.contracts.claims import title_of
from bench_core.referee import expectation, high_probability
from bench_core.referee.outcome import Outcome, Ruling, Tables
from bench_core.referee.ratios import rate_reason, ratios_of_repeats, tolerance_of
from bench_core.referee.verdicts import Verdict
from bench_core.stacking import Each

EACH = "each_expert"
MISSING_LIMITS = "_missing_limits"
"""A ruling's note of why no `least` or `most` is known."""
DOUBT = "_doubt"
"""A ruling's note of why no number of repeats can decide it."""
_FIRST_REPEATS = 30
_TRIVIAL = "the bound is trivial: no learner could exceed it at any checkpoint"
_ASSUMPTION = (
    "the game is too large to hold, so its bound was evaluated a block at a time, assuming that "
    "each round's limit and hypotheses need only that round. If so, set `blockwise_bound = True`"
)


def needs_repeats(columns: Mapping[str, Any]) -> bool:
    """Whether a claim is about chance, and its game left something to chance."""
    is_chance = columns.get("in_expectation") or columns.get("failure_probability")
    return bool(is_chance and not columns.get("is_deterministic"))


def with_assumption(verdict: Mapping[str, Any]) -> dict[str, Any]:
    """The columns of a verdict on a bound that got blocks, and did not declare that it may."""
    reason = "; ".join(filter(None, [verdict.get("reason"), _ASSUMPTION]))
    return {"reason": reason, "assumed_blockwise": True}


def as_tables(curve: dict[str, np.ndarray]) -> dict[str, dict[str, np.ndarray]]:
    """A batch's curves. Those with a column per expert are flattened, for the verdict alone."""
    wide = {name: v.reshape(len(v), -1) for name, v in curve.items() if v.ndim == 3}
    plain = {name: values for name, values in curve.items() if values.ndim < 3}
    return {"curves": plain} | ({EACH: wide} if wide else {})


def judged_curve(tables: Tables) -> dict[str, np.ndarray]:
    """A run's curves at the checkpoints that were judged, with any columns for each expert."""
    curve = dict(tables["curves"])
    if EACH not in tables:
        return curve
    is_judged = ~np.isnan(curve["measured"])
    wide = {name: values.reshape(is_judged.sum(), -1) for name, values in tables[EACH].items()}
    return {name: values[is_judged] for name, values in curve.items()} | wide


def verdict_of(
    runs: Sequence[Ruling], failed: int, false_alarms: float | None = None, exempt: int = 0
) -> dict[str, Any]:
    """The columns that every repeat carries.

    `failed` counts the repeats that could not be judged, and `exempt` those of them that the
    theorem does not cover. `false_alarms` asks for a lower chance of refuting a true bound.
    """
    rows, curves = [row for row, _ in runs], [judged_curve(tables) for _, tables in runs]
    if rows[0].get("up_to_constant"):
        found = ratios_of_repeats(curves, rows[0].get("failure_probability"))
        constant = float(np.fmax.reduce(found, initial=-np.inf))
        verdict: dict[str, Any] = {"verdict": Verdict.UNDECIDED, "reason": rate_reason(constant)}
        verdict |= {"bound_ratio": constant} if np.isfinite(constant) else {}
    elif not failed and all(map(_is_trivial_throughout, curves)):
        verdict = {"verdict": Verdict.HOLDS, "first_violation": None, "reason": _TRIVIAL}
    elif doubt := rows[0].get(DOUBT):
        verdict = {"verdict": Verdict.UNDECIDED, "reason": doubt}
    elif rows[0].get("in_expectation"):
        missing = rows[0].get(MISSING_LIMITS)
        verdict = expectation.judge(curves, failed, false_alarms or 1, exempt, missing)
    else:
        verdict = high_probability.judge(rows, curves, failed, false_alarms or 1)
    if verdict["verdict"] == Verdict.VIOLATED:
        verdict["reason"] += title_of(rows[0]["claim"], "", " (the claim `{}`)")
    if any(row.get("assumed_blockwise") for row in rows):
        verdict |= with_assumption(verdict)
    return verdict


def _is_trivial_throughout(curve: Mapping[str, np.ndarray]) -> bool:
    least_bound = curve["each_bound"].min(axis=1) if "each_bound" in curve else curve["bound"]
    return "most" in curve and not (least_bound + tolerance_of(curve) < curve["most"]).any()


def doubling(
    play: Callable[[range], Iterable[Outcome]], false_alarms: float | None = None
) -> Iterator[tuple[list[Outcome], dict[str, Any]]]:
    """Play 30 repeats that judge one claim, and then twice as many each time.

    Gives them all, and the verdict so far.
    """
    outcomes: list[Outcome] = []
    while True:
        total = max(_FIRST_REPEATS, 2 * len(outcomes))
        outcomes = [*outcomes, *play(range(len(outcomes), total))]
        judged = [r for each in outcomes for r in each.rulings if needs_repeats(r.columns)]
        exempt = sum(each.status == "ok" for each in outcomes) - len(judged)
        if not judged:
            yield outcomes, dict(outcomes[0].row)
        else:
            yield outcomes, verdict_of(judged, total - len(judged), false_alarms, exempt)


def judged_together(
    runs: Sequence[Ruling], failed: int, exempt: int = 0
) -> Callable[[Ruling], Ruling]:
    """Returns what gives the verdict on them all to the ruling of one, or of a batch of them.

    For a bound on each expert, `measured` becomes that of the one nearest it on average.
    """
    verdict = verdict_of(runs, failed, exempt=exempt)
    curves = [judged_curve(tables) for _, tables in runs]
    worst = None
    if all("each_bound" in c and np.array_equal(c["round"], curves[0]["round"]) for c in curves):
        excess: Any = sum(c["each_measured"] - c["each_bound"] for c in curves)
        worst = np.arange(0, excess.size, excess.shape[1]) + excess.argmax(axis=1)

    def completed(ruling: Ruling) -> Ruling:
        row, tables = {**ruling.columns, **verdict}, dict(ruling.tables)
        curve, of_each_expert = dict(tables["curves"]), tables.pop(EACH, {})
        for name in ("measured", "bound") if worst is not None else ():
            curve[name] = curve[name].copy()
            curve[name][~np.isnan(curve[name])] = of_each_expert[f"each_{name}"][..., worst].ravel()
            row[name] = Each(np.ravel(curve[name][..., -1]).tolist())
        return Ruling(row, tables | {"curves": curve})

    return completed
