"""The user's own sequence, as games that the search can climb from and follow up its ladders."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bench_core.contracts.search import Search
from bench_core.errors import InputError
from bench_core.referee.entries import NoClaim
from bench_core.registry import pairing
from bench_core.registry.specs import Spec
from bench_core.runner.one_run import build_sequence, execute
from bench_core.runner.single import single_run
from bench_core.search.families import PARAMETER, Conditions, Family
from bench_core.search.programs import Phase, Program
from bench_core.search.request import Request
from bench_core.search.series import Series
from bench_core.search.witness import is_generated

_MOST_CELLS = 1_000_000


def own_family(request: Request) -> Family | None:
    """For a sequence that a name and keys make at any length: the family of that one game."""
    assert request.start
    start = request.start
    entry = {"use": start.target, **start.written}
    sequence = build_sequence(single_run(request.learner, start, request.horizon))
    found = pairing.pairing_of(request.learner.cls, start.cls)
    if not (found and is_generated(entry)) or sequence.length:
        return None
    width = sequence.dimension or 1
    search = Search(lambda table: entry, widths=(width, width), population=1, overhead=2)
    return Family(found.setting, search)


def own_series(request: Request, usable: Mapping[Family, list[Conditions]]) -> list[Series]:
    """The sequence itself if it can be made longer, and its table in each family that reads one."""
    assert request.start
    run = single_run(request.learner, request.start, request.horizon, request.seed)
    outcome = execute(replace(run, records=True, claim=NoClaim.PLAY), allow_compiling=False)
    if outcome.status == "skipped":
        raise InputError(f"'{run.sequence.name}' cannot be played: {outcome.reason}.")
    found = [*_as_tables(run.sequence, build_sequence(run), outcome.history, usable)]
    if family := own_family(request):
        program = Program((Phase(1, np.zeros((1, 4))),))
        defaults = {PARAMETER + name: value for name, value in request.variation.defaults.items()}
        family.choices = {name: [value] for name, value in defaults.items()}
        size = family.search.widths[0], outcome.rounds or run.horizon or 1000
        found.insert(0, Series(family, program, defaults, *size))
    if not found:
        why = outcome.reason if outcome.status != "ok" else "no game of this search has that form"
        raise InputError(f"The search cannot start from '{run.sequence.name}': {why}.")
    return found


def _as_tables(
    spec: Spec,
    sequence: Any,
    history: Mapping[str, np.ndarray],
    usable: Mapping[Family, list[Conditions]],
) -> Iterator[Series]:
    for family, (plainest, *_) in usable.items():
        read = family.search.table_of
        if not (read and history and (found := read(history, sequence))):
            continue
        table, conditions = found[0].clip(0, 1), {**plainest, **family.plainest, **found[1]}
        conditions |= {name: value for name, value in plainest.items() if PARAMETER in name}
        if "delay" in conditions:
            conditions["delay"] = spec.options.get("delay", 0)
        table = table[: _MOST_CELLS // table.shape[1]]
        width = table.shape[1] - family.search.extra_columns
        cycle = Phase(len(table), table[: _period(table)], groups=width)
        yield Series(family, Program((cycle,)), conditions, width, len(table), stretch=0.0)
        slowed = replace(cycle, rounds=2 * len(table), motif=table, hold=2)
        yield Series(family, Program((slowed,)), conditions, width, 2 * len(table))


def _period(table: np.ndarray) -> int:
    """The fewest rows that repeat to give the table, the last time perhaps in part."""
    again = np.flatnonzero((table[1 : len(table) // 2 + 1] == table[0]).all(axis=1)) + 1
    return int(next((n for n in again[:5_000] if (table[n:] == table[:-n]).all()), len(table)))
