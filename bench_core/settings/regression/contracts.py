"""What a learner or a sequence of regression subclasses."""

from abc import abstractmethod

import numpy as np

from bench_core import Learner
from bench_core.settings.labelled.contracts import LabelledSequence, RecordedExamples


class Regressor(Learner):
    """Predicts a number, and pays the square of its error."""

    setting = "regression"
    penalty: float = 1.0
    """The weight of the comparator's squared norm in `comparator_loss`."""

    @abstractmethod
    def predict(self, x: np.ndarray) -> float: ...

    @abstractmethod
    def update(self, x: np.ndarray, y: float) -> None: ...


class RegressionSequence(LabelledSequence):
    """Vectors with real targets."""

    setting = "regression"
    usual_loss = "square"


class RecordedTargets(RecordedExamples, RegressionSequence):
    """Vectors with real targets."""
