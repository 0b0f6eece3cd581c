"""Copies of one compiled player, for the games of a batch, without building or packing it again."""

import weakref
from collections.abc import Callable, Sequence

import numpy as np

from bench_core.compiler.handles import Handle
from bench_core.compiler.packing import generator_words, release_arrays
from bench_core.seeding import bits_of

_MOST_BYTES = 2**24


class CannotCopy(Exception):
    """Each game needs a player of its own."""


class Copies:
    """Each part of the player's memory as an array with a row for each game.

    Compiled code knows the player by its addresses, so one game's rows at a time are put there.
    """

    def __init__(
        self,
        handle: Handle,
        own_generators: Sequence[np.random.Generator],
        new_generators: Sequence[Callable[[], np.random.Generator]],
    ) -> None:
        """The player must not have played, and may hold one of its `own_generators`.

        The first game is its own. Each of `new_generators` gives another game's generator.
        """
        parts, count = list(dict.fromkeys(handle.parts())), 1 + len(new_generators)
        memory = [*(part.words for part in parts), *(a for part in parts for a in part.arrays)]
        held = {bits_of(rng) for part in parts for rng in part.generators.values()}
        is_unknown = len(held) > 1 or not held <= {bits_of(rng) for rng in own_generators}
        if is_unknown or count * sum(array.nbytes for array in memory) > _MOST_BYTES:
            raise CannotCopy
        rows_of = {id(array): array[None].repeat(count, axis=0) for array in memory}
        self._memory = [(array, rows_of[id(array)]) for array in memory]
        self._generators = [make() for make in new_generators if held]
        self._playing = [0]
        words = np.array([generator_words(rng) for rng in self._generators], np.uint64)
        for part in parts:
            rows = rows_of[id(part.words)]
            for offset in part.generators:
                rows[1:, offset : offset + words.shape[1]] = words
            if part.owners:
                weakref.finalize(self, _release_waiting, rows, part.owners, self._playing)

    def turn_to(self, game: int) -> None:
        """From now on the handle stands for this game's player."""
        if game != (last := self._playing[0]):
            for array, rows in self._memory:
                rows[last] = array
            for array, rows in self._memory:  # only now, since two arrays may overlap
                array[...] = rows[game]
            self._playing[0] = game


def _release_waiting(rows: np.ndarray, owners: list[int], playing: list[int]) -> None:
    """The handle releases the arrays of the game that it stands for."""
    for words in np.delete(rows, playing, axis=0):
        release_arrays(words, owners)
