"""What a log is, and what a learner that is replayed on one is told."""

from abc import abstractmethod
from collections import abc
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bench_core import ContextualProblem, InputError, Sequence
from bench_core.game import as_column, as_matrix, first_round


@dataclass(frozen=True)
class LoggedProblem(ContextualProblem):
    """`horizon` is the number of rows that it can expect to learn from, and gets at most."""

    arm_names: abc.Sequence[str] = ()
    """As the log writes them."""


class Decisions(NamedTuple):
    """Some rows of a log."""

    actions: np.ndarray
    """Counted from 0."""
    rewards: np.ndarray
    """In [0, 1]."""
    propensities: np.ndarray
    """The chance with which each action was taken."""


class LoggedSequence(Sequence):
    """What some policy did, and earned. `dimension` counts a context's features."""

    setting = "logged"
    arms: int
    arm_names: abc.Sequence[str] = ()
    scaled_from: tuple[float, float] | None = None
    """If its rewards were scaled to [0, 1]: their own range, in which results are then given."""
    reward_model: float | None = None
    """A constant guess at every reward, for `value_dr`. By default it is each arm's mean so far."""

    @abstractmethod
    def decisions(self, rounds: int) -> Decisions:
        """Of the first rows."""

    @abstractmethod
    def block(self, start: int, stop: int) -> np.ndarray:
        """The contexts, a row each. They are read only for a contextual learner."""


class RecordedLog(LoggedSequence):
    """A log held in arrays. By default the largest action is the last arm."""

    def __init__(
        self,
        actions: ArrayLike,
        rewards: ArrayLike,
        propensities: ArrayLike,
        contexts: ArrayLike | None = None,
        arms: int | None = None,
    ) -> None:
        self.length = size = int(np.size(actions))
        taken = as_column(actions, size, "Actions")
        self.arms = arms or int(taken.max()) + 1
        self.rewards = as_column(rewards, size, "Rewards")
        self.propensities = as_column(propensities, size, "Propensities")
        for is_fine, what in [
            (np.isin(taken, np.arange(self.arms)), f"an action is one of 0 to {self.arms - 1}"),
            ((self.rewards >= 0) & (self.rewards <= 1), "a reward is in [0, 1]"),
            ((self.propensities > 0) & (self.propensities <= 1), "a propensity is in (0, 1]"),
        ]:
            if not is_fine.all():
                raise InputError(f"Row {first_round(~is_fine, 0)} of the log: {what}.")
        self.actions = taken.astype(np.int64)
        self.contexts = np.empty((size, 0)) if contexts is None else as_matrix(contexts, "Contexts")
        self.dimension = self.contexts.shape[1]

    def decisions(self, rounds: int) -> Decisions:
        return Decisions(self.actions[:rounds], self.rewards[:rounds], self.propensities[:rounds])

    def block(self, start: int, stop: int) -> np.ndarray:
        return self.contexts[start:stop]
