"""Checks of a learner's theorem. A check's name and docstring are what its author reads."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from bench_core.checks.faults import Undecided
from bench_core.checks.learners import is_foul
from bench_core.checks.opponents import standard_sequences
from bench_core.contracts.learners import Learner
from bench_core.errors import Fault, InputError, Irrelevant
from bench_core.game.blocks import blocks_of_at_most
from bench_core.referee.outcome import Outcome
from bench_core.referee.repeats import doubling, needs_repeats
from bench_core.registry.parameters import fields_of
from bench_core.registry.specs import Spec, specify
from bench_core.runner.one_run import execute
from bench_core.runner.single import single_run
from bench_core.search.counterexamples import CounterexampleSearch
from bench_core.search.judge import Budget, Judge, ratios_of
from bench_core.suite.runs import Run
from bench_core.text import label

SEARCH_WORK = 5e6
_ROUNDS = 200
_LONG_GAME, _LONG_GAMES = 10_000, 2
"""A cap, a floor or a burn-in can hide a sum over the rounds in any short game."""
_DELAY = 5
_SPARE_REPEATS = 900
"""For all the undecided verdicts of one learner together."""


def bound_holds(learner: Spec) -> str:
    """Its bound holds on the standard sequences."""
    _require_bound(learner)
    verdicts, spare, peaks = {}, _SPARE_REPEATS, []
    for sequence in _sequences(learner):
        run, name = (
            single_run(learner, sequence, _ROUNDS),
            label(sequence.name, sequence.params_json),
        )
        outcomes = [execute(run)]
        row = outcomes[0].row
        if needs_repeats(row):
            for outcomes, row in doubling(partial(_repeat, run)):
                if row["verdict"] != "undecided" or (spare := spare - len(outcomes)) < 0:
                    break
        if row.get("verdict") == "violated" or is_foul(run, outcomes[0]):
            raise Fault(f"On {name} with horizon {_ROUNDS}, {row['reason']}")
        verdicts[row.get("verdict")] = f"On {name}, {row.get('reason')}"
        if row.get("verdict") == "holds":
            ratio = ratios_of(outcomes)[1].max() if len(outcomes) > 1 else outcomes[0].bound_ratio
            peaks += [] if ratio is None else [(ratio, name)]
    if "undecided" in verdicts:
        raise Undecided(verdicts["undecided"])
    if "holds" not in verdicts:
        raise Irrelevant("It has no bound that applies to a standard sequence.")
    return "The largest ratio is {:.3f}, on {}.".format(*max(peaks)) if peaks else ""


def blockwise_bound(learner: Spec) -> None:
    """Its bound is the same in blocks as on the whole game, as it declares."""
    if not learner.cls.blockwise_bound:
        raise Irrelevant("It does not set `blockwise_bound = True`.")
    sequences = list(_sequences(learner))
    games = [(each, _ROUNDS, 7) for each in sequences]
    games += [(each, _LONG_GAME, 1_000) for each in sequences]
    compared = Counter[int]()
    for sequence, horizon, block in games:
        if compared[horizon] == (_LONG_GAMES if horizon == _LONG_GAME else math.inf):
            continue
        run = replace(single_run(learner, sequence, horizon), is_drawn=False)
        with blocks_of_at_most(block):
            whole, cut = execute(replace(run, records=True)), execute(run)
        if whole.status != "ok":
            continue
        compared[horizon] += whole.verdict != "not-applicable"
        if difference := _difference(whole, cut):
            place = f"On {label(sequence.name, sequence.params_json)} with horizon {horizon:,}"
            raise Fault(f"{place}, {difference}. Remove `blockwise_bound = True`.")
    if not compared.total():
        raise Irrelevant("It has no bound that applies to a standard sequence.")


def _difference(whole: Outcome, cut: Outcome) -> str | None:
    if cut.status != "ok":
        return str(cut.reason)
    if cut.verdict != whole.verdict:
        return f"the verdict is {whole.verdict} on the whole game and {cut.verdict} in blocks"
    for name in ("bound", "measured") if "bound" in whole.curve else ():
        ours, theirs = whole.curve[name], cut.curve[name]
        if not (same := np.isclose(ours, theirs, rtol=1e-9, atol=0, equal_nan=True)).all():
            at = same.argmin()
            return (
                f"`{name}` in round {whole.curve['round'][at]:,.0f} is {ours[at]:.9g} on the whole "
                f"game and {theirs[at]:.9g} in blocks"
            )
    return None


def survives_search(learner: Spec) -> str:
    """A short search finds no violation; `bench worst-case` searches longer."""
    _require_bound(learner)
    try:
        found = CounterexampleSearch(Judge(learner, 0, Budget(work=SEARCH_WORK))).result()
    except InputError as reason:
        raise Irrelevant(str(reason)) from None
    if found.is_fault:
        raise Fault(f"It {found.finding}. `bench worst-case` saves such a game.")
    if found.ratio is None:
        raise Irrelevant(f"It {found.finding}.")
    if found.is_undecided:
        raise Undecided(f"It {found.finding}.")
    return f"The largest ratio is {found.ratio:.3f}, with {found.where}."


def _require_bound(learner: Spec) -> None:
    if learner.cls.bound is Learner.bound:
        raise Irrelevant("It states no bound.")


def _sequences(learner: Spec) -> Iterator[Spec]:
    """The standard ones; for a theorem that allows for delay, its own setting's with one too."""
    for spec in standard_sequences(learner.cls):
        yield spec
        takes_delay = spec.cls.options and "delay" in fields_of(spec.cls.options)
        if learner.cls.handles_delay and takes_delay and spec.cls.setting == learner.cls.setting:
            yield specify("sequences", {"use": spec.target, **spec.written, "delay": _DELAY})


def _repeat(run: Run, repeat: int) -> Outcome:
    return execute(replace(run, repeat=repeat))


CHECKS = [bound_holds, blockwise_bound, survives_search]
