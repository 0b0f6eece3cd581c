"""Prediction with expert losses: the learner shows a distribution and pays its expected loss."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from bench_core import accelerated, two_expert_minimax
from bench_core.game import (
    Block,
    LedgerGame,
    as_vector,
    checked_block,
    note,
    read_only,
    record,
    unanimous,
    uncounted,
    weighted_mean,
)
from bench_core.settings.experts.contracts import RecordedLosses
from bench_core.settings.experts.scales import expected_sizes


class ExpertsGame(LedgerGame):
    plays_batches = True

    @property
    def block_values(self) -> int:
        """Longer blocks cost the referee less, and an array's are the same however it is cut."""
        return super().block_values * (8 if type(self.sequence) is RecordedLosses else 1)

    @property
    def shows_present_move(self) -> bool:
        return not getattr(self.sequence, "is_one_round_behind", False)

    @cached_property
    def _last_move(self) -> np.ndarray:
        """It has no entries unless the adversary is shown it."""
        shown = 0 if self.shows_present_move else self.dimension
        return np.full((*self.match.batch_shape, shown), 1 / self.dimension)

    def play_block(self, start: int, stop: int) -> dict[str, np.ndarray]:
        match = self.match
        shape = *match.batch_shape, stop - start, self.dimension
        paid, plays = np.empty(shape[:-1]), self.room_for("plays", *shape[-2:])
        if self.is_adaptive:
            losses = np.zeros(shape)
            self.play(_play_adversary, start, losses, paid, plays, self._last_move)
        else:
            block = match.stack(sequence.block(start, stop) for sequence in match.sequences)
            losses = self.checked_losses(block, start, stop)
            self.play(_play_losses, start, losses, paid, plays)
        return {"losses": losses, "paid": paid, "plays": plays}

    def blocks(self) -> Iterator[Block]:
        match = self.match
        means = match.stack(getattr(each, "mean_losses", None) for each in match.sequences)
        if means is not None:
            means = checked_block(means, 0, *match.batch_shape, self.dimension)
        known = {
            "means": lambda: means,
            "gaps": lambda: None if means is None else means - means.min(axis=-1, keepdims=True),
        }
        for block in super().blocks():
            yield block._replace(trace=block.trace.extended_by({}, constants=known))

    def totals(self) -> dict[str, Any]:
        totals = expected_sizes(self)
        if self.dimension == 2 and unanimous(self.loss_range.lies_in(0, 1)):
            totals["minimax_regret"] = two_expert_minimax(self.horizon)
        return totals


@accelerated
def _play_losses(
    learner: Any, cursor: np.ndarray, losses: np.ndarray, paid: np.ndarray, plays: np.ndarray
) -> None:
    losses, plays = uncounted(losses), uncounted(plays)
    for t in range(len(losses)):
        cursor[0] = t
        row = losses[t]
        weights = as_vector(learner.predict(), len(row))
        paid[t] = weighted_mean(weights, row)
        note(plays, t, weights)
        learner.update(read_only(row))


@accelerated
def _play_adversary(
    learner: Any,
    adversary: Any,
    cursor: np.ndarray,
    losses: np.ndarray,
    paid: np.ndarray,
    plays: np.ndarray,
    last_move: np.ndarray,
) -> None:
    for t in range(len(losses)):
        cursor[0] = t
        row = losses[t]
        weights = as_vector(learner.predict(), len(row))
        weighted_mean(weights, row)  # refuses a foul before it reaches the adversary
        note(plays, t, weights)
        if len(last_move):
            record(row, as_vector(adversary.respond(read_only(last_move)), len(row)))
            record(last_move, weights)
        else:
            record(row, as_vector(adversary.respond(read_only(weights)), len(row)))
        paid[t] = weighted_mean(weights, row)
        learner.update(read_only(row))
