"""What a matrix game is, and what its players are told."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bench_core import ExpertsLearner, InputError, LearnerFactory, Problem, Sequence


@dataclass(frozen=True, kw_only=True)
class MatrixProblem(Problem):
    """Neither player sees the matrix, but a theorem may need these."""

    opponent_dimension: int
    """The number of the other player's actions."""
    width: float
    """The matrix's greatest entry less its least."""
    is_self_play: bool
    """Whether the other player is a copy of this one, with the same parameters."""


class ZeroSumGame(Sequence):
    """The row player's losses, and who plays the columns: by default a copy of the row player.

    With `payoffs` the table holds what the row player wins, and the game's value is given so too.
    """

    setting = "matrix-game"
    loss_range: tuple[float, float] | None = (0.0, 1.0)

    payoffs: bool = False
    row_names: list[str] | None = None
    column_names: list[str] | None = None
    """What the report calls each player's actions; by default they are numbered from 1."""

    def __init__(
        self, losses: ArrayLike, opponent: LearnerFactory | None = None, payoffs: bool = False
    ) -> None:
        try:
            self.matrix = np.array(losses, dtype=float, order="C")
        except (TypeError, ValueError) as error:
            raise InputError(f"A game's losses must be a table of numbers: {error}") from None
        if self.matrix.ndim != 2 or not self.matrix.size or not np.isfinite(self.matrix).all():
            raise InputError("A game's losses must be a matrix of finite numbers.")
        if opponent and not issubclass(opponent.cls, ExpertsLearner):
            raise InputError(
                f"The opponent must be an experts learner, which {opponent.cls.__name__} is not."
            )
        if self.matrix.min() < 0 or self.matrix.max() > 1:
            self.loss_range = None
        self.dimension, self.opponent, self.payoffs = len(self.matrix), opponent, payoffs
        if payoffs:
            self.stake = stake_of(self.matrix)
            self.matrix = self.stake - self.matrix

    def value(self) -> float | None:
        """What the row player pays at an equilibrium, or with `payoffs` wins. None if unknown."""
        return None


def stake_of(matrix: np.ndarray) -> float:
    """One player's loss is this less the other's, so that the losses of both have one range."""
    low, high = float(matrix.min()), float(matrix.max())
    return 1.0 if low >= 0 and high <= 1 else low + high
