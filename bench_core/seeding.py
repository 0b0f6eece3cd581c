"""Random generators from whole numbers, as numpy seeds them, for less than it takes to hash those.

A game needs the same stream several times, and all the games of a search need the same few.
"""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence


def generator_for(*words: int) -> np.random.Generator:
    """A new generator with the stream of `np.random.default_rng(words)`.

    >>> generator_for(1, 2).random() == np.random.default_rng([1, 2]).random()
    True
    """
    return np.random.Generator(np.random.PCG64(_Seeds(words)))  # type: ignore[arg-type]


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

    def __getstate__(self) -> dict[str, Any]:
        """A copy of the generator draws unseen, as a child does, so it is counted as one."""
        self.n_children_spawned += 1
        return vars(self)
