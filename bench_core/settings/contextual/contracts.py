"""What a learner or a sequence of the contextual setting subclasses."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bench_core import DelayOption, InputError, Learner, Matrix, Problem, Sequence
from bench_core.game import as_matrix


@dataclass(frozen=True)
class ContextualProblem(Problem):
    """What a contextual learner knows beforehand. `dimension` counts a context's features."""

    arms: int = 2
    noise: float | None = None
    """A σ for which each reward less its mean is σ-sub-Gaussian, given the past."""
    weight_norm: float | None = None
    """Where means are linear in the contexts: a limit on the norm of the weights."""
    context_norm: float | None = None
    """A limit on the norm of every context, which the referee checks."""


class ContextualLearner(Learner):
    """Sees a context for each arm, chooses an arm, and sees only that arm's reward."""

    setting = "contextual"
    may_draw: ClassVar[bool] = True
    reward_range: tuple[float, float] | None = (0.0, 1.0)
    """The theorem's hypothesis on the rewards, which the referee checks. None for any rewards."""

    @abstractmethod
    def predict(self, contexts: Matrix) -> np.ndarray | int:
        """Given a row for each arm: a probability for each, or one arm, counted from 0."""

    @abstractmethod
    def update(self, contexts: Matrix, arm: int, reward: float) -> None: ...


class ContextualSequence(Sequence):
    """Fixes every arm's context and reward in every round."""

    setting = "contextual"
    arms: int
    options: ClassVar[type | None] = DelayOption
    scaled_from: tuple[float, float] | None = None
    """If its rewards were scaled to [0, 1]: their own range, in which results are then given."""
    reward_range: tuple[float, float] | None = (0.0, 1.0)
    """What the sequence promises of its rewards, which `bench check` tests."""
    weights: np.ndarray | None = None
    """If an arm's mean reward is its context . weights, regret is to the best linear policy.

    Otherwise it is to the best of the experts that `expert_advice` makes of the features.
    """
    noise: float | None = None
    weight_norm: float | None = None
    context_norm: float | None = None
    """The learner is told these three: see `ContextualProblem`."""

    @abstractmethod
    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Contexts, of shape (rounds, arms, dimension), and rewards, of shape (rounds, arms)."""


class RecordedContexts(ContextualSequence):
    """Contexts and rewards held in arrays, shaped as `block` returns them."""

    reward_range = None

    def __init__(self, contexts: ArrayLike, rewards: ArrayLike) -> None:
        self.contexts = np.ascontiguousarray(contexts, dtype=float)
        self.rewards = as_matrix(rewards, "Rewards")
        if self.contexts.ndim != 3 or self.contexts.shape[:2] != self.rewards.shape:
            raise InputError(
                f"Contexts must have a row for each round and arm, {self.rewards.shape}, and "
                f"then the features; the shape is {self.contexts.shape}."
            )
        self.length, self.arms, self.dimension = self.contexts.shape
        self.context_norm = float(np.linalg.norm(self.contexts, axis=2).max()) or 1.0

    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        return self.contexts[start:stop], self.rewards[start:stop]


def expert_advice(contexts: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Fill each column of `out` with the distribution over the arms that one feature advises.

    A feature that is a distribution over the arms is its own advice. Any other advises the arms
    where it is largest.

    >>> expert_advice(np.array([[0.25, 3.0], [0.75, 1.0]]), np.empty((2, 2))).tolist()
    [[0.25, 1.0], [0.75, 0.0]]
    """
    arms, features = contexts.shape
    for j in range(features):
        total, lowest, highest, ties = 0.0, np.inf, -np.inf, 0
        for arm in range(arms):
            value = contexts[arm, j]
            ties = 1 if value > highest else ties + int(value == highest)
            total, lowest, highest = total + value, min(lowest, value), max(highest, value)
        is_distribution = lowest >= 0 and abs(total - 1) <= 1e-9
        for arm in range(arms):
            value = contexts[arm, j]
            out[arm, j] = value if is_distribution else 1 / ties if value == highest else 0.0
    return out
