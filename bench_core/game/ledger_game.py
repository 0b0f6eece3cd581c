"""A game in which each round gives every expert a loss."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from bench_core.contracts.problem import Problem
from bench_core.game.base import Block, Game, Match
from bench_core.game.blocks import BLOCK_VALUES, spans
from bench_core.game.ledger import Ledger, LossRange
from bench_core.game.measures import Shifting
from bench_core.game.rules import require_finite, shaped_block


class LedgerGame(Game):
    """Keeps the score against the best expert, and checks the learner's `loss_range`.

    Write `play_block`. The learner must never pay less than the lowest loss of the round.
    """

    on_demand: ClassVar[tuple[str, ...]] = ("interval_regret",)
    toolkit_quantities = Ledger.QUANTITIES

    def __init__(self, match: Match, problem: Problem | None = None) -> None:
        super().__init__(match, problem)
        self.loss_range = LossRange(
            getattr(self.twin, "loss_range", None), getattr(self.sequence, "loss_range", None)
        )
        self._observed = 0

    @property
    def block_values(self) -> int:
        """About how many losses a block holds."""
        return BLOCK_VALUES

    @abstractmethod
    def play_block(self, start: int, stop: int) -> dict[str, np.ndarray]:
        """Play some rounds. Returns their `losses`, what was `paid`, and more for the trace."""

    def _checked_losses(self, values: Any, start: int, stop: int) -> np.ndarray:
        """`checked_block`, with one pass over the losses for that and for their range."""
        losses = shaped_block(values, (stop - start, self.dimension), writable=False)
        require_finite(losses, start, self.loss_range.observe(losses, start))
        self._observed = stop
        return losses

    def blocks(self) -> Iterator[Block]:
        switches = min(getattr(self.twin, "switches", 0), self.horizon - 1)
        ledger = Ledger(self.dimension, switches, self.match.measured)
        shifting = None
        if self.sequence.switches is not None:
            shifting = Shifting(self.dimension, min(self.sequence.switches, self.horizon - 1))
        for start, stop in spans(self.horizon, self.dimension, self.block_values):
            played: dict[str, Any] = self.play_block(start, stop)
            if self._observed < stop:
                self.loss_range.observe(played["losses"], start)
            self.failed_hypothesis = self.failed_hypothesis or self.loss_range.failed_hypothesis
            played.setdefault("promised_range", self.loss_range.promised)
            trace = ledger.enter(**played)
            reported = {name: trace.read(name) for name in ("loss", "comparator_loss", "regret")}
            if shifting:
                best = shifting(played["losses"])
                reported |= {"best_shifting_loss": best, "shifting_regret": trace.loss - best}
            yield Block(trace, reported)

    def trivial_bound(self, quantity: str, rounds: float) -> float:
        return self.loss_range.trivial_bound(quantity, rounds)
