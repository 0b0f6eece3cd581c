"""Random generators from whole numbers, as numpy seeds them, for less than it takes to hash those.

A game needs the same stream several times, and all the games of a search need the same few.
Each generator can also tell whether any number has come of it.
"""

from copy import deepcopy
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence


class Generator(np.random.Generator):
    """numpy's, which also notices the draws that leave its own state as it was."""

    _uses = 0
    _copies: "WeakSet[Generator] | None" = None
    _origin: "Generator | None" = None
    _copied_at: Any = None

    @property
    def bit_generator(self) -> np.random.BitGenerator:
        """Whoever takes it can jump ahead, or draw and put the state back, so that is a use."""
        self._uses += 1
        return bits_of(self)

    def __str__(self) -> str:
        """numpy's own would take the `bit_generator`."""
        return "Generator(PCG64)"

    def position(self) -> Any:
        """Two of these are equal if nothing was drawn between them, from it or from a copy."""
        bits: Any = bits_of(self)
        moved = [each.position() for each in self._copies or () if each._has_moved()]
        return bits.state, bits.seed_seq.n_children_spawned, self._uses, moved

    def _has_moved(self) -> bool:
        return bool(self.position() != self._copied_at)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Generator":
        copy, origin = Generator(deepcopy(bits_of(self), memo)), self._origin or self
        copy._origin, copy._copied_at = origin, copy.position()
        origin._copies = origin._copies or WeakSet()
        origin._copies.add(copy)
        return copy

    def __del__(self) -> None:
        if self._origin and self._has_moved():
            self._origin._uses += 1

    def __reduce__(self) -> Any:
        """A pickled copy cannot be watched."""
        self._uses += 1
        return super().__reduce__()


def bits_of(rng: np.random.Generator) -> np.random.BitGenerator:
    """Its `bit_generator`, for the core, which draws nothing from it."""
    return np.random.Generator.bit_generator.__get__(rng)


def generator_for(*words: int) -> Generator:
    """A new generator with the stream of `np.random.default_rng(words)`.

    >>> generator_for(1, 2).random() == np.random.default_rng([1, 2]).random()
    True
    """
    return Generator(np.random.PCG64(_Seeds(words)))  # type: ignore[arg-type]


def _sequence(words: tuple[int, ...]) -> np.random.SeedSequence:
    # An array seeds the same stream as a list, in half the time.
    return np.random.SeedSequence(np.array(words, np.uint32) if max(words) < 2**32 else words)


@lru_cache(maxsize=256)
def _hashed(words: tuple[int, ...], size: int, kind: Any) -> np.ndarray:
    return _sequence(words).generate_state(size, kind)


class _Seeds(ISpawnableSeedSequence):
    """Stands for a `SeedSequence`, which is made only if it is asked to spawn others."""

    def __init__(self, words: tuple[int, ...]) -> None:
        self._words, self.n_children_spawned = words, 0

    @cached_property
    def _parent(self) -> np.random.SeedSequence:
        return _sequence(self._words)

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return _hashed(self._words, n_words, dtype).copy()

    def spawn(self, n_children: int) -> Any:
        self.n_children_spawned += n_children
        return self._parent.spawn(n_children)
