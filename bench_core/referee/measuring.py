"""The values of the quantity that a theorem limits, and how exactly they are known."""

import inspect
from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from bench_core.contracts.claims import claim_names, line_of, usual_quantity
from bench_core.contracts.quantity import DEFAULTS, Quantity
from bench_core.contracts.stored_columns import SUMMED_LOSS
from bench_core.contracts.trace import IN_EVERY_TRACE, Trace
from bench_core.errors import FoulPlay
from bench_core.game.base import Game
from bench_core.referee.formulas import Formulas, Twins
from bench_core.referee.rounding import OF_OWN_SIZE, rounding_of_totals
from bench_core.referee.traces import Traces
from bench_core.stacking import of_each, stacked

_WIDTH = "uncertainty"
"""A trace may give the width of any bracket under this name."""
_EXACT = Quantity("")
_KNOWN_BEFOREHAND = dict.fromkeys(IN_EVERY_TRACE, Quantity("", depends_on="problem"))


def records_of(game: Game) -> dict[str, Quantity]:
    """All that is declared of the names in a game's trace."""
    return {**DEFAULTS, **game.toolkit_quantities, **game.match.quantities, **_KNOWN_BEFOREHAND}


class Measurement(NamedTuple):
    """Each has an entry for each game, and for each round of a block."""

    values: np.ndarray
    widths: np.ndarray | None
    """How much larger the values may truly be; None if they are exact."""
    rounding: np.ndarray
    """What the sums that they are a difference of may have lost."""


class Measurer:
    """Measures one quantity: a name in the trace, or else the learner's method of that name."""

    def __init__(self, game: Game, twins: Twins, name: str, trace: Trace, is_whole: bool) -> None:
        """`game` and `trace` are the first of the batch."""
        self.name, self._records = name, records_of(game)
        self._usual = usual_quantity(twins.first.__class__)
        self.methods: Formulas | None = None
        self._namesakes: Formulas | None = None
        if _method_named(name, twins.first, trace) is not None:
            methods = Formulas(twins, lambda twin: getattr(twin, name), is_whole)
            self.methods, self._namesakes = (None, methods) if name in trace else (methods, None)
        self.computed = np.empty(0)
        """What the methods gave for the latest block."""
        # A setting that declares nothing does not say what its bracket is of, so it may be of this.
        unknown = _EXACT if game.match.quantities else Quantity("", bracketed_by=_WIDTH)
        self.quantity = _EXACT if self.methods else self._records.get(name, unknown)

    def measure(self, traces: Traces) -> Measurement:
        if self.methods:
            return self._from_methods(self.methods, traces)
        values, widths = traces.stacked(self.name), _widths(traces, self.quantity)
        totals = self._totals_of(traces, self.name)
        rounding = rounding_of_totals(totals, traces.rounds, len(traces))
        namesakes = map(self._namesakes.method, range(len(traces))) if self._namesakes else ()
        for game, namesake in enumerate(namesakes):
            if not _agrees(namesake, traces[game], values[game], rounding[game]):
                raise FoulPlay(
                    f"a claim limits `{self.name}`, which is a name in the trace, and also a "
                    f"method of the learner ({line_of(namesake)}) with other values. "
                    "Rename the method"
                )
        if widths is not None and self.quantity.may_be_lower:
            values = values - widths
        return Measurement(values, widths, rounding)

    def _from_methods(self, methods: Formulas, traces: Traces) -> Measurement:
        """A method that reads a bracketed value is evaluated at both ends of the bracket."""
        values, size = methods(traces), (len(traces), len(traces.rounds))
        if values is None or values.ndim not in (2, 3) or values.shape[:2] != size:
            shape = None if values is None else values.shape[1:]
            raise FoulPlay(f"`{self.name}` must return an entry for each round, not shape {shape}")
        self.computed, other_ends = values, {}
        for name in methods.names_read:
            quantity = self._records.get(name, _EXACT)
            if (widths := _widths(traces, quantity)) is not None:
                ends = traces.stacked(name)
                if ends.shape == widths.shape:
                    other_ends[name] = ends + (-widths if quantity.may_be_lower else widths)
        if not other_ends:
            return Measurement(values, None, np.zeros(size))

        def at_other_ends(game: int) -> np.ndarray:
            moved = traces[game].extended_by({n: ends[game] for n, ends in other_ends.items()})
            return np.asarray(methods.method(game)(moved), dtype=float)

        others = stacked(of_each(at_other_ends, range(len(traces))))
        widths = np.abs(others - values).reshape(*size, -1).max(axis=2)
        return Measurement(np.minimum(values, others), widths, np.zeros(size))

    def scale_of(self, trace: Trace, name: str) -> np.ndarray | None:
        """The size of the totals that a name in the trace is a difference of, if it is one."""
        sizes = [np.abs(total[0]) for total in self._totals_of(Traces([trace], 1), name)]
        return np.asarray(reduce(np.fmax, sizes)) if sizes else None

    def _totals_of(self, traces: Traces, name: str) -> list[np.ndarray]:
        """The sizes of the losses count for the summed loss and the setting's usual quantity."""
        totals = [*self._records.get(name, _EXACT).difference_of]
        totals += ["absolute_loss"] if SUMMED_LOSS in totals or name == self._usual else []
        found = (traces.stacked(total) for total in totals if total in traces)
        rounds = len(traces.rounds)
        return [each if each.ndim > 1 else each[:, None].repeat(rounds, 1) for each in found]


def _method_named(name: str, twin: Any, trace: Trace) -> Any:
    """The learner's method of this name that could measure a quantity, if it has one."""
    method = getattr(twin, name, None)
    if name in claim_names(twin.__class__):
        if name not in trace:
            raise FoulPlay(
                f"the claim `{name}` ({line_of(method)}) would be compared with itself. "
                "Measure its quantity in a method of another name"
            )
        return None
    is_measure = callable(method) if name not in trace else _takes_one_argument(method)
    return method if is_measure else None


def _agrees(method: Any, trace: Trace, values: np.ndarray, rounding: np.ndarray) -> bool:
    with suppress(Exception):
        slack = max(OF_OWN_SIZE * np.nanmax(np.abs(values)), rounding.max())
        return bool(np.allclose(method(trace), values, 0, slack, equal_nan=True))
    return False


def _takes_one_argument(method: Any) -> bool:
    with suppress(TypeError):
        return inspect.ismethod(method) and bool(inspect.signature(method).bind("trace"))
    return False


def _widths(traces: Traces, quantity: Quantity) -> np.ndarray | None:
    for name in (quantity.bracketed_by, _WIDTH) if quantity.bracketed_by else ():
        if name in traces:
            widths: np.ndarray | None = traces.stacked(name)
            return widths
    return None
