"""Keeping small arrays apart in memory, so that no result depends on their addresses.

LLVM runs a loop's scalar version, which rounds differently, when two arrays start within a few
vectors of each other. Where the allocator puts them varies from one run to the next.
"""

import ctypes

import numpy as np

_MARGIN = 1024
_CACHE_LINE = 64
_LARGEST_MOVED = 2**16


def address_of(array: np.ndarray) -> int:
    """As `array.ctypes.data` in a fifth of its time, for a new array with some entries."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data))


class Spacer:
    """Copies arrays into aligned buffers with margins. Views of one buffer still overlap."""

    def __init__(self) -> None:
        self._rooms: dict[int, tuple[np.ndarray, np.ndarray, int]] = {}

    def __call__(self, array: np.ndarray) -> tuple[np.ndarray, int]:
        """The array in its new place, and the address of that."""
        base = array.base if isinstance(array.base, np.ndarray) else array
        if not (0 < base.nbytes <= _LARGEST_MOVED and base.flags.forc):
            return array, array.ctypes.data
        if id(base) not in self._rooms:
            room = np.zeros(base.nbytes + 2 * _MARGIN, np.uint8)
            start = _MARGIN + -address_of(room) % _CACHE_LINE
            room.data[start : start + base.nbytes] = base.tobytes("A")
            self._rooms[id(base)] = base, room, start  # holding `base` keeps its id its own
        _, room, start = self._rooms[id(base)]
        offset = start if array is base else start + array.ctypes.data - base.ctypes.data
        return np.ndarray(array.shape, array.dtype, room, offset), address_of(room) + offset
