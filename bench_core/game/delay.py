"""Late feedback: stand-ins that hold each round's `update` back for some rounds."""

import inspect
from functools import cache
from typing import Any

import numpy as np

from bench_core import limits
from bench_core.compiler.players import contract_of
from bench_core.errors import CannotPlay
from bench_core.maths.vectors import read_only, set_scaled


def outstanding(rounds: np.ndarray, delay: int) -> np.ndarray:
    return np.minimum(rounds - 1, delay)


def total_outstanding(rounds: np.ndarray, delay: int) -> np.ndarray:
    waiting = outstanding(rounds, delay)
    return waiting * (waiting + 1) / 2 + delay * (rounds - 1 - waiting)


def delayed(learner: Any, delay: int, width: int | None) -> tuple[Any, type]:
    """The learner's stand-in, and the contract that both keep."""
    contract: Any = contract_of(type(learner))
    shape = _argument_counts(contract)
    limits.require_at_most(delay * (width or 1), limits.STORED_VALUES, "Delay × dimension")
    if shape == [0, 1] and _feedback_type(contract) is float:
        return _LateNumbers(learner, delay, 1), contract
    if shape == [0, 1] and width:
        return _LateVectors(learner, delay, width), contract
    if shape == [1, 2]:
        target = int if _feedback_type(contract) is int else float
        return _LateExamples(learner, delay, width, target), contract
    raise CannotPlay("`delay` is for online learners with full information, and for bandits")


@cache
def _argument_counts(contract: Any) -> list[int]:
    methods = (getattr(contract, name, None) for name in ("predict", "update"))
    return [len(inspect.signature(method).parameters) - 1 for method in methods if method]


@cache
def _feedback_type(contract: Any) -> Any:
    """The annotation of the last argument of `update`."""
    *_, last = inspect.signature(contract.update).parameters.values()
    return last.annotation


class _Late:
    def __init__(self, learner: Any, delay: int, width: int | None) -> None:
        self.learner, self.compiled = learner, learner.compiled
        self.stands_for = type(learner).__name__
        self.queue = np.zeros((delay, width)) if width else np.empty(delay, object)
        self.slot, self.is_full = 0, False

    def advance(self) -> None:
        self.slot += 1
        if self.slot == len(self.queue):
            self.slot, self.is_full = 0, True


class _LateVectors(_Late):
    def predict(self) -> Any:
        return self.learner.predict()

    def update(self, feedback: np.ndarray) -> None:
        if self.is_full:
            self.learner.update(read_only(self.queue[self.slot]))
        set_scaled(self.queue[self.slot], 1.0, feedback)
        self.advance()


class _LateNumbers(_Late):
    def predict(self) -> Any:
        return self.learner.predict()

    def update(self, feedback: float) -> None:
        if self.is_full:
            self.learner.update(self.queue[self.slot, 0])
        self.queue[self.slot, 0] = feedback
        self.advance()


class _LateExamples(_Late):
    def __init__(self, learner: Any, delay: int, width: int | None, target: type) -> None:
        super().__init__(learner, delay, width)
        self.targets: np.ndarray = np.zeros(delay, target)

    def predict(self, x: Any) -> Any:
        return self.learner.predict(x)

    def update(self, x: Any, target: Any) -> None:
        if self.is_full:
            self.learner.update(read_only(self.queue[self.slot]), self.targets[self.slot])
        self.queue[self.slot], self.targets[self.slot] = x, target
        self.advance()
