"""The values of the quantity that a theorem limits, and how exactly they are known."""

from typing import Any, NamedTuple

import numpy as np

from bench_core.contracts.quantity import Quantity
from bench_core.contracts.trace import IN_EVERY_TRACE, Trace
from bench_core.contracts.usual_columns import USUAL
from bench_core.errors import FoulPlay
from bench_core.game.base import Game
from bench_core.referee.formulas import Formula

_WIDTH = "uncertainty"
"""A trace may give the width of any bracket under this name."""
_EXACT = Quantity("")
_KNOWN_BEFOREHAND = dict.fromkeys(IN_EVERY_TRACE, Quantity("", depends_on="problem"))


def records_of(game: Game) -> dict[str, Quantity]:
    """All that is declared of the names in a game's trace."""
    return {**USUAL, **game.toolkit_quantities, **game.match.quantities, **_KNOWN_BEFOREHAND}


class Measurement(NamedTuple):
    """Each has an entry for each round of a block."""

    values: np.ndarray
    widths: np.ndarray | None
    """How much larger the values may truly be; None if they are exact."""
    scale: np.ndarray
    """The size of the sums that they are a difference of, which sets their rounding."""


class Measurer:
    """Measures one quantity: a name in the trace, or else the learner's method of that name."""

    def __init__(self, game: Game, twin: Any, name: str, trace: Trace, is_whole: bool) -> None:
        self.name, self._records = name, records_of(game)
        method: Any = None if name in trace else getattr(twin, name, None)
        self._method = method if callable(method) else None
        self._formula = Formula(method, is_whole)
        # A setting that declares nothing does not say what its bracket is of, so it may be of this.
        unknown = _EXACT if game.match.quantities else Quantity("", bracketed_by=_WIDTH)
        self.quantity = _EXACT if self._method else self._records.get(name, unknown)

    def measure(self, trace: Trace) -> Measurement:
        if self._method:
            return Measurement(*self._from_method(trace), self._scale(trace))
        values, widths = trace.read(self.name), _widths(trace, self.quantity)
        if widths is not None and self.quantity.may_be_lower:
            values = values - widths
        return Measurement(values, widths, self._scale(trace))

    def _from_method(self, trace: Trace) -> tuple[np.ndarray, np.ndarray | None]:
        """A method that reads a bracketed value is evaluated at both ends of the bracket."""
        values = self._formula(trace)
        if values is None or values.ndim not in (1, 2) or len(values) != len(trace.rounds):
            shape = None if values is None else values.shape
            raise FoulPlay(f"`{self.name}` must return an entry for each round, not shape {shape}")
        other_ends = {}
        for name in self._formula.names_read:
            quantity = self._records.get(name, _EXACT)
            widths = _widths(trace, quantity)
            if widths is not None and np.shape(trace.read(name)) == widths.shape:
                other_ends[name] = trace.read(name) + (-widths if quantity.may_be_lower else widths)
        if not (other_ends and self._method):
            return values, None
        others = np.asarray(self._method(trace.extended_by(other_ends)), dtype=float)
        widths = np.abs(others - values).reshape(len(values), -1).max(axis=1)
        return np.minimum(values, others), widths

    def _scale(self, trace: Trace) -> np.ndarray:
        if "absolute_loss" in trace:
            return trace.absolute_loss
        totals = [np.abs(trace.read(n)) for n in self.quantity.difference_of if n in trace]
        return np.fmax.reduce(totals) if totals else np.zeros(len(trace.rounds))


def _widths(trace: Trace, quantity: Quantity) -> np.ndarray | None:
    names = (quantity.bracketed_by, _WIDTH) if quantity.bracketed_by else ()
    return next((trace.read(name) for name in names if name in trace), None)
