"""Noticing a claim that reads attributes which playing changes.

A claim is stated by a copy of the learner that never plays, so it would get their starting values.
"""

import copy
import dis
import inspect
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import takewhile
from types import FunctionType
from typing import Any

import numpy as np

from bench_core.contracts.trace import Trace
from bench_core.errors import NotMeasured
from bench_core.game.base import Game
from bench_core.referee.rounding import OF_OWN_SIZE
from bench_core.stacking import is_same
from bench_core.text import listed

_ABSENT = object()


def why_misread(
    formulas: Mapping[str, np.ndarray], twin: Any, played: Any, trace: Trace
) -> str | None:
    """A reason, if the learner that has played gives other values than its twin gave.

    `formulas` has those values, by the name of the method.
    """
    for name, values in formulas.items():
        if _reads_only_what_is_unchanged(name, twin, played):
            continue
        agrees = _gives(played, name, trace, values)
        changed = [
            f"`{key}`"
            for key, value in (_back_at_start(twin, played) if agrees else vars(played)).items()
            if not _gives(_with_attribute(twin, key, value), name, trace, values)
        ]
        if changed or not agrees:
            return (
                f"`{name}` reads {listed(changed or ['attributes'])}, which playing changes, and "
                "would be judged as before round 1. List what it needs in @claim(reads=[...]) and "
                "take that from `trace.state`, or keep a starting value under a name of its own"
            )
    return None


def are_sound_in_any_game(methods: Iterable[str], game: Game) -> bool:
    """Whether the methods read only what this game's compiled learner cannot change."""
    played = game.learner_as_played()
    return all(
        _reads_only_what_is_unchanged(method, game.twin, played)
        and all(
            game.players._cannot_change(played, *read)
            for read in _attributes_read(game.twin.__class__, method) or ()
        )
        for method in methods
    )


def _reads_only_what_is_unchanged(method: str, twin: Any, played: Any) -> bool:
    """Whether its code shows that, which spares evaluating it again."""
    cls: type = type(twin)
    start, end = vars(twin), vars(played)
    reads = _attributes_read(cls, method)
    if reads is None or type(played) is not type(twin):
        return False
    for name, only_its_length in reads:
        if name in start or name in end:
            first, last = start.get(name, _ABSENT), end.get(name, _ABSENT)
            if only_its_length and isinstance(first, np.ndarray):
                first, last = first.shape, getattr(last, "shape", None)
            elif name in _assigned_in_play(cls):
                return False
            if not is_same(last, first):
                return False
    return True


@cache
def _attributes_read(cls: type, method: str) -> list[tuple[str, bool]] | None:
    """Those that a method and its helpers take from `self`; None if they hand `self` on.

    Each comes with whether it is read as `len(self.name)`.
    """
    reads = [(method, False)]
    for name, _ in reads:  # the list grows as it is read
        member = inspect.getattr_static(cls, name, None)
        if not isinstance(member, FunctionType):
            if hasattr(member, "__get__") or hasattr(cls, "__getattr__"):
                return None
            continue
        code = member.__code__
        own, steps = code.co_varnames[:1], list(dis.get_instructions(code))
        if not code.co_argcount or {*own, "super", "locals"} & {*code.co_cellvars, *code.co_names}:
            return None
        for place, step in enumerate(steps):
            operands = step.argval if isinstance(step.argval, tuple) else (step.argval,)
            if "FAST" in step.opname and own[0] in operands:
                before, _, attribute, after = [*steps, step][place - 1 : place + 3]
                if attribute.opname not in ("LOAD_ATTR", "LOAD_METHOD") or own[0] in operands[:-1]:
                    return None
                is_len = (before.opname, before.argval) == ("LOAD_GLOBAL", "len")
                read = attribute.argval, is_len and after.opname in ("PRECALL", "CALL")
                reads += [read] * (read not in reads)
    return reads


def _back_at_start(twin: Any, played: Any) -> dict[str, Any]:
    """Another value for each number that play assigns, and that happens to end as it began."""
    start, end = vars(twin), vars(played)
    numbers = (key for key in _assigned_in_play(twin.__class__) if key in start and key in end)
    numbers = (key for key in numbers if isinstance(end[key], int | float))
    return {key: 2 * end[key] + 1 for key in numbers if np.array_equal(start[key], end[key])}


@cache
def _assigned_in_play(cls: type) -> list[str]:
    """The attributes that a game's calls always assign, in those methods or in their helpers.

    One that is assigned under a condition may well stay as it is, so only its value can tell.
    """
    methods = [name for base in cls.__mro__ for name in getattr(base, "__abstractmethods__", ())]
    assigned: dict[str, None] = {}
    for name in methods:  # the list grows as it is read
        if isinstance(method := getattr(cls, name, None), FunctionType):
            for step in takewhile(
                lambda e: e.opcode not in dis.hasjrel, dis.get_instructions(method)
            ):
                if step.opname == "STORE_ATTR":
                    assigned[step.argval] = None
                elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval not in methods:
                    methods.append(step.argval)
    return list(assigned)


def _with_attribute(learner: Any, name: str, value: Any) -> Any:
    changed = copy.copy(learner)
    vars(changed)[name] = value
    return changed


def _gives(learner: Any, method: str, trace: Trace, values: np.ndarray) -> bool:
    try:
        with np.errstate(all="ignore"):
            result = getattr(learner, method)(trace)
            found = np.asarray(np.inf if result is None else result, float)
            if (found == values).all():
                return True
            return bool(np.allclose(found, values, OF_OWN_SIZE, 0, equal_nan=True))
    except (Exception, NotMeasured):
        return False
