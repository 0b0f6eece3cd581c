"""Checks of a learner's theorem. A check's name and docstring are what its author reads."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from bench_core.checks.faults import Undecided
from bench_core.checks.learners import is_foul
from bench_core.checks.opponents import standard_sequences
from bench_core.contracts.claims import BOUND
from bench_core.errors import Fault, InputError, Irrelevant
from bench_core.game.blocks import blocks_of_at_most
from bench_core.referee.expectation import SEEMS_TRUE
from bench_core.referee.outcome import Outcome
from bench_core.referee.remembered import remembering
from bench_core.referee.repeats import doubling, needs_repeats
from bench_core.referee.verdicts import Verdict
from bench_core.registry.parameters import fields_of
from bench_core.registry.specifying import specify
from bench_core.registry.specs import Spec
from bench_core.runner.batching import Batching
from bench_core.runner.one_run import execute
from bench_core.runner.single import single_run
from bench_core.search.judge import Budget
from bench_core.search.request import Request
from bench_core.search.result import WorstCase
from bench_core.search.trials import ratios_of
from bench_core.search.whole import search
from bench_core.suite.runs import Run
from bench_core.text import label

SEARCH_WORK = 5e6
_NO_BOUND = (
    "It states no bound, so nothing shows that it learns. `--theorem OTHER` judges it by another's."
)
_ROUNDS = 200
_LONG_GAME, _LONG_GAMES = 10_000, 2
"""A cap, a floor or a burn-in can hide a sum over the rounds in any short game."""
_DELAY = 5
_SPARE_REPEATS = 900
"""For all the undecided verdicts of one learner together."""


def bound_holds(learner: Spec) -> str:
    """No standard sequence refutes its bound."""
    _require_bound(learner)
    found = {claim: _on_standard_sequences(learner, claim) for claim in learner.claims}
    return _summary({claim: result for claim, result in found.items() if result})


def _on_standard_sequences(learner: Spec, claim: str) -> str | Exception | None:
    """What was measured, or why the claim does not pass. None if it is not made here."""
    verdicts, spare, peaks, is_trivial = {}, _SPARE_REPEATS, [], True
    for sequence in _sequences(learner):
        run = replace(single_run(learner, sequence, _ROUNDS), claim=claim)
        name, outcomes = label(sequence.name, sequence.params_json), [execute(run)]
        row = outcomes[0].row
        if row.get("up_to_constant") and row["verdict"] == Verdict.UNDECIDED:
            return Irrelevant("It is a rate, which only a search can test.")
        if needs_repeats(row):
            for outcomes, row in doubling(partial(_repeats, run)):
                row = {**row, "verdict": Verdict.HOLDS} if row.get(SEEMS_TRUE) else row
                if row["verdict"] != Verdict.UNDECIDED or (spare := spare - len(outcomes)) < 0:
                    break
        if row.get("verdict") == Verdict.VIOLATED or is_foul(run, outcomes[0]):
            raise Fault(f"On {name} with horizon {_ROUNDS}, {row['reason']}")
        verdicts[row.get("verdict")] = f"On {name}, {row.get('reason')}"
        if row.get("verdict") == Verdict.HOLDS:
            ratio = ratios_of(outcomes)[1].max() if len(outcomes) > 1 else outcomes[0].bound_ratio
            peaks += [] if ratio is None else [(ratio, name)]
            if is_trivial and outcomes[0].bound_is_trivial:  # its constant may only be large
                outcomes = [execute(replace(run, horizon=_LONG_GAME))]
            is_trivial = is_trivial and outcomes[0].bound_is_trivial is not False
    if Verdict.UNDECIDED in verdicts:
        return Undecided(verdicts[Verdict.UNDECIDED])
    if Verdict.HOLDS not in verdicts:
        if (example := verdicts.get(Verdict.NOT_APPLICABLE)) is None:
            return None
        return Irrelevant(f"It has no bound that applies to a standard sequence. {example}.")
    if is_trivial:
        return Undecided(
            f"Its bound is trivial: even at {_LONG_GAME:,} rounds, no learner could exceed it."
        )
    return "The largest ratio is {:.3f}, on {}.".format(*max(peaks)) if peaks else "It is kept to."


def _summary(found: Mapping[str, str | Exception]) -> str:
    """Each claim's message. One that is undecided decides, and else one that passes."""
    is_named = [*found] != [BOUND]
    text = " ".join(
        f"`{claim}`: {each}" if is_named else str(each) for claim, each in found.items()
    )
    if any(isinstance(each, Undecided) for each in found.values()):
        raise Undecided(text)
    if not any(isinstance(each, str) for each in found.values()):
        raise Irrelevant(text or _NO_BOUND)
    return text


def blockwise_bound(learner: Spec) -> None:
    """Its bound is the same in blocks as on the whole game, as it declares."""
    if not (learner.theorem or learner).cls.blockwise_bound:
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
        compared[horizon] += whole.verdict != Verdict.NOT_APPLICABLE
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
        found = search(Request(learner, Budget(work=SEARCH_WORK), is_brief=True))
    except InputError as reason:
        raise Irrelevant(str(reason)) from None
    if found.is_fault:
        raise Fault(f"It {found.finding}. `bench worst-case` saves such a game.")
    return _summary({each.claim or BOUND: _after_search(each) for each in found.claims})


def _after_search(found: WorstCase) -> str | Exception:
    if found.ratio is None and found.verdict == Verdict.UNDECIDED:
        return Undecided(f"It {found.finding}.")
    if found.ratio is None:
        return Irrelevant(f"It {found.finding}.")
    if found.is_rate and found.verdict != Verdict.NOT_REFUTED:
        return Undecided(f"It {found.finding}. `bench worst-case` plays larger games.")
    if found.is_undecided:
        return Undecided(f"It {found.finding}.")
    measure = "constant" if found.is_rate else "ratio"
    return f"The largest {measure} is {found.ratio:.3f}, with {found.where}."


def _require_bound(learner: Spec) -> None:
    if not learner.claims:
        raise Irrelevant(_NO_BOUND)


def _sequences(learner: Spec) -> Iterator[Spec]:
    """The standard ones; for a theorem that allows for delay, its own setting's with one too."""
    for spec in standard_sequences(learner.cls):
        yield spec
        takes_delay = spec.cls.options and "delay" in fields_of(spec.cls.options)
        if learner.cls.handles_delay and takes_delay and spec.cls.setting == learner.cls.setting:
            yield specify("sequences", {"use": spec.target, **spec.written, "delay": _DELAY})


def _repeats(run: Run, repeats: range) -> list[Outcome]:
    with remembering():
        batches = Batching().batches([replace(run, repeat=each) for each in repeats])
        return [outcome for batch in batches for outcome in batch]


CHECKS: list[Callable[[Spec], str | None]] = [bound_holds, blockwise_bound, survives_search]
