"""What some games have in common is worked out for the first, and kept for the rest."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from bench_core.contracts.trace import Trace
from bench_core.errors import NotMeasured

Result = TypeVar("Result")
_MOST_KEPT, _MOST_VALUES = 64, 2**14
_kept: ContextVar[dict[Hashable, Any]] = ContextVar("kept")


@contextmanager
def remembering() -> Iterator[None]:
    """Nothing is kept for longer, since a user may then change a global that a function reads."""
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def moves_read(*key: Hashable) -> set[str]:
    """The moves that claims have read in earlier games of this kind, for the caller to add to."""
    moves: set[str] = _kept.get({}).setdefault(key, set())
    return moves


def of_traces(
    function: Callable[[Trace], Result], traces: Sequence[Trace], owner: Any, *key: Any
) -> list[Result]:
    """`function` of each trace. It is called again only if a name that it read has another value.

    The traces have the same rounds and names. `owner` and `key` stand for all else that the result
    depends on. A result is shared, so it must not be changed.
    """
    kept, rounds = _kept.get(None), traces[0].read("rounds")
    if kept is None or not 0 < len(rounds) <= _MOST_VALUES:
        return list(map(function, traces))
    key = id(owner), *key, rounds[0], len(rounds), traces[0]._names()
    _, inputs, result = kept.get(key, (None, None, None))
    results: list[Result] = []
    for trace in traces:
        if inputs is None or not _still_has(trace, inputs):
            names: set[str] = set()
            result = function(trace._noting(names))
            inputs = _copied(trace, names)
            if len(kept) >= _MOST_KEPT:
                del kept[next(iter(kept))]
            kept[key] = owner, inputs, result  # holding `owner` keeps its id its own
        results.append(result)
        if inputs and "rounds" in inputs:
            inputs = {name: value for name, value in inputs.items() if name != "rounds"}
    return results


def _copied(trace: Trace, names: set[str]) -> dict[str, Any] | None:
    """None unless all the values are small, and plain enough to compare."""
    if not names <= trace._values.keys():  # reading it failed
        return None
    values = {name: trace._values[name] for name in names}
    if not all(map(_is_plain, values.values())):
        return None
    return {name: v.copy() if isinstance(v, np.ndarray) else v for name, v in values.items()}


def _is_plain(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return 0 < value.size <= _MOST_VALUES
    if isinstance(value, tuple):
        return all(isinstance(each, (float, int)) for each in value)
    return value is None or isinstance(value, (float, int, str))


def _still_has(trace: Trace, inputs: dict[str, Any]) -> bool:
    try:
        return all(map(is_same, map(trace.read, inputs), inputs.values()))
    except (Exception, NotMeasured):
        return False


def is_same(new: Any, old: Any) -> bool:
    """Whether two arrays, or two plain values, are equal in type and in every digit."""
    if isinstance(old, np.ndarray):
        is_alike = type(new) is np.ndarray and (new.shape, new.dtype) == (old.shape, old.dtype)
        return is_alike and old.dtype != object and new.tobytes() == old.tobytes()
    return type(new) is type(old) and _is_plain(old) and bool(new == old)
