"""Noticing a claim that reads attributes which playing changes.

A claim is stated by a copy of the learner that never plays, so it would get their starting values.
"""

import copy
from collections.abc import Mapping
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
        if not _gives(played, name, trace, values):
            changed = [
                f"`{key}`"
                for key, value in vars(played).items()
                if not _gives(_with_attribute(twin, key, value), name, trace, values)
            ]
            return (
                f"`{name}` reads {listed(changed or ['attributes'])}, which playing changes, and "
                "would be judged as before round 1. List what it needs in @claim(reads=[...]) and "
                "take that from `trace.state`, or keep a starting value under a name of its own"
            )
    return None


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
