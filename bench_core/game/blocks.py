"""Cutting a game into blocks of rounds, and carrying sums from one block to the next."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import numpy as np

from bench_core import limits
from bench_core.compiler import accelerated, as_floats

BLOCK_VALUES = 2**17
_most_rounds = 2**14


def spans(
    horizon: int, dimension: int | None, values: int = BLOCK_VALUES
) -> Iterator[tuple[int, int]]:
    """The blocks of a game. Their size depends on the dimension alone, so results do too."""
    size = min(max(values // (dimension or 1), 4), _most_rounds)
    return ((start, min(start + size, horizon)) for start in range(0, horizon, size))


@contextmanager
def blocks_of_at_most(rounds: int) -> Iterator[None]:
    """Games are cut this finely inside, to test that the cuts change no verdict."""
    global _most_rounds
    usual, _most_rounds = _most_rounds, rounds
    try:
        yield
    finally:
        _most_rounds = usual


def round_numbers(start: int, stop: int) -> np.ndarray:
    """The rounds of a block, counted from 1."""
    return np.arange(start + 1, stop + 1, dtype=float)


def sampled_rounds(horizon: int, logarithmic: int = 40, even: int = 40) -> np.ndarray:
    """Rounds that are well spread on either a linear or a logarithmic axis."""
    both = np.concatenate(
        [np.geomspace(1, horizon, logarithmic), np.linspace(0, horizon, even + 1)]
    )
    return np.unique(np.clip(np.rint(both), 1, horizon))


@cache
def checkpoints(horizon: int) -> np.ndarray:
    """The rounds that curves usually keep.

    After the first few they are even, since a zigzag that is sampled at odd and even rounds shows
    as a slow wave that is not there.
    """
    if horizon <= 120:
        return round_numbers(0, horizon)
    even = 2 * np.floor(sampled_rounds(horizon) / 2).clip(min=1)
    return np.unique(np.concatenate([round_numbers(0, 12), even, [horizon]]))


@lru_cache(maxsize=64)
def spaced_rounds(horizon: int, count: int | str) -> np.ndarray:
    """This many rounds, or "all", evenly spaced from the first to the last."""
    size = horizon if isinstance(count, str) else min(count, horizon)
    limits.require_at_most(size, limits.CHECKPOINTS, "The number of checkpoints")
    return np.unique(np.rint(np.linspace(1, horizon, size)))


class RunningSum:
    """The cumulative sum of consecutive blocks: of one game, or of each game of a batch."""

    def __init__(self, batch_shape: tuple[int, ...] = ()) -> None:
        self.total: Any = 0.0
        self._batch_shape = batch_shape

    def __call__(self, increments: np.ndarray) -> np.ndarray:
        steps, axis = as_floats(increments), len(self._batch_shape)
        sums = np.empty(steps.shape)
        earlier = np.zeros(steps.shape[:axis] + steps.shape[axis + 1 :]) + self.total
        rows = games, _, _ = math.prod(self._batch_shape), steps.shape[axis], -1
        _accumulate_each(steps.reshape(rows), earlier.reshape(games, -1), sums.reshape(rows))
        self.total = sums.take(-1, axis)
        return sums


@accelerated
def _accumulate_each(steps: np.ndarray, earlier: np.ndarray, sums: np.ndarray) -> None:
    for game in range(len(steps)):
        _accumulate(steps[game], earlier[game], sums[game])


def _accumulate(steps: np.ndarray, earlier: np.ndarray, sums: np.ndarray) -> None:
    """A block is summed from 0, which loses fewer digits than adding each step to the total."""
    if len(earlier) == 1:  # kept in a register, a sum takes a third of the time
        total = 0.0
        for t in range(len(steps)):
            total += steps[t, 0]
            sums[t, 0] = total + earlier[0]
        return
    totals = np.zeros(len(earlier))
    for t in range(len(steps)):
        for i in range(len(totals)):
            totals[i] += steps[t, i]
            sums[t, i] = totals[i] + earlier[i]


class RunningMax:
    """The cumulative maximum of consecutive blocks of sizes."""

    def __init__(self, batch_shape: tuple[int, ...] = ()) -> None:
        self._axis, self._earlier = len(batch_shape), np.zeros(())

    def __call__(self, sizes: np.ndarray) -> np.ndarray:
        if sizes.max() <= self._earlier.min():  # as in most blocks of a long game
            return np.full(sizes.shape, self._earlier)
        maxima = np.maximum(np.maximum.accumulate(sizes, self._axis), self._earlier)
        self._earlier = maxima.take([-1], self._axis)
        return np.asarray(maxima)
