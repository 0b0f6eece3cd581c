"""The rounds of one series, in which outcomes arrive by a `Schedule`. A NaN teaches nothing."""

import math
from typing import Any

import numpy as np

from bench_core import accelerated
from bench_core.game import FoulPlay, as_vector, read_only, weighted_mean
from bench_core.maths import normalise, tied


@accelerated
def play_charged(
    learner: Any,
    loss: Any,
    cursor: np.ndarray,
    forecasts: np.ndarray,
    outcomes: np.ndarray,
    arrivals: np.ndarray,
    known: np.ndarray,
    gradient: bool,
    uses_regrets: bool,
    weights: np.ndarray,
    predictions: np.ndarray,
    charges: np.ndarray,
    paid: np.ndarray,
) -> None:
    arrived = 0
    for t in range(len(outcomes)):
        for earlier in arrivals[arrived : known[t]]:
            if not math.isnan(outcomes[earlier]):
                learner.update(read_only(charges[earlier]))
        cursor[0], arrived = t, known[t]
        row, outcome, charged = forecasts[t], outcomes[t], charges[t]
        shown = as_vector(learner.predict(), len(row))
        weighted_mean(shown, weights[t])  # refuses a foul before it reaches the forecast
        forecast = predictions[t] = _blend_awake(shown, row, weights[t])
        if math.isnan(outcome):
            continue
        if gradient:
            # At a kink, rounding must not choose the slope, or the column order would matter.
            slope = loss.slope(outcome if tied(forecast, outcome) else forecast, outcome)
            _charge(row, row, slope, slope * forecast, charged)
        elif uses_regrets:
            _charge(row, charged, 1.0, _blend(weights[t], charged), charged)
        else:
            _charge(row, charged, 1.0, loss.value(forecast, outcome), charged)
        paid[t] = weighted_mean(shown, charged)


@accelerated
def _blend_awake(shown: np.ndarray, forecasts: np.ndarray, weights: np.ndarray) -> float:
    """Renormalise over the experts who are awake: uniformly, if none of them has any weight."""
    mass = 0.0
    for i in range(len(shown)):
        mass += 0.0 if math.isnan(forecasts[i]) else shown[i]
    for i in range(len(shown)):
        weights[i] = 0.0 if math.isnan(forecasts[i]) else shown[i] / mass if mass > 0 else 1.0
    return _blend(normalise(weights), forecasts)


@accelerated
def _blend(weights: np.ndarray, forecasts: np.ndarray) -> float:
    forecast = 0.0
    for i in range(len(weights)):
        forecast += 0.0 if weights[i] == 0 else weights[i] * forecasts[i]
    return forecast


@accelerated
def _charge(
    forecasts: np.ndarray, amounts: np.ndarray, scale: float, sleepers: float, charged: np.ndarray
) -> None:
    for i in range(len(forecasts)):
        charged[i] = sleepers if math.isnan(forecasts[i]) else scale * amounts[i]


@accelerated
def play_forecaster(
    learner: Any,
    cursor: np.ndarray,
    forecasts: np.ndarray,
    outcomes: np.ndarray,
    arrivals: np.ndarray,
    known: np.ndarray,
    weights: np.ndarray,
    predictions: np.ndarray,
) -> None:
    arrived = 0
    for t in range(len(outcomes)):
        for earlier in arrivals[arrived : known[t]]:
            if not math.isnan(outcomes[earlier]):
                learner.update(read_only(forecasts[earlier]), outcomes[earlier])
        cursor[0], arrived = t, known[t]
        row = forecasts[t]
        shown = as_vector(learner.predict(read_only(row)), len(row))
        for i in range(len(row)):
            weights[t, i] = shown[i]
        predictions[t] = _blend(shown, row)
        if not math.isfinite(predictions[t]):
            raise FoulPlay("predict returned NaN or infinity, or a weight for a sleeping expert")
