"""numba differs from Python in small, silent ways, so a plugin's Python has the last word."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from bench_core.compiler.trust import is_trusted
from bench_core.errors import FoulPlay, RunsInterpreted, warn
from bench_core.referee.outcome import Outcome
from bench_core.referee.outcomes import Outcomes
from bench_core.stacking import require_alone
from bench_core.suite.runs import Run

Play = Callable[[Sequence[Run], bool], Outcomes]
"""Plays some runs, compiled or not."""

_TRIAL_ROUNDS = 200
_AGREEMENT = 1e-6
_CAUSES = (
    "Compiled, `a += a.T` overwrites what it reads, and rounding or sorting may break a tie "
    "another way"
)
_trials: dict[Hashable, str | None] = {}


def guarded(run: Run) -> list[str]:
    """The names of the run's classes that ask to be compiled, and are not trusted."""
    classes = (part.cls for spec in (run.learner, run.sequence) for part in spec.parts())
    asking = [c.__name__ for c in classes if getattr(c, "compiled", False) and not is_trusted(c)]
    return [run.learner.cls.__name__, *asking] if run.tries_compiling else asking


def play_guarded(runs: Sequence[Run], play: Play, with_trial: bool) -> Outcomes:
    """Compiled, unless a short trial or the replay of a fault differs from the Python."""
    run = runs[0]
    if with_trial and (found := _remembered_trial(run, play)):
        _warn(run, found)
        return play(runs, False)
    try:
        outcomes = play(runs, True)
    except FoulPlay as foul:
        require_alone(runs)
        outcomes = play(runs, False)  # if it fails too, it names the line
        _warn(run, f"only its compiled code fails, in {foul}")
        return outcomes
    outcome = outcomes.together
    if not (any(outcomes.values("compiled")) and any(_violations(outcome))):
        return outcomes
    require_alone(runs)
    replayed = play(runs, False)
    if _violations(replayed.together) == _violations(outcome):
        return outcomes.with_fields(row={**outcome.row, "reason": replayed.together.reason})
    first = min(filter(None, _violations(outcome)))
    _warn(run, f"only its compiled code violates the bound in round {first}. {_CAUSES}")
    return replayed


def _violations(outcome: Outcome) -> list[int | None]:
    return [each.columns.get("first_violation") for each in outcome.rulings]


def difference(fast: Outcome, slow: Outcome) -> str | None:
    """How a compiled game differs from the interpreted one, in its score or in any claim."""
    score = next(name for name in slow.curve if name != "round")
    compared = [(score, fast.curve[score][-1], slow.curve[score][-1], 0.0)]
    rounding = np.nanmax(slow.curve.get("bound_tolerance", 0), initial=0)
    for (ours, _), (theirs, _) in zip(fast.rulings, slow.rulings, strict=False):
        name = f"`{theirs.get('claim')}`"
        if ours["verdict"] != theirs["verdict"]:
            return f"{name} {theirs['verdict']} interpreted and {ours['verdict']} compiled"
        size = max(abs(theirs.get(key) or 0) for key in ("measured", "bound"))
        compared += [
            (
                f"{'quantity' if key == 'measured' else 'limit'} of {name}",
                ours.get(key) or 0,
                theirs.get(key) or 0,
                _AGREEMENT * size + rounding,
            )
            for key in ("measured", "bound")
        ]
    for what, compiled, interpreted, slack in compared:
        if not np.isclose(compiled, interpreted, _AGREEMENT, slack, equal_nan=True):
            return f"the {what} as {interpreted:.9g} interpreted and {compiled:.9g} compiled"
    return None


def _remembered_trial(run: Run, play: Play) -> str | None:
    """The trial is the same for every repeat, so the order of the runs changes nothing."""
    trial = replace(
        run, horizon=min(run.horizon or _TRIAL_ROUNDS, _TRIAL_ROUNDS), repeat=0, records=False
    )
    targets = run.learner.target, run.sequence.target
    if run.learner.is_built or run.sequence.is_built:
        return _short_trial(trial, play)
    key = trial.id, trial.tries_compiling, trial.claim, *targets
    if key not in _trials:
        _trials[key] = _short_trial(trial, play)
    return _trials[key]


def _short_trial(trial: Run, play: Play) -> str | None:
    def played(compiled: bool) -> Outcome | BaseException:
        try:
            return play([trial], compiled)[0]
        except (Exception, SystemExit) as error:
            return error

    match played(True), played(False):
        case Outcome() as fast, Outcome() as slow:
            found = difference(fast, slow) if fast.compiled else None
            return found and f"a short trial gave {found}. {_CAUSES}"
        case Outcome(), _:
            return "a short trial failed interpreted, and not compiled"
        case error, Outcome():
            return f"in a short trial only its compiled code fails, in {error}"
    return None


def _warn(run: Run, why: str) -> None:
    who = f"{' and '.join(guarded(run))} runs interpreted on {run.sequence.name}"
    warn(f"{who}: {why}.", RunsInterpreted)
