"""Evaluating a function of the trace, such as a bound, and noting which names it reads."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from bench_core.contracts.claims import require_one_limit
from bench_core.contracts.trace import Trace
from bench_core.errors import NotApplicable, describe
from bench_core.game.alongside import learners_start_alike
from bench_core.game.base import Game
from bench_core.referee.traces import Traces
from bench_core.stacking import Apart, agreed, of_each, stacked_or_none


class NeedsWholeGame(BaseException):
    """A formula cannot be evaluated a block at a time. The message says how that showed."""


class Formula:
    """A function of the trace, applied to the whole game or to one block after another.

    In blocks it is tested at each join. That catches most formulas that look at other rounds,
    but not all, so passing is never taken as a licence to use blocks.
    """

    def __init__(self, function: Callable[[Trace], Any], is_whole: bool) -> None:
        self._function, self._is_whole = function, is_whole
        self._previous: tuple[Trace, np.ndarray] | None = None
        self.names_read: set[str] = set()

    def __call__(self, trace: Trace) -> np.ndarray | None:
        try:
            result = self._function(trace._noting(self.names_read))
        except (NotApplicable, AttributeError):
            raise
        except Exception as error:
            if self._is_whole:
                raise
            raise NeedsWholeGame(f"fails on a part of the game ({describe(error)})") from error
        require_one_limit(self._function, result)
        values = np.asarray(np.inf if result is None else result, dtype=float)
        if self._previous and not self._agrees_at_join(trace, values):
            raise NeedsWholeGame("looks at other rounds than the one that it limits")
        if not self._is_whole:
            self._previous = trace, _rows(values, -1).copy()
        return None if result is None else values

    def _agrees_at_join(self, trace: Trace, values: np.ndarray) -> bool:
        """Whether the two rounds at the join give, by themselves, what their blocks gave."""
        assert self._previous is not None
        earlier, last = self._previous

        def read(name: str) -> Any:
            value = trace.read(name)
            if not trace._has_rows(name):
                return value
            return np.concatenate([earlier.read(name)[-1:], value[:1]])

        try:
            result = self._function(trace._derived(read))
            alone = np.asarray(np.inf if result is None else result, dtype=float)
            return _same(_rows(alone, 0), last) and _same(_rows(alone, -1), _rows(values, 0))
        except Exception:
            return False


class Twins:
    """The instances that state the claims of a batch. The first may stand for them all."""

    def __init__(self, games: Sequence[Game]) -> None:
        self._games, self.first = games, games[0].twin
        self._are_alike = learners_start_alike(games[0])

    def of(self, game: int) -> Any:
        return self.first if self._are_alike else self._games[game].twin

    def each_games_own(self) -> list[Any]:
        """From now on the first stands only for itself."""
        self._are_alike = False
        return [game.twin for game in self._games]

    def to_evaluate(self, reads_the_same: Callable[[], bool]) -> Iterator[int]:
        """The games for which to call a method: the first, and the others if they could differ.

        They cannot if it `reads_the_same` in every trace, draws no number and stores nothing.
        """
        if not self._are_alike:
            yield from range(len(self._games))
            return
        luck, attributes = self._games[0].match.luck, vars(self.first)
        states, values = luck.states("learner"), [*attributes.values()]
        yield 0
        is_unchanged = len(values) == len(attributes) and luck.states("learner") == states
        is_unchanged = is_unchanged and all(map(operator.is_, values, attributes.values()))
        if not (is_unchanged and reads_the_same()):
            self._are_alike = False
            yield from range(1, len(self._games))


class Formulas:
    """One of the twins' methods, as a `Formula` for each game of a batch."""

    def __init__(self, twins: Twins, method_of: Callable[[Any], Any], is_whole: bool) -> None:
        self._twins, self._method_of, self._is_whole = twins, method_of, is_whole
        self._each: list[Formula] = []

    def method(self, game: int) -> Any:
        return self._method_of(self._twins.of(game))

    @property
    def names_read(self) -> set[str]:
        return agreed([each.names_read for each in self._each] or [set()])

    def __call__(self, traces: Traces) -> np.ndarray | None:
        """With a row for each game."""
        is_first_block = not self._each

        def evaluate(game: int) -> np.ndarray | None:
            if is_first_block:
                self._each.append(Formula(self.method(game), self._is_whole))
            elif game == len(self._each):  # this twin has missed the earlier blocks
                raise Apart
            return self._each[game](traces[game])

        games = self._twins.to_evaluate(lambda: traces.agree_on(self._each[0].names_read))
        values = stacked_or_none(of_each(evaluate, games))
        if values is None or len(values) == len(traces):
            return values
        return values.repeat(len(traces), axis=0)


def _rows(values: np.ndarray, row: int) -> np.ndarray:
    return np.asarray(values[row] if values.ndim else values)


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return bool((a == b).all() or np.allclose(a, b, rtol=1e-13, atol=0, equal_nan=True))
