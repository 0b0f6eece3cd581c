"""The games of a batch as arrays, whose first axis has an entry for each game.

A batch is played and judged as one for as long as its games differ only in their numbers. So
wherever a decision is taken, all the games must agree on it.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, cast

import numpy as np

Value = TypeVar("Value")


class Apart(BaseException):
    """The games of a batch differ in more than their numbers, so each must be played by itself."""


class Each(list[Any]):
    """A column's values, one for each game. Any other value in a row is that of all the games."""


Reason = str | Each | None
"""Why a hypothesis fails, if it does. The games of a batch may each have their own."""


def agreed(values: list[Value]) -> Value:
    """The one value that all the games have."""
    if values.count(values[0]) < len(values):
        raise Apart
    return values[0]


def unanimous(condition: Any) -> bool:
    """A condition on one game, or on a batch if all its games agree on it."""
    return bool(agreed(condition.tolist()) if isinstance(condition, np.ndarray) else condition)


def where(condition: Any, if_true: Any, if_false: Any) -> Any:
    """`np.where` for a batch. A single game's numbers stay Python's."""
    if isinstance(condition, np.ndarray):
        return np.where(condition, if_true, if_false)
    return if_true if condition else if_false


def rows_of(batch_shape: tuple[int, ...], *arrays: np.ndarray) -> Iterable[Sequence[np.ndarray]]:
    """For each game, its part of these arrays."""
    return zip(*arrays, strict=True) if batch_shape else [arrays]


def require_alone(games: Sequence[Any]) -> None:
    """For a step that only a single game may take, such as being played again."""
    if len(games) > 1:
        raise Apart


def stacked(arrays: Sequence[Any]) -> np.ndarray:
    """One array of the games' arrays. It may share their memory, so it must not be changed."""
    if len(arrays) == 1:
        return np.asarray(arrays[0])[None]
    try:
        return np.array(arrays)
    except ValueError:
        raise Apart from None


def stacked_or_none(arrays: Sequence[Any]) -> np.ndarray | None:
    return None if agreed([each is None for each in arrays]) else stacked(arrays)


def stacked_in_turn(arrays: Iterator[Any], count: int) -> np.ndarray | None:
    """As `stacked_or_none`, but each is copied before the next is made, perhaps in its buffer."""
    if (first := next(arrays)) is None:
        return stacked_or_none([None, *arrays])
    first = np.asarray(first)
    together = np.empty((count, *first.shape), first.dtype)
    together[0] = first
    for place, array in enumerate(map(np.asarray, arrays), start=1):
        if (array.shape, array.dtype) != (first.shape, first.dtype):
            raise Apart
        together[place] = array
    return together


def agreed_array(arrays: Sequence[Any]) -> Any:
    """The one array, or None, that all the games have."""
    together = stacked_or_none(arrays) if len(arrays) > 1 else None
    if together is not None and (together != together[0]).any():
        raise Apart
    return arrays[0]


def is_same(new: Any, old: Any) -> bool:
    """Whether two arrays, or two plain values, are equal in type and in every digit."""
    if isinstance(old, np.ndarray):
        is_alike = type(new) is np.ndarray and (new.shape, new.dtype) == (old.shape, old.dtype)
        return is_alike and old.dtype != object and new.tobytes() == old.tobytes()
    return type(new) is type(old) and _is_simple(old) and bool(new == old)


def _is_simple(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(isinstance(each, (float, int)) for each in value)
    return value is None or isinstance(value, (float, int, str))


def by_name(tables: Sequence[Mapping[str, Any]], join: Callable[[Any], Value]) -> dict[str, Value]:
    """The games' values of each name, joined by `stacked` or `Each`."""
    return {name: join([t[name] for t in tables]) for name in agreed([[*t] for t in tables])}


def attempt(function: Callable[..., Value], *arguments: Any) -> Value | Exception:
    """What a plugin's function gives for one game, or the error that it raises."""
    try:
        return function(*arguments)
    except Exception as error:
        return error


def results_of(attempts: list[Value | Exception]) -> list[Value]:
    """Of an `attempt` for each game. An error is raised if all the games have it."""
    if not agreed([isinstance(e, Exception) and (type(e), str(e)) for e in attempts]):
        return cast(list[Value], attempts)
    try:
        raise cast(Exception, attempts[0])
    finally:
        attempts.clear()  # the traceback holds this frame, and a cycle would keep the games' arrays


def of_each(function: Callable[[Any], Value], games: Iterable[Any]) -> list[Value]:
    return results_of([attempt(function, each) for each in games])


def columns_of(rows: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
    """The games' rows as one, whose columns are `Each`. A single game's values need not be."""
    return by_name(rows, Each) if len(rows) > 1 else rows[0]


def plain(columns: Mapping[str, Any]) -> dict[str, Any]:
    """In Python's types, with None for a number that is not finite."""
    return {
        name: _plain(v) if type(v) is not Each else Each(map(_plain, v)) if v[1:] else _plain(v[0])
        for name, v in columns.items()
    }


def _plain(value: Any) -> Any:
    if isinstance(value, (float, np.floating)):
        return float(value) if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value
