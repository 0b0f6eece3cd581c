"""The traces of a batch: as arrays with a row for each game, and as each game's own `Trace`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np

from bench_core.contracts.trace import IN_EVERY_TRACE, Trace
from bench_core.stacking import Each, is_same, stacked_or_none

Result = TypeVar("Result")


class Traces:
    """Those of one block. Index it for a game's own.

    They are given as a trace for each game, or as one for them all. In that one an array or an
    `Each` has an entry for each game, also inside a tuple, unless it only counts the rounds.
    """

    def __init__(self, given: Sequence[Trace], count: int) -> None:
        self._count, self._whole = count, given[0] if count > len(given) else None
        self._own = {} if self._whole else dict(enumerate(given))
        self.rounds: np.ndarray = given[0].read("rounds")

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, game: int) -> Trace:
        if self._whole and game not in self._own:
            self._own[game] = self._whole._derived(partial(_read_for, game, self._whole))
        return self._own[game]

    def __iter__(self) -> Iterator[Trace]:
        return map(self.__getitem__, range(self._count))

    def __contains__(self, name: str) -> bool:
        return name in (self._whole or self._own[0])

    def stacked(self, name: str) -> Any:
        """A name's values with a row for each game, or None if that is what they all have."""
        if self._whole and isinstance(self[0].read(name), np.ndarray):
            values = self._whole.read(name)
            if isinstance(values, np.ndarray) and name not in IN_EVERY_TRACE:
                return values
        return stacked_or_none([trace.read(name) for trace in self])

    def agree_on(self, names: Iterable[str]) -> bool:
        """Whether all the games have the same values of these names, to the last digit."""
        with suppress(Exception):
            return all(self._agree_on(name) for name in {*names} - IN_EVERY_TRACE.keys())
        return False

    def _agree_on(self, name: str) -> bool:
        if self._whole:
            return _is_one_value(self._whole.read(name))
        first, *others = self._own.values()
        return all(is_same(each.read(name), first.read(name)) for each in others)

    def each(self, function: Callable[[Trace], Result]) -> list[Result]:
        """A function of the trace alone, for each game, or only once if that is the same."""
        if self._count == 1:
            return [function(self[0])]
        names: set[str] = set()
        first = function(self[0]._noting(names))
        others = () if self.agree_on(names) else range(1, self._count)
        return [first, *(function(self[game]) for game in others)]


def _read_for(game: int, whole: Trace, name: str) -> Any:
    value = whole.read(name)
    return value if name in IN_EVERY_TRACE else _part_of(value, game)


def _part_of(value: Any, game: int) -> Any:
    if isinstance(value, np.ndarray):
        return value[game] if value.ndim > 1 else value.item(game)
    if isinstance(value, tuple):
        return tuple([_part_of(each, game) for each in value])
    return value[game] if type(value) is Each else value


def _is_one_value(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return is_same(value[:1], value[-1:]) and is_same(value[1:], value[:-1])
    return all(map(_is_one_value, value)) if isinstance(value, tuple) else type(value) is not Each
