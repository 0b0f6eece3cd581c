"""Checks of how a learner plays. A check's name and docstring are what its author reads."""

import copy
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from bench_core.checks.faults import agree, twice_without_global_randomness
from bench_core.checks.opponents import extreme_sequences, standard_sequences
from bench_core.errors import CannotPlay, Fault, FoulPlay, Irrelevant, RunsInterpreted
from bench_core.referee.outcome import Outcome
from bench_core.registry.specs import Spec
from bench_core.runner.one_run import execute
from bench_core.runner.single import single_run
from bench_core.runner.transcript import Call, Transcript, methods_of, record
from bench_core.suite.runs import Run

_SHORT = 40
_REPLAYED = 4
_UNDERFLOW = " Look for 0/0, and for weights that underflow: subtract the least loss before `exp`."


def valid_predictions(learner: Spec) -> None:
    """It plays every standard sequence that suits it by the rules."""
    played = [(run, execute(run)) for run in _runs(learner, _SHORT)]
    for run, outcome in played:
        if is_foul(run, outcome):
            raise Fault(f"On {run.sequence.name}, {outcome.reason}")
    if not played:
        raise Irrelevant("No installed sequence of its setting plays without parameters.")
    if all(outcome.status == "skipped" for _, outcome in played):
        raise Irrelevant(f"It skips every standard sequence: {played[0][1].reason}")


def predict_is_pure(learner: Spec) -> None:
    """Asking for a prediction changes nothing."""
    if "predict" not in methods_of(learner.cls):
        raise Irrelevant("Its contract has no `predict`.")
    for transcript in _transcripts(learner):

        def ask_thrice(call: Call, player: Any, transcript: Transcript = transcript) -> Any:
            state = transcript.rng.bit_generator.state
            for extra in (transcript.calls[0], call) if call.method == "predict" else ():
                extra.on(player)
            if learner.cls.may_draw:
                transcript.rng.bit_generator.state = state
            return call.on(player)

        _require_same_answers(
            transcript,
            ask_thrice,
            "when `predict` is called more than once. Change state, and draw random numbers, "
            "only in `update`.",
        )


def inputs_unchanged(learner: Spec) -> None:
    """It does not write to the arrays that it is given."""

    def ask_and_inspect(call: Call, player: Any) -> None:
        arguments = copy.deepcopy(call.arguments)
        call.on(player, arguments)
        if not agree(arguments, call.arguments):
            raise Fault(f"`{call.method}` changes the array that it is given. Work on a copy.")

    for transcript in _transcripts(learner):
        transcript.answers(ask_and_inspect)


def inputs_not_kept(learner: Spec) -> None:
    """It keeps no reference to the arrays that it is given."""

    def ask_and_overwrite(call: Call, player: Any) -> Any:
        arguments = copy.deepcopy(call.arguments)
        answer = call.on(player, arguments)
        for array in arguments:
            if isinstance(array, np.ndarray) and array.dtype == float:
                array.flat[:] = np.linspace(-0.7, 0.9, array.size)
        return answer

    for transcript in _transcripts(learner):
        _require_same_answers(
            transcript,
            ask_and_overwrite,
            "when an array that it was given is reused afterwards. Store a `.copy()` of it.",
        )


def reproducible(learner: Spec) -> None:
    """The same seed gives the same run, with no global random state."""
    for transcript in _transcripts(learner):
        if not agree(*twice_without_global_randomness(transcript.answers, "problem.rng")):
            raise Fault(
                f"Two runs on {transcript.run.sequence.name} with one seed differ. Draw only from "
                "`problem.rng`, and keep state on `self`, not on the class or in the module."
            )


def compiled_agrees(learner: Spec) -> None:
    """Compiled and interpreted, it pays the same to within 1e-9."""
    if not learner.cls.compiled:
        raise Irrelevant("It does not set `compiled = True`.")
    oblivious = (run for run in _runs(learner, _SHORT) if hasattr(run.sequence.cls, "block"))
    games = ((run, execute(run, allow_compiling=False)) for run in oblivious)
    playable = list(islice(((run, slow) for run, slow in games if slow.status == "ok"), _REPLAYED))
    if not playable:
        raise Irrelevant("It finishes no standard sequence, even interpreted.")
    for run, slow in playable:
        fast = execute(run)
        if fast.status != "ok":
            raise Fault(f"Compiled, on {run.sequence.name}, {fast.reason}")
        if refusal := fast.kinds_raised.get(RunsInterpreted):
            raise Fault(refusal)
        if not fast.compiled:
            raise Irrelevant("Compiling is switched off here.")
        column = next(name for name in slow.curve if name != "round")
        if not agree(slow.curve[column], fast.curve[column], 1e-9):
            raise Fault(
                f"On {run.sequence.name} its {column} is {slow.row[column]:.12g} interpreted and "
                f"{fast.row[column]:.12g} compiled. Look for integer overflow, an index out of "
                "range, or a tie that rounding breaks: `bench_core.maths.tied` settles those."
            )


def stays_finite(learner: Spec) -> None:
    """It copes with one expert or dimension, with ties and with long runs."""
    skipped = []
    for words, sequence in extreme_sequences(learner.cls):
        outcome = execute(single_run(learner, sequence, None))
        if outcome.status == "failed":
            advice = _UNDERFLOW if ArithmeticError in outcome.kinds_raised else ""
            raise Fault(f"With {words}, {outcome.reason}.{advice}")
        skipped.append(outcome.reason if outcome.status == "skipped" else None)
    if all(skipped):
        why = f"It skips them all: {skipped[0]}" if skipped else "Its setting has no `search`."
        raise Irrelevant(f"It plays no extreme sequence. {why}")


def is_foul(run: Run, outcome: Outcome) -> bool:
    """Whether a run failed by the learner's fault.

    It is excused on another setting's sequence that does not promise the range that it needs.
    """
    if outcome.status != "failed":
        return False
    is_guest = run.sequence.cls.setting != run.learner.cls.setting
    needs_range = getattr(run.learner.cls, "loss_range", None)
    return not (is_guest and needs_range) or bool(getattr(run.sequence.cls, "loss_range", None))


def _runs(learner: Spec, horizon: int) -> list[Run]:
    return [single_run(learner, each, horizon) for each in standard_sequences(learner.cls)]


def _transcripts(learner: Spec) -> Iterator[Transcript]:
    recorded = 0
    for run in _runs(learner, _SHORT):
        try:
            yield record(run)
        except (CannotPlay, FoulPlay):
            continue  # a foul is for `valid_predictions` to report
        if (recorded := recorded + 1) == _REPLAYED:
            return
    if not recorded:
        raise Irrelevant("It finishes no standard sequence.")


def _require_same_answers(
    transcript: Transcript, ask: Callable[[Call, Any], Any], circumstance: str
) -> None:
    usual = transcript.answers()
    if not agree(usual, transcript.answers()):
        raise Irrelevant("It must be reproducible first.")
    for round_number, both in enumerate(zip(usual, transcript.answers(ask), strict=True), start=1):
        if not agree(*both, 1e-12):
            place = f"On {transcript.run.sequence.name}, its prediction in round {round_number}"
            raise Fault(f"{place} changes {circumstance}")


CHECKS: list[Callable[[Spec], str | None]] = [
    valid_predictions,
    predict_is_pure,
    inputs_unchanged,
    inputs_not_kept,
    reproducible,
    compiled_agrees,
    stays_finite,
]
