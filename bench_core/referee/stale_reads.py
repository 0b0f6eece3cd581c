"""Noticing a claim that reads attributes which playing changes.

A claim is stated by a copy of the learner that never plays, so it would get their starting values.
"""

import copy
import dis
from collections.abc import Mapping
from functools import cache
from itertools import takewhile
from types import FunctionType
from typing import Any

import numpy as np

from bench_core.contracts.trace import Trace
from bench_core.errors import NotMeasured
from bench_core.referee.rounding import OF_OWN_SIZE
from bench_core.text import listed


def why_misread(
    formulas: Mapping[str, np.ndarray], twin: Any, played: Any, trace: Trace
) -> str | None:
    """A reason, if the learner that has played gives other values than its twin gave.

    `formulas` has those values, by the name of the method.
    """
    for name, values in formulas.items():
        is_same = _gives(played, name, trace, values)
        changed = [
            f"`{key}`"
            for key, value in (_back_at_start(twin, played) if is_same else vars(played)).items()
            if not _gives(_with_attribute(twin, key, value), name, trace, values)
        ]
        if changed or not is_same:
            return (
                f"`{name}` reads {listed(changed or ['attributes'])}, which playing changes, and "
                "would be judged as before round 1. List what it needs in @claim(reads=[...]) and "
                "take that from `trace.state`, or keep a starting value under a name of its own"
            )
    return None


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
