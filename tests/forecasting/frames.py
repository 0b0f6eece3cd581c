"""Frames as a library's cross-validation writes them, and a plain loop that combines them."""

import numpy as np
import pandas as pd

MODELS = ["ets", "arima", "naive"]


def cross_validation(seed=0, windows=12, horizon=5, step=2, scales=(1, 1000, 30)):
    rng, days, rows = np.random.default_rng(seed), pd.date_range("2024-01-01", periods=200), []
    for series, scale in enumerate(scales):
        outcomes, biases = scale * (20 + rng.normal(size=200).cumsum()), rng.normal(size=3)
        for cutoff in range(0, windows * step, step):
            for day in range(cutoff + 1, cutoff + horizon + 1):
                forecasts = outcomes[day] + scale * (biases + rng.normal(size=3))
                rows.append([f"s{series}", days[day], days[cutoff], outcomes[day], *forecasts])
    return pd.DataFrame(rows, columns=["unique_id", "ds", "cutoff", "y", *MODELS])


def hedge_forecasts(frame, models, eta):
    """Exponential weights on each forecaster's square loss, over the outcomes up to the cutoff."""
    forecasts = []
    for row in frame.to_dict("records"):
        known = frame[(frame["unique_id"] == row["unique_id"]) & (frame["ds"] <= row["cutoff"])]
        losses = (known[models].sub(known["y"], axis=0) ** 2).sum().to_numpy()
        weights = np.exp(-eta * (losses - losses.min()))
        forecasts.append(weights @ [row[name] for name in models] / weights.sum())
    return np.array(forecasts)
