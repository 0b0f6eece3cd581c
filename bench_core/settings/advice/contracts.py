"""What a learner or a sequence of the advice setting subclasses."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bench_core import DelayOption, Learner, Sequence
from bench_core.game import as_column, as_matrix


class AdviceLearner(Learner):
    """Hears each expert say 0 or 1, predicts, then sees the label."""

    setting = "advice"

    @abstractmethod
    def predict(self, advice: np.ndarray) -> float:
        """The probability of label 1."""

    @abstractmethod
    def update(self, advice: np.ndarray, label: int) -> None: ...


class AdviceSequence(Sequence):
    """Fixes every round's advice and label, whatever the learner predicts."""

    setting = "advice"
    options: ClassVar[type | None] = DelayOption
    loss_range = (0.0, 1.0)
    realizable: bool = False
    """The sequence promises that some expert is never wrong, which `bench check` tests."""

    @abstractmethod
    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Advice, with a row per round, and labels: all 0 or 1."""


class AdviceAdversary(Sequence):
    """Chooses the experts' advice, sees the learner's prediction, and then chooses the label."""

    setting = "advice"
    options: ClassVar[type | None] = DelayOption
    loss_range = (0.0, 1.0)
    realizable: bool = False
    is_one_round_behind: ClassVar[bool] = False
    """It is shown the prediction of the round before, and in round 1 a half."""

    @abstractmethod
    def present(self) -> np.ndarray:
        """This round's advice."""

    @abstractmethod
    def reveal(self, prediction: float) -> int:
        """The label, given the learner's probability of label 1."""


class RecordedAdvice(AdviceSequence):
    """Advice and labels held in arrays, with a row per round."""

    def __init__(self, advice: ArrayLike, labels: ArrayLike) -> None:
        self.advice = as_matrix(advice, "Advice")
        self.length, self.dimension = self.advice.shape
        self.labels = as_column(labels, self.length, "Labels")

    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        return self.advice[start:stop], self.labels[start:stop]
