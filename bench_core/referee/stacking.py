"""The games of a batch as arrays, whose first axis has an entry for each game.

A batch is judged as one for as long as its games differ only in their numbers. So wherever the
referee takes a decision, it asks that all the games agree on it.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, TypeVar

import numpy as np

Value = TypeVar("Value")


class Apart(BaseException):
    """The games of a batch differ in more than their numbers, so each must be played by itself."""


class Each(list[Any]):
    """A column's values, one for each game. Any other value in a row is that of all the games."""


def agreed(values: list[Value]) -> Value:
    """The one value that all the games have."""
    if values.count(values[0]) < len(values):
        raise Apart
    return values[0]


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


def agreed_array(arrays: Sequence[Any]) -> Any:
    """The one array, or None, that all the games have."""
    together = stacked_or_none(arrays) if len(arrays) > 1 else None
    if together is not None and (together != together[0]).any():
        raise Apart
    return arrays[0]


def by_name(tables: Sequence[Mapping[str, Any]], join: Callable[[Any], Value]) -> dict[str, Value]:
    """The games' values of each name, joined by `stacked` or `Each`."""
    return {name: join([t[name] for t in tables]) for name in agreed([[*t] for t in tables])}


def of_each(function: Callable[..., Value], *arguments: Iterable[Any]) -> list[Value]:
    """A plugin's function, called for each game. An error is raised if all the games have it."""
    results, errors = [], []
    for each in zip(*arguments, strict=True):
        try:
            results.append(function(*each))
        except Exception as error:
            errors.append(error)
    if not errors:
        return results
    agreed([(type(error), str(error)) for error in errors] + [None] * len(results))
    try:
        raise errors[0]
    finally:
        errors.clear()  # the traceback holds this frame, and a cycle would keep the games' arrays


def rows_of(columns: Mapping[str, Any], count: int) -> list[dict[str, Any]]:
    """Each game's own row, in Python's types, with None for a number that is not finite."""
    values = [
        map(_plain, value) if type(value) is Each else repeat(_plain(value), count)
        for value in columns.values()
    ]
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]


def _plain(value: Any) -> Any:
    if isinstance(value, (float, np.floating)):
        return float(value) if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value


def tables_of(tables: Mapping[str, Mapping[str, np.ndarray]], count: int) -> list[dict[str, Any]]:
    """Each game's own tables. A column with one axis, as `round` is, is that of all the games."""
    return [
        {
            title: {n: values[game] if values.ndim > 1 else values for n, values in table.items()}
            for title, table in tables.items()
        }
        for game in range(count)
    ]
