"""The referee's measurements, as a theorem reads them."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from bench_core.errors import NotMeasured, suggestion
from bench_core.records import changed

IN_EVERY_TRACE = {
    "rounds": "The round numbers, as floats",
    "outstanding": "How many earlier rounds' feedback had not arrived when each round was played",
    "total_outstanding": "The sum of those so far",
}


class Trace:
    """The game and what the referee measured of it, with an entry for each round.

    `bench info SETTING` lists what each setting's trace holds, and what the names mean. Each is
    computed only if it is read. Reading one that the setting lacks is an AttributeError.

    A game gives `values`, functions in `lazy` that compute others, and in `constants` functions
    for arrays that describe the whole game. An empty array stands for one that was not recorded.
    """

    rounds: np.ndarray
    loss: np.ndarray
    absolute_loss: np.ndarray
    mistakes: np.ndarray
    comparator_loss: np.ndarray
    regret: np.ndarray
    uncertainty: np.ndarray
    expert_loss: np.ndarray
    expert_regret: np.ndarray
    expert_variance: np.ndarray
    expert_absolute_regret: np.ndarray
    expert_squared_loss: np.ndarray
    highest_loss: np.ndarray
    lowest_loss: np.ndarray
    largest_range: np.ndarray
    squared_range: np.ndarray
    squared_change_range: np.ndarray
    leader_changes: np.ndarray
    shifting_loss: np.ndarray
    shifting_regret: np.ndarray
    radius: np.ndarray
    separable: bool
    squared_hinge_loss: np.ndarray
    disjunction_size: int | None
    comparator_norm: np.ndarray
    log_determinant: np.ndarray
    largest_target: np.ndarray
    squared_gradients: np.ndarray
    largest_gradient: np.ndarray
    coordinate_squared_gradients: np.ndarray
    gap: np.ndarray
    objective: np.ndarray
    duality_gap: np.ndarray
    multiplier_sum: np.ndarray
    weight_sum: np.ndarray
    start_distance: np.ndarray
    smoothness: float | None
    examples: int
    plays: np.ndarray
    paid: np.ndarray
    losses: np.ndarray
    gradients: np.ndarray
    advice: np.ndarray
    features: np.ndarray
    targets: np.ndarray
    arms: np.ndarray
    rewards: np.ndarray
    comparator: np.ndarray
    outstanding: np.ndarray
    total_outstanding: np.ndarray
    interval_regret: np.ndarray
    swap_regret: np.ndarray
    dynamic_regret: np.ndarray
    path_length: np.ndarray
    avoidable_loss: np.ndarray
    gap_uncertainty: np.ndarray
    state: Mapping[str, np.ndarray]
    means: np.ndarray | None
    gaps: np.ndarray | None
    promised_range: tuple[float, float]
    declared_range: tuple[float, float]
    seen_range: tuple[float, float]

    def __init__(
        self,
        values: Mapping[str, Any],
        lazy: Mapping[str, Callable[[], Any]] | None = None,
        constants: Mapping[str, Callable[[], Any]] | None = None,
    ) -> None:
        self._values = dict(values)
        self._constants = set(constants or ())
        self._lazy: Any = {**(lazy or {}), **(constants or {})}
        self._listeners: tuple[set[str], ...] = ()

    def __contains__(self, name: str) -> bool:
        return name in self._values or name in self._lazy

    def read(self, name: str) -> Any:
        """A measurement by its name."""
        values = self._values
        if (is_new := name not in values) and name not in self._lazy:
            hint = suggestion(name, [*values, *self._lazy])
            raise AttributeError(f"this game does not measure '{name}'. {hint}")
        for names in self._listeners:
            names.add(name)
        if is_new:
            values[name] = self._lazy[name]()
        value = values[name]
        if isinstance(value, np.ndarray):
            if value.flags.writeable:
                value = values[name] = value.view()
                value.setflags(write=False)
            if value.ndim and not len(value) and name not in self._constants:
                raise NotMeasured(name)
        return value

    def _names(self) -> frozenset[str]:
        return frozenset(self._values).union(self._lazy)

    def extended_by(
        self, values: Mapping[str, Any], constants: Mapping[str, Callable[[], Any]] | None = None
    ) -> Self:
        """A trace that has these too, in place of any of the same names."""
        extended, constants = self._noting(set()), constants or {}
        kept = {name: value for name, value in self._values.items() if name not in constants}
        extended._values, extended._lazy = {**kept, **values}, {**self._lazy, **constants}
        extended._constants = {*self._constants, *constants}
        return extended

    def _noting(self, names: set[str]) -> Self:
        """The same trace, which also adds each name that is read from it to `names`."""
        return changed(self, _listeners=(*self._listeners, names))

    def _has_rows(self, name: str) -> bool:
        """Whether a value has an entry for each round, as opposed to one for the game."""
        if name in self._constants or not isinstance(value := self.read(name), np.ndarray):
            return False
        return value.shape[:1] == self.read("rounds").shape

    def _derived(self, read: Callable[[str], Any]) -> "Trace":
        """A trace of the same class and names, whose values come from `read`."""
        derived = type(self)({})
        derived._lazy, derived._constants = _Readers(self, read), self._constants
        return derived

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            return self.read(name)


class _Readers(Mapping[str, Callable[[], Any]]):
    """For each name in a trace, a function that reads it another way. It is made when asked for."""

    def __init__(self, trace: Trace, read: Callable[[str], Any]) -> None:
        self._trace, self._read = trace, read

    def __getitem__(self, name: str) -> Callable[[], Any]:
        return partial(self._read, name)

    def __contains__(self, name: Any) -> bool:
        return name in self._trace

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self._trace._values, *self._trace._lazy]))

    def __len__(self) -> int:
        return len(self._trace._names())
