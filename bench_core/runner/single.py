"""`play`: one learner against one sequence, in this process."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bench_core.errors import BenchWarning, InputError, suggestion
from bench_core.referee.outcome import Outcome
from bench_core.registry.specifying import specify
from bench_core.registry.specs import Spec
from bench_core.runner.one_run import execute
from bench_core.runner.preflight import check_input
from bench_core.suite.plan import checked
from bench_core.suite.runs import Run


def play(
    learner: Any,
    sequence: Any,
    horizon: int | None = None,
    *,
    seed: int = 0,
    repeat: int = 0,
    compiled: bool = True,
    record: bool = False,
    checkpoints: int | str | None = None,
    measure: Iterable[str] = (),
) -> Outcome:
    """Play one game here and now, with the same numbers as that run of a suite.

    Each player is a name, a class, or a dict of `use` and parameters. The sequence may also be
    an instance, such as `RecordedLosses`, or an array or DataFrame of losses. With `compiled=False`
    everything is interpreted. `record` keeps the game in the outcome's `history`, `checkpoints` is
    a suite's key of that name, and `measure` names costly columns, such as `interval_regret`.
    Bad input raises InputError; a learner's own fault gives an outcome whose status is "failed".

    >>> outcome = play("follow-the-leader", "leader-trap", horizon=1000)
    >>> outcome.regret, outcome.verdict
    (499.75, 'holds')
    """
    run = replace(
        single_run(learner, sequence, horizon, seed, repeat),
        records=record,
        checkpoints=None if checkpoints is None else checked("checkpoints", checkpoints),
        measured=frozenset([measure] if isinstance(measure, str) else measure),
    )
    with warnings.catch_warnings(action="ignore", category=BenchWarning):
        check_input([run])
    outcome = execute(run, allow_compiling=compiled)
    for message in outcome.warnings:
        warnings.warn(message, BenchWarning, stacklevel=2)
    if outcome.status == "ok" and (missing := run.measured - outcome.row.keys()):
        name = min(missing)
        raise InputError(f"This game has no column '{name}'. {suggestion(name, outcome.row)}")
    return outcome


def single_run(
    learner: Any, sequence: Any, horizon: int | None, seed: int = 0, repeat: int = 0
) -> Run:
    if not isinstance(sequence, Spec):
        sequence = specify("sequences", sequence)
    return Run(
        learner if isinstance(learner, Spec) else specify("learners", learner),
        sequence,
        None if horizon is None else checked("horizon", horizon),
        checked("seed", seed),
        checked("seed", repeat),
    )
