"""The game that a search is playing, kept where its parent can read it if the learner crashes."""

import math
import mmap
import os
import struct
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

_PROGRESS = struct.Struct("dq")
_TABLE_AT = 2**20


class Noted(NamedTuple):
    description: Any
    table: np.ndarray


class LastGame:
    """A file that two processes map: the search's progress, a game's description and its table."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._map_room_for(0)

    def _map_room_for(self, cells: int) -> None:
        with self.path.open("a+b") as file:
            size = max(file.seek(0, os.SEEK_END), _TABLE_AT + 8 * cells)
            file.truncate(size)  # it takes no room until it is written
            self._map = mmap.mmap(file.fileno(), 0)

    @property
    def progress(self) -> tuple[float, int]:
        """The share of the budget that is spent, and the number of games."""
        return _PROGRESS.unpack_from(self._map)

    @progress.setter
    def progress(self, values: tuple[float, int]) -> None:
        _PROGRESS.pack_into(self._map, 0, *values)

    def write(self, description: Any, table: np.ndarray) -> np.ndarray:
        """Returns the table as it lies in the file, so that changes to it are kept too."""
        text = cloudpickle.dumps((description, table.shape))
        self._map[_PROGRESS.size : _PROGRESS.size + len(text)] = text
        kept = self._table(table.shape)
        kept[:] = table
        return kept

    def read(self) -> Noted | None:
        if not self._map[_PROGRESS.size]:
            return None
        description, shape = cloudpickle.loads(self._map[_PROGRESS.size : _TABLE_AT])
        return Noted(description, self._table(shape).copy())

    def _table(self, shape: tuple[int, ...]) -> np.ndarray:
        if _TABLE_AT + 8 * math.prod(shape) > len(self._map):
            self._map_room_for(math.prod(shape))
        return np.ndarray(shape, float, self._map, _TABLE_AT)


current: LastGame | None = None
"""Set in a worker that carries out a search."""
