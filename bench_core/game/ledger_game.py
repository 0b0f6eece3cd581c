"""A game in which each round gives every expert a loss."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from bench_core.contracts.problem import Problem
from bench_core.game.base import Block, Game
from bench_core.game.blocks import BLOCK_VALUES, spans
from bench_core.game.ledger import Ledger
from bench_core.game.loss_range import LossRange
from bench_core.game.match import Match
from bench_core.game.rules import require_finite, shaped_block
from bench_core.game.scoreboard import Scoreboard


class LedgerGame(Game):
    """Keeps the score against the best expert, and checks the learner's `loss_range`.

    Write `play_block`. The learner must never pay less than the lowest loss of the round.
    """

    on_demand: ClassVar[tuple[str, ...]] = ("interval_regret",)
    toolkit_quantities = Ledger.QUANTITIES

    def __init__(self, match: Match, problem: Problem | None = None) -> None:
        super().__init__(match, problem)
        allowed, promised = (getattr(e, "loss_range", None) for e in (self.twin, self.sequence))
        self.loss_range = LossRange(allowed, promised, self.match.batch_shape)
        self._observed = 0

    @property
    def block_values(self) -> int:
        """About how many losses a block holds."""
        return BLOCK_VALUES

    @abstractmethod
    def play_block(self, start: int, stop: int) -> dict[str, np.ndarray]:
        """Play some rounds. Returns their `losses`, what was `paid`, and more for the trace."""

    def checked_losses(self, values: Any, start: int, stop: int) -> np.ndarray:
        """`checked_block`, with one pass over the losses for that and for their range."""
        shape = *self.match.batch_shape, stop - start, self.dimension
        losses = shaped_block(values, shape, writable=False)
        require_finite(losses, start, self._scoreboard.check_range(losses, start))
        self._observed = stop
        return losses

    def blocks(self) -> Iterator[Block]:
        self._scoreboard = Scoreboard(self, self.loss_range)
        for start, stop in spans(self.horizon, self.dimension, self.block_values):
            played: dict[str, Any] = self.play_block(start, stop)
            if self._observed < stop:
                self._scoreboard.check_range(played["losses"], start)
            yield self._scoreboard.enter(**played)
