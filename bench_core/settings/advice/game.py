"""Prediction with expert advice: experts say 0 or 1, and the learner pays its chance of erring."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench_core.game import (
    Block,
    LedgerGame,
    Players,
    as_vector,
    checked_block,
    play_examples,
    play_labeller,
    read_only,
    require_among,
    weighted_mean,
)
from bench_core.settings.advice.contracts import AdviceAdversary, AdviceLearner
from bench_core.settings.experts.contracts import ExpertsLearner
from bench_core.settings.experts.scales import expected_sizes

_PROBABILITY = (0.0, 1.0)


class AdviceGame(LedgerGame):
    moves = ("plays", "paid", "losses", "advice", "targets")
    plays_batches = True

    @property
    def shows_present_move(self) -> bool:
        return not getattr(self.sequence, "is_one_round_behind", False)

    def entrants(self) -> list[Any]:
        learner, *adversary = super().entrants()
        adversary = adversary if self.shows_present_move else [_OneRoundBehind(self.sequence)]
        if isinstance(self.learner, ExpertsLearner):
            inner = Players(learner, *adversary, allow_compiling=self.match.allow_compiling)
            learner = _FollowsAnExpert(inner.players[0], self.dimension, inner.compiled)
        return [learner, *adversary]

    def totals(self) -> dict[str, Any]:
        return expected_sizes(self)

    def play_block(self, start: int, stop: int) -> dict[str, np.ndarray]:
        rounds = *self.match.batch_shape, stop - start
        predictions = np.empty(rounds)
        if self.is_adaptive:
            advice, labels = np.empty((*rounds, self.dimension)), np.empty(rounds)
            self.play(play_labeller, start, advice, labels, predictions, _PROBABILITY)
        else:
            blocks = ([*map(np.copy, each.block(start, stop))] for each in self.match.sequences)
            advice, labels = map(self.match.stack, zip(*blocks, strict=True))
            advice = checked_block(advice, start, *rounds, self.dimension)
            labels = checked_block(labels, start, *rounds)
        require_among(advice, start, 0, 1, "advice")
        require_among(labels, start, 0, 1, "a label")
        if not self.is_adaptive:
            self.play(play_examples, start, advice, labels.astype(int), predictions, _PROBABILITY)
        losses, paid = np.abs(advice - labels[..., None]), np.abs(predictions - labels)
        moves = {"plays": predictions, "advice": advice, "targets": labels}
        return {"losses": losses, "paid": paid, **moves}

    def blocks(self) -> Iterator[Block]:
        for trace, reported, _ in super().blocks():
            extended = trace.extended_by({"mistakes": trace.loss})
            yield Block(extended, {"loss": trace.loss, "mistakes": trace.loss, **reported})


class _FollowsAnExpert(AdviceLearner):
    """An experts learner on advice: it repeats a drawn expert, and each mistake is a loss of 1."""

    def __init__(self, learner: Any, experts: int, compiled: bool) -> None:
        self.learner = learner
        self.losses = np.zeros(experts)
        self.compiled = compiled

    def predict(self, advice: np.ndarray) -> float:
        return weighted_mean(as_vector(self.learner.predict(), len(advice)), advice)

    def update(self, advice: np.ndarray, label: int) -> None:
        for i in range(len(advice)):
            self.losses[i] = abs(advice[i] - label)
        self.learner.update(read_only(self.losses))


class _OneRoundBehind(AdviceAdversary):
    """Keeps each prediction from an adversary until the next round."""

    def __init__(self, adversary: AdviceAdversary) -> None:
        self.adversary, self.latest, self.compiled = adversary, 0.5, adversary.compiled

    def present(self) -> np.ndarray:
        return self.adversary.present()

    def reveal(self, prediction: float) -> int:
        earlier, self.latest = self.latest, prediction
        return self.adversary.reveal(earlier)
