"""From a lane's best trial to its result, with the keys that make a suite play the same game."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bench_core.contracts.claims import declarations
from bench_core.registry.specifying import specify, with_parameters
from bench_core.search import witness
from bench_core.search.families import Candidate
from bench_core.search.judge import CHECKPOINTS, Judge
from bench_core.search.request import Request
from bench_core.search.result import SavedGame, WorstCase
from bench_core.search.trials import Trial, ranked_cost
from bench_core.search.wording import shown
from bench_core.text import counted, label

_MOST_REPLAYED = 10**6


def reported(
    request: Request, claim: str | None, judge: Judge, trial: Trial, tried: int
) -> WorstCase:
    keys = {"horizon": trial.candidate.horizon, "seed": trial.outcome.seed}
    is_long = trial.candidate.table.size > _MOST_REPLAYED and not trial.is_fault
    if trial.is_chance:
        keys |= {"repeats": trial.repeats, "checkpoints": CHECKPOINTS}
    elif is_long or (trial.is_rate and not trial.is_fault):
        keys |= {"checkpoints": CHECKPOINTS}
    elif judge.rival:
        keys |= {"repeats": trial.repeats} if trial.repeats > 1 else {}
        trial = _with_full_curves(judge, trial)
    else:
        keys |= {"repeats": trial.outcome.repeat + 1} if trial.outcome.repeat else {}
        trial, more = _replayed(judge, trial)
        keys |= more
    found = describe(request, claim, trial, tried, keys)
    is_certain = trial.is_fault and trial.outcome.status == "ok" and not trial.is_chance
    lacks = trial.is_chance and not trial.is_fault and _lacks_adversary(request, claim, trial)
    underflows = is_certain and _underflows(judge, trial)
    return replace(found, has_underflow=underflows, lacks_adversary=lacks)


def _lacks_adversary(request: Request, claim: str | None, trial: Trial) -> bool:
    theorem = (request.learner.theorem or request.learner).cls
    declared = declarations(theorem, claim) if claim else {}
    is_covered = declared.get("against_adaptive", theorem.against_adaptive)
    searches = trial.candidate.family.setting.searches
    return bool(is_covered) and not any(each.is_adaptive for each in searches)


def _with_full_curves(judge: Judge, trial: Trial) -> Trial:
    """The search keeps too few checkpoints to draw the two learners by."""
    if not trial.beside:
        return trial
    game, sequence = trial.candidate, specify("sequences", trial.candidate.entry())
    play = partial(judge.play, game, sequence, trial.outcome.repeat, checkpoints=None)
    return replace(trial, outcome=play(), beside=play(learner=judge.rival, tries_compiling=False))


def _underflows(judge: Judge, trial: Trial) -> bool:
    """Whether a move fell below the normal floats before the violation, and stayed there.

    A weight that is computed afresh from logarithms passes through that range, down to 0.
    """
    first, sequence = trial.outcome, witness.as_replayed(trial.candidate)
    again = judge.play(trial.candidate, sequence, first.repeat, seed=first.seed, records=True)
    plays = np.abs(again.history.get("plays", np.empty(0))[: first.first_violation])
    return bool(((plays[1:] == plays[:-1]) & (plays[1:] > 0) & (plays[1:] < 1e-320)).sum() > 20)


def _replayed(judge: Judge, trial: Trial) -> tuple[Trial, dict[str, int]]:
    """The game as its saved file plays, with the usual checkpoints if they show as much.

    Writing a file is slow, and only a fault or a learner's draws can depend on it.
    """
    candidate, first = trial.candidate, trial.outcome
    if trial.score == -math.inf and not trial.is_fault:
        return trial, {}
    is_plain = first.row.get("is_deterministic") and not trial.is_fault
    sequence = (
        specify("sequences", candidate.entry()) if is_plain else witness.as_replayed(candidate)
    )
    for count in (None, CHECKPOINTS):
        outcome = judge.play(candidate, sequence, first.repeat, checkpoints=count, seed=first.seed)
        again = judge.scored(candidate, [outcome])
        is_as_near = trial.is_fault or (again.ratio or 0) >= (trial.ratio or 0) - 1e-9
        if (outcome.status, again.is_fault) == (first.status, trial.is_fault) and is_as_near:
            return again, {"checkpoints": count} if count else {}
    return trial, {"checkpoints": CHECKPOINTS}


def describe(
    request: Request, claim: str | None, trial: Trial, tried: int, suite_keys: dict[str, Any]
) -> WorstCase:
    """A trial as the result of a search."""
    candidate = trial.candidate
    learner = with_parameters(request.learner, candidate.parameters)
    ranked = ranked_cost(candidate.family.setting.view, trial.outcome.row, bool(request.rival))
    return WorstCase(
        learner=label(request.learner.name, request.learner.params_json),
        setting=candidate.family.setting.name,
        outcome=trial.outcome,
        sequence=witness.table(candidate),
        tried=tried,
        grid=None,
        is_fault=trial.is_fault,
        replay=witness.replay_entry(candidate),
        suite_keys=suite_keys,
        ratio=None if trial.ratio is None else float(trial.ratio),
        ratio_round=trial.peak,
        where=_in_words(candidate, trial.outcome.dimension or candidate.width),
        ranked_by=ranked[0] if ranked else None,
        claim=claim,
        share_above=trial.share_above,
        rival=trial.beside,
        players=tuple(filter(None, [learner, request.rival])),
        excess=trial.score if trial.beside else None,
        parameters={**request.variation.defaults, **candidate.parameters},
        variation=request.variation,
    )


def rungs_of(trials: Sequence[Trial]) -> tuple[SavedGame, ...]:
    games = [each.candidate for each in trials]
    return tuple(SavedGame(witness.table(e), witness.replay_entry(e), e.horizon) for e in games)


def _in_words(candidate: Candidate, size: int) -> str:
    """Its size, and those keys of its entry that differ from the plainest game's."""
    family = candidate.family
    unit = family.setting.view.dimension_counts
    words = f"{counted(size, unit)} and {counted(candidate.horizon, 'round')}"
    words += " of an adversary that sees its earlier moves" * family.search.is_adaptive
    entry, plainest = (
        {**each, **each.get("conditions", {})}
        for each in map(
            witness.replay_entry, (candidate, replace(candidate, conditions=family.plainest))
        )
    )
    named = [
        f"{key} = {value:g}" if type(value) is float else f"{key} = {value}".removeprefix("use = ")
        for key, value in entry.items()
        if key not in candidate.far_values
        if (key in entry.get("conditions", ()) or not isinstance(value, list | dict))
        and (key in family.search.always_named or value != plainest.get(key))
    ]
    named = [f"{key} = {shown(value)}" for key, value in candidate.far_values.items()] + named
    return f"{words} ({', '.join(named)})" if named else words
