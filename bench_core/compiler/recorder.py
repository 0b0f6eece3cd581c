"""Copying some of a learner's attributes after each of its predictions, for a lemma to read."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from bench_core import limits
from bench_core.errors import FoulPlay, suggestion


class Recorder:
    """Takes the place of a learner's `predict`. A compiled learner's is set up by `snapshots`."""

    def __init__(self, names: Iterable[str], rounds: int) -> None:
        self.names, self.rounds = sorted(names), rounds
        self.rows: dict[str, np.ndarray] = {}
        self.count = np.zeros(1, np.int64)
        """The rows that are filled; negative once an array has changed its shape."""
        self._depth = 0

    def watch(self, learner: Any, methods: Iterable[str]) -> None:
        """Start again with this learner. `methods` are those that a game calls."""
        self._learner, self.rows, self.count = learner, {}, np.zeros(1, np.int64)
        self._predict = learner.predict
        for name in {*methods} - {"predict"}:
            setattr(learner, name, partial(self._inside, getattr(learner, name)))
        learner.predict = self

    def _inside(self, method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        self._depth += 1
        try:
            return method(*arguments, **keywords)
        finally:
            self._depth -= 1

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        move = self._inside(self._predict, *arguments, **keywords)
        # A learner's calls to its own `predict` are not rounds.
        if not self._depth and 0 <= self.count[0] < self.rounds:
            for name in self.names:
                value = self._value_of(name)
                if name not in self.rows:
                    self.make_room(name, value.shape, value.dtype)
                if value.shape != self.rows[name].shape[1:]:
                    raise FoulPlay(f"a claim reads '{name}', which must keep its shape")
                self.rows[name][self.count[0]] = value
            self.count += 1
        return move

    def _value_of(self, name: str) -> np.ndarray:
        if not hasattr(self._learner, name):
            hint = suggestion(name, vars(self._learner).keys() - {"predict", "update"})
            raise FoulPlay(f"a claim reads '{name}', which the learner does not have. {hint}")
        try:
            return np.asarray(getattr(self._learner, name), dtype=float)
        except (TypeError, ValueError):
            raise FoulPlay(f"a claim reads '{name}', which must be a number or an array") from None

    def make_room(self, name: str, shape: tuple[int, ...], dtype: Any) -> np.ndarray:
        size = self.rounds * int(np.prod(shape))
        limits.require_at_most(size, limits.WHOLE_GAME_VALUES, f"Rounds × the size of '{name}'")
        self.rows[name] = np.zeros((self.rounds, *shape), dtype)
        return self.rows[name]

    def state(self, names: Iterable[str], rounds: np.ndarray) -> dict[str, np.ndarray]:
        """These attributes in these consecutive rounds, a row each."""
        if self.count[0] < 0:
            raise FoulPlay("an array that a claim reads must keep its shape")
        if self.count[0] < rounds[-1]:
            raise FoulPlay("a claim with `reads` needs a game that calls `predict` once a round")
        rows = slice(int(rounds[0]) - 1, int(rounds[-1]))
        return {name: self.rows[name][rows].astype(float) for name in names}
