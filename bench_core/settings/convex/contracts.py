"""What a learner or a sequence of online convex optimisation subclasses."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bench_core import (
    Ball,
    DelayOption,
    Domain,
    Learner,
    Loss,
    Positive,
    Sequence,
    Trace,
    interpreted,
)
from bench_core.game import as_matrix
from bench_core.maths import norms


class ConvexLearner(Learner):
    """Plays a point of `problem.domain`, then sees a subgradient of the loss there."""

    setting = "convex"
    sees_features: ClassVar[bool] = False
    """`update` is given the round's vector x, such as a market's relatives, and no gradient."""

    @abstractmethod
    def predict(self) -> np.ndarray: ...

    @abstractmethod
    def update(self, gradient: np.ndarray) -> None: ...


class GradientOptions(DelayOption, total=False):
    """Keys that any sequence of linear losses accepts in a suite."""

    comparator_norm: Positive
    """The learner then plays the whole space, against the best point of at most this norm."""


class ConvexProblem(Sequence):
    """What the three kinds of convex sequence declare."""

    setting = "convex"
    options: ClassVar[type | None] = DelayOption
    domain: Domain
    lipschitz: float
    """A limit on the norm of every gradient, which the referee checks."""
    optimal_risk: float | None = None
    """Set it, and write `risk`, if the rounds are i.i.d.: the game then measures `gap`."""
    optimum_distance: float | None = None
    """A limit on the distance from the optimum to any point, on trust; by default the diameter."""
    dates: np.ndarray | None = None
    """For a market's figure: when each round ends, as numpy's `datetime64`."""

    @interpreted
    def comparator_path(self, start: int, stop: int) -> np.ndarray | None:
        """The moving point that `dynamic_regret` is measured against, a row for each round."""
        return None

    @interpreted
    def extra_curves(self, trace: Trace) -> dict[str, np.ndarray]:
        """More curves and columns for a block of rounds, such as a market's `log_wealth`."""
        return {}

    @interpreted
    def risk(self, point: np.ndarray) -> float:
        """The expected loss of a point."""
        raise NotImplementedError("a sequence that sets `optimal_risk` must write `risk`")


class ConvexSequence(ConvexProblem):
    """The loss of a point w is `loss(w . x, y)`. By default `lipschitz` follows from the loss."""

    loss: Loss

    @abstractmethod
    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """The vectors x, a row per round, and the targets y."""


class GradientSequence(ConvexProblem):
    """The loss of a point w is w . g."""

    options = GradientOptions

    @abstractmethod
    def block(self, start: int, stop: int) -> np.ndarray:
        """The vectors g, a row per round."""


class GradientAdversary(ConvexProblem):
    """The loss of a point w is w . g, where g may depend on w."""

    options = GradientOptions

    @abstractmethod
    def respond(self, point: np.ndarray) -> np.ndarray:
        """The vector g of this round's loss w . g, given the learner's point."""


class RecordedGradients(GradientSequence):
    """Linear losses held in an array, with a row per round; by default on the unit ball."""

    def __init__(self, gradients: ArrayLike, domain: Domain | None = None) -> None:
        self.gradients = as_matrix(gradients, "Gradients")
        self.length, self.dimension = self.gradients.shape
        self.domain = domain or Ball(self.dimension)
        self.lipschitz = float(norms(self.gradients).max()) or 1.0

    def block(self, start: int, stop: int) -> np.ndarray:
        return self.gradients[start:stop]
