"""All the bookkeeping of a game with experts, for a game that plays its own blocks."""

import weakref
from typing import Any

import numpy as np

from bench_core.game.base import Block, Game
from bench_core.game.ledger import Ledger
from bench_core.game.loss_range import LossRange
from bench_core.game.measures import Shifting


class Scoreboard:
    """A ledger, the best sequence of experts, and the check of a theorem's range of losses."""

    def __init__(self, game: Game, loss_range: LossRange, noun: str = "losses") -> None:
        """`noun` names what `loss_range` is the range of."""
        self._noun, self.loss_range = noun, loss_range
        self._game = weakref.proxy(game)  # a cycle would keep the game's arrays after it ends
        most, switches = game.horizon - 1, game.sequence.switches
        theorems_switches = min(getattr(game.twin, "switches", 0), most)
        experts, batch = game.dimension, game.match.batch_shape
        self._ledger = Ledger(experts, theorems_switches, game.match.measured, batch)
        self._shifting = None if switches is None else Shifting(experts, min(switches, most), batch)

    def check_range(self, values: np.ndarray, start: int) -> tuple[float, float]:
        """Fail the theorem's hypothesis if a block leaves the range. Returns the block's ends."""
        ends = self.loss_range.observe(values, start, self._noun)
        self._game.failed_range = self.loss_range.failed_hypothesis
        return ends

    def enter(self, losses: np.ndarray, paid: np.ndarray, **others: Any) -> Block:
        """The next block, whose trace has the `others` too."""
        trace = self._ledger.enter(losses, paid, **self.loss_range.ranges | others)
        reported = {name: trace.read(name) for name in ("loss", "comparator_loss", "regret")}
        if self._shifting:
            best = self._shifting(losses)
            reported |= {"best_shifting_loss": best, "shifting_regret": trace.loss - best}
        return Block(trace, reported)
