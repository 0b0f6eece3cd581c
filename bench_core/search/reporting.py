"""From a lane's best trial to its result, with the keys that make a suite play the same game."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from bench_core.registry.specs import specify
from bench_core.search import witness
from bench_core.search.judge import CHECKPOINTS, Judge, Trial
from bench_core.search.request import Request
from bench_core.search.result import WorstCase, described


def reported(
    request: Request, claim: str | None, judge: Judge, trial: Trial, tried: int
) -> WorstCase:
    keys = {"horizon": trial.candidate.horizon, "seed": trial.outcome.seed}
    if trial.is_chance:
        keys |= {"repeats": trial.repeats, "checkpoints": CHECKPOINTS}
    elif judge.rival:
        keys |= {"repeats": trial.repeats} if trial.repeats > 1 else {}
        trial = _with_full_curves(judge, trial)
    else:
        keys |= {"repeats": trial.outcome.repeat + 1} if trial.outcome.repeat else {}
        trial, more = _replayed(judge, trial)
        keys |= more
    found = described(request, claim, trial, tried, keys)
    is_certain = trial.is_fault and trial.outcome.status == "ok" and not trial.is_chance
    return replace(found, has_underflow=is_certain and _underflows(judge, trial))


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
    """The game as its saved file plays, with the usual checkpoints if they show as much."""
    candidate, first = trial.candidate, trial.outcome
    if trial.score == -math.inf and not trial.is_fault:
        return trial, {}
    sequence = witness.as_replayed(candidate)
    for count in (None, CHECKPOINTS):
        outcome = judge.play(candidate, sequence, first.repeat, checkpoints=count, seed=first.seed)
        again = judge.scored(candidate, [outcome])
        is_as_near = trial.is_fault or (again.ratio or 0) >= (trial.ratio or 0) - 1e-9
        if (outcome.status, again.is_fault) == (first.status, trial.is_fault) and is_as_near:
            return again, {"checkpoints": count} if count else {}
    return trial, {"checkpoints": CHECKPOINTS}
