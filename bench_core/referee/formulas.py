"""Evaluating a function of the trace, such as a bound, and noting which names it reads."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench_core.contracts.claims import require_one_limit
from bench_core.contracts.trace import Trace
from bench_core.errors import NotApplicable, describe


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


def _rows(values: np.ndarray, row: int) -> np.ndarray:
    return np.asarray(values[row] if values.ndim else values)


def _same(a: np.ndarray, b: np.ndarray) -> bool:
    return bool((a == b).all() or np.allclose(a, b, rtol=1e-13, atol=0, equal_nan=True))
