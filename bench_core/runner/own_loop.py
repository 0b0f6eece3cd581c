"""`load_learner`: a learner for a loop of one's own, with no referee."""

import copy
from typing import Any

import numpy as np

from bench_core.contracts.parameters import Count, Dimension
from bench_core.contracts.problem import Problem
from bench_core.errors import CannotPlay, InputError
from bench_core.limits import DEFAULT_HORIZON
from bench_core.registry.pairing import setting_of
from bench_core.registry.parameters import Parameter
from bench_core.registry.specifying import specify


def load_learner(
    learner: Any,
    *,
    dimension: int | None = None,
    horizon: int = DEFAULT_HORIZON,
    seed: int = 0,
    **known: Any,
) -> "LoadedLearner":
    """A learner, from a name, a class, or a dict of `use` and parameters.

    Other keywords are fields of its `Problem`, such as `domain` and `lipschitz`, which for a
    convex learner are by default the unit ball and 1. Only a setting that fixes the `dimension`,
    as coverage does, needs none.

    >>> hedge = load_learner({"use": "hedge", "eta": 1}, dimension=2)
    >>> hedge.update([1, 0])
    >>> hedge.predict().round(3).tolist()
    [0.269, 0.731]
    """
    spec = specify("learners", learner)
    setting = setting_of(spec.cls)
    make_problem = setting.problem if setting and setting.problem else Problem
    dimension = getattr(make_problem, "dimension", None) if dimension is None else dimension
    if dimension is None:
        raise InputError(f"'{spec.name}' needs `dimension`: the number of experts or features.")
    sizes = (
        Parameter("dimension", Dimension).coerce(dimension),
        Parameter("horizon", Count).coerce(horizon),
    )
    try:
        problem = make_problem(*sizes, np.random.default_rng(seed), **known)
    except TypeError as error:
        raise InputError(f"{error}. A learner's own parameters go in a dict with `use`.") from None
    try:
        return LoadedLearner(spec.build(problem), problem.dimension)
    except CannotPlay as reason:
        raise InputError(f"'{spec.name}' cannot play here: {reason}.") from None


class LoadedLearner:
    """A learner that takes lists and shares no array with its caller. Attributes show through."""

    def __init__(self, learner: Any, dimension: int) -> None:
        self.learner, self._dimension = learner, dimension

    def predict(self, *shown: Any) -> Any:
        return copy.copy(self.learner.predict(*map(self._own_copy, shown)))

    def update(self, *feedback: Any) -> None:
        self.learner.update(*map(self._own_copy, feedback))

    def _own_copy(self, value: Any) -> Any:
        if not isinstance(value, list | tuple) and getattr(value, "ndim", 0) == 0:
            return value
        array = np.array(value, dtype=float)
        if array.shape[-1] != self._dimension:
            raise InputError(f"Expected {self._dimension} numbers, and the shape is {array.shape}.")
        return array

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "learner":
            raise AttributeError(name)
        return getattr(self.learner, name)
