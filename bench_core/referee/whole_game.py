"""Joining a game's blocks into one, for a theorem that is written for the whole game."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bench_core import limits
from bench_core.errors import InputError, NotMeasured
from bench_core.game.base import Block


class TooLargeToHold(InputError):
    """The game does not fit in one piece."""

    def __init__(self, size: int) -> None:
        super().__init__(
            f"the whole game must be held at once. That is {size:,} numbers, above the limit of "
            f"{limits.WHOLE_GAME_VALUES:,}"
        )


def in_one_piece(blocks: Iterable[Block], names: set[str], rounds: int) -> Block:
    """All the blocks as one, holding only these names. `rounds` is how many to expect."""
    columns: dict[tuple[bool, str], _Column] = {}
    judged, offset = [], 0
    for trace, reported, positions in blocks:
        held = {(True, n): trace.read(n) for n in names if n in trace and trace._has_rows(n)}
        held |= {(False, n): v for n, v in reported.items() if not _is_held(held, n, v)}
        if not columns:
            rounds = max(rounds, len(trace.rounds))
            size = rounds * sum(values[:1].size for values in held.values())
            if size > limits.WHOLE_GAME_VALUES:
                raise TooLargeToHold(size)
            columns = {key: _Column(values, rounds) for key, values in held.items()}
        for key, column in columns.items():
            column.put(offset, held[key])
        length = len(trace.rounds)
        judged.append(range(offset, offset + length) if positions is None else offset + positions)
        offset += length

    def read(name: str) -> Any:
        if (True, name) in columns:
            return columns[True, name].values[:offset]
        if trace._has_rows(name):
            raise NotMeasured(name)
        return trace.read(name)

    curves = {n: (columns.get((False, n)) or columns[True, n]).values[:offset] for n in reported}
    is_all_judged = sum(map(len, judged)) == offset
    return Block(trace._derived(read), curves, None if is_all_judged else np.concatenate(judged))


def _is_held(held: dict[tuple[bool, str], np.ndarray], name: str, curve: np.ndarray) -> bool:
    return (True, name) in held and np.may_share_memory(held[True, name], curve)


class _Column:
    """An array that is filled block by block. It grows for a solver, whose length is unknown."""

    def __init__(self, sample: np.ndarray, rounds: int) -> None:
        self.values = np.empty((rounds, *sample.shape[1:]), sample.dtype)

    def put(self, start: int, values: np.ndarray) -> None:
        if start + len(values) > len(self.values):
            self.values = np.concatenate([self.values[:start], values])
        else:
            self.values[start : start + len(values)] = values
