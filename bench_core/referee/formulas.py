"""Evaluating a function of the trace, such as a bound, and noting which names it reads."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from bench_core.contracts.claims import require_one_limit
from bench_core.contracts.trace import Trace
from bench_core.errors import NotApplicable, describe
from bench_core.game.alongside import learners_start_alike
from bench_core.game.base import Game
from bench_core.referee.traces import Traces
from bench_core.stacking import Value, agreed, attempt, results_of, stacked_or_none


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
    """The instances that state the claims of a batch.

    The first stands for them all, for as long as its methods draw no number and read the same in
    every trace. After that each game has its own, on which the calls that it missed are made up.
    """

    def __init__(self, games: Sequence[Game]) -> None:
        self._games, self.first = games, games[0].twin
        self._are_alike = learners_start_alike(games[0])
        self._missed: list[Callable[[int, Any], Any]] = []

    def standing_for(self, game: int) -> Any:
        """One that is as this game's twin would be, and that must be left so."""
        return self.first if self._are_alike else self.own(game)

    def own(self, game: int) -> Any:
        if self._are_alike:
            self._are_alike = False
            for call, other in product(self._missed, range(1, len(self._games))):
                attempt(call, other, self._games[other].twin)
            self._missed.clear()
        return self._games[game].twin

    def results(
        self, call: Callable[[int, Any], Value], reads_the_same: Callable[[], bool]
    ) -> list[Value]:
        """Of a call with each game's place and twin; or only the first's, if all are the same."""
        luck = self._games[0].match.luck
        before = self._are_alike and luck.positions("learner")
        attempts = [attempt(call, 0, self.first)]
        if self._are_alike and luck.positions("learner") == before and reads_the_same():
            self._missed.append(call)
        else:
            attempts += [attempt(call, n, self.own(n)) for n in range(1, len(self._games))]
        return results_of(attempts)


class Formulas:
    """One of the twins' methods, as a `Formula` for each game of a batch."""

    def __init__(self, twins: Twins, method_of: Callable[[Any], Any], is_whole: bool) -> None:
        self._twins, self._method_of, self._is_whole = twins, method_of, is_whole
        self._each: dict[int, Formula] = {}

    def method(self, game: int) -> Any:
        return self._method_of(self._twins.own(game))

    @property
    def names_read(self) -> set[str]:
        return agreed([each.names_read for each in self._each.values()] or [set()])

    def __call__(self, traces: Traces) -> np.ndarray | None:
        """With a row for each game."""
        # With `self` in it, `evaluate` would make a cycle, which keeps the traces after the game.
        formulas, method_of, is_whole = self._each, self._method_of, self._is_whole

        def evaluate(game: int, twin: Any) -> np.ndarray | None:
            if game not in formulas:
                formulas[game] = Formula(method_of(twin), is_whole)
            return formulas[game](traces[game])

        results = self._twins.results(evaluate, lambda: traces.agree_on(self.names_read))
        values = stacked_or_none(results)
        if values is None or len(values) == len(traces):
            return values
        return values.repeat(len(traces), axis=0)


def _rows(values: np.ndarray, row: int) -> np.ndarray:
    return np.asarray(values[row] if values.ndim else values)


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return bool((a == b).all() or np.allclose(a, b, rtol=1e-13, atol=0, equal_nan=True))
