"""numba differs from Python in small, silent ways, so a plugin's Python has the last word."""

import math
import warnings
from collections.abc import Callable, Hashable
from dataclasses import replace

from bench_core.compiler.trust import is_trusted
from bench_core.errors import FoulPlay, RunsInterpreted
from bench_core.referee.outcome import Outcome
from bench_core.suite.runs import Run

Play = Callable[[Run, bool], Outcome]
"""Plays a run, compiled or not."""

_TRIAL_ROUNDS = 200
_MOST_REPLAYED = 100_000
_CAUSES = (
    "Compiled integers overflow, 2 ** -1 is 0, 1 / 0 raises nothing, `a += a.T` overwrites what "
    "it reads, and rounding or sorting may break a tie another way."
)
_trials: dict[Hashable, str | None] = {}


def guarded(run: Run) -> list[str]:
    """The names of the run's classes that ask to be compiled, and are not trusted."""
    classes = (part.cls for spec in (run.learner, run.sequence) for part in spec.parts())
    asking = [c.__name__ for c in classes if getattr(c, "compiled", False) and not is_trusted(c)]
    return [run.learner.cls.__name__, *asking] if run.tries_compiling else asking


def play_guarded(run: Run, play: Play, with_trial: bool) -> Outcome:
    """Compiled, unless a short trial or the replay of a fault differs from the Python."""
    if with_trial and (difference := _remembered_trial(run, play)):
        _warn(run, difference)
        return play(run, False)
    try:
        outcome = play(run, True)
    except FoulPlay as foul:
        if (run.horizon or 0) > _MOST_REPLAYED:
            raise
        outcome = play(run, False)  # if it fails too, it names the line
        _warn(run, f"only its compiled code fails, in {foul}")
        return outcome
    if outcome.verdict != "violated" or not outcome.compiled or outcome.rounds > _MOST_REPLAYED:
        return outcome
    replayed = play(run, False)
    if replayed.first_violation == outcome.first_violation:
        return replace(outcome, row={**outcome.row, "reason": replayed.reason})
    _warn(run, f"only its compiled code violates the bound in round {outcome.first_violation}")
    return replayed


def _remembered_trial(run: Run, play: Play) -> str | None:
    """The trial is the same for every repeat, so the order of the runs changes nothing."""
    trial = replace(
        run, horizon=min(run.horizon or _TRIAL_ROUNDS, _TRIAL_ROUNDS), repeat=0, records=False
    )
    targets = run.learner.target, run.sequence.target
    if not all(isinstance(target, str | type) for target in targets):
        return _difference(trial, play)
    key = trial.id, trial.tries_compiling, *targets
    if key not in _trials:
        _trials[key] = _difference(trial, play)
    return _trials[key]


def _difference(trial: Run, play: Play) -> str | None:
    def paid(compiled: bool) -> float | None:
        try:
            curve = play(trial, compiled).curve
        except (Exception, SystemExit):
            return None
        return float(next(values[-1] for name, values in curve.items() if name != "round"))

    fast, slow = paid(True), paid(False)
    if fast == slow or (fast and slow and math.isclose(fast, slow, rel_tol=1e-6)):
        return None
    interpreted, compiled = ("a failure" if x is None else f"{x:.9g}" for x in (slow, fast))
    return f"a short trial gave {interpreted} interpreted and {compiled} compiled"


def _warn(run: Run, difference: str) -> None:
    who = f"{' and '.join(guarded(run))} runs interpreted on {run.sequence.name}"
    warnings.warn(f"{who}: {difference}. {_CAUSES}", RunsInterpreted, stacklevel=1)
