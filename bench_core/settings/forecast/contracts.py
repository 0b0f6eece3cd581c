"""What a learner or a sequence of the forecast setting subclasses."""

import copy
from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from bench_core import DelayOption, InputError, Learner, Loss, Schedule, Sequence
from bench_core.game import as_column, as_matrix


class ForecastLearner(Learner):
    """Weighs forecasts, then sees the outcome. A sleeping expert's forecast is NaN."""

    setting = "forecast"
    tuning_free: ClassVar[bool] = False
    """Its defaults suit data in any units, so `bench combine` includes it."""
    handles_sleepers: ClassVar[bool] = True
    """If False, it skips tables with empty cells."""
    contenders: ClassVar[tuple[type[Learner], ...]] = ()
    """If there are any, these rules play the table, and it weighs their forecasts instead."""

    @abstractmethod
    def predict(self, forecasts: np.ndarray) -> np.ndarray:
        """A real weight for each expert: 0 for one that sleeps."""

    @abstractmethod
    def update(self, forecasts: np.ndarray, outcome: float) -> None: ...


class ForecastSequence(Sequence):
    """Fixes every round's forecasts and its outcome."""

    setting = "forecast"
    options: ClassVar[type | None] = DelayOption
    loss: Loss
    allows_nan: ClassVar[bool] = True
    gradient: bool = True
    """Experts are charged the linearised loss, so that a rule competes with the best blend."""
    schedules: list[Schedule] | None = None
    """For several series, end to end, or for cutoffs: when each series' outcomes are known."""

    @abstractmethod
    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """Forecasts, with a row per round and NaN for a sleeping expert, and outcomes."""


class RecordedForecasts(ForecastSequence):
    """Forecasts and outcomes held in arrays, with a row per round."""

    def __init__(
        self,
        forecasts: ArrayLike,
        outcomes: ArrayLike,
        loss: Loss,
        gradient: bool = True,
        switches: int = 1,
    ) -> None:
        self.forecasts = as_matrix(forecasts, "Forecasts")
        self.length, self.dimension = self.forecasts.shape
        self.outcomes = as_column(outcomes, self.length, "Outcomes")
        self.loss, self.gradient, self.switches = loss, gradient, switches
        if loss.needs_positive_targets and (self.outcomes <= 0).any():
            t = int(np.argmax(self.outcomes <= 0))
            raise InputError(
                f"The outcome of round {t + 1} is {self.outcomes[t]:g}, and this loss needs every "
                "outcome to be above 0. Remove such rows, or use the absolute loss."
            )

    def block(self, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        return self.forecasts[start:stop], self.outcomes[start:stop]


def forecast_loss(loss: Loss, tau: float | None) -> Loss:
    """A loss that suits forecasts, at the quantile level `tau` if one is given."""
    if loss.needs_classes or not loss.convex or loss.minimum < 0:
        raise InputError(
            "'loss' must measure the error of a number, as square, absolute and pinball do."
        )
    if tau is None:
        return loss
    if not hasattr(loss, "tau"):
        raise InputError("'tau' is a quantile's level, so it needs the pinball loss.")
    levelled = copy.copy(loss)
    vars(levelled)["tau"] = tau
    return levelled
