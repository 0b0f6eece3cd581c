"""Intervals around a forecast, and how often they and the quantiles hold the outcome."""

from typing import Any

import numpy as np
import pandas as pd

from bench_core.readers.forecasts.panel import ForecastPanel, Lane
from bench_core.registry.specs import specify
from bench_core.settings.coverage import CALIBRATOR
from bench_core.settings.coverage.contracts import CoverageProblem


def conformal_radii(
    panel: ForecastPanel, lanes: list[Lane], predictions: np.ndarray, coverage: float
) -> np.ndarray:
    """Half the width of each row's interval, from the errors known by then; at first infinite."""
    spec, radii = specify("learners", CALIBRATOR), np.full(len(predictions), np.nan)
    for rows, (arrivals, known), _ in lanes:
        learner = spec.build(CoverageProblem(1, len(rows), alpha=1 - coverage))
        errors = np.abs(predictions[rows] - panel.outcomes[rows])
        shown, arrived = list[float](), 0
        for count in known.tolist():
            for earlier in arrivals[arrived:count]:
                if not np.isnan(errors[earlier]):
                    learner.learn(float(errors[earlier]), shown[earlier])
            shown.append(learner.predict())
            arrived = count
        radii[rows] = np.maximum(shown, 0)
    return radii


def interval_row(
    target: float, lower: np.ndarray, upper: np.ndarray, outcomes: np.ndarray
) -> dict[str, Any]:
    """An unbounded interval holds its outcome, and has no part in the mean width."""
    widths = (upper - lower)[np.isfinite(upper)]
    return {
        "target": target,
        "coverage": np.mean((lower <= outcomes) & (outcomes <= upper)),
        "width": widths.mean() if len(widths) else np.nan,
        "unbounded": len(outcomes) - len(widths),
    }


def by_level(panel: ForecastPanel, predictions: np.ndarray, paid: np.ndarray) -> pd.DataFrame:
    rows = pd.DataFrame({"tau": panel.levels, "pinball": paid})
    rows["coverage"] = panel.outcomes <= predictions
    return rows[panel.played].groupby("tau", as_index=False).mean()


def between_levels(panel: ForecastPanel, predictions: np.ndarray) -> list[dict[str, Any]]:
    """The interval between each two levels that are equally far from the median."""
    levels = np.unique(panel.levels[panel.played])
    found = []
    for low in levels[levels < 0.5]:
        ends = [
            np.flatnonzero(panel.played & np.isclose(panel.levels, end)) for end in (low, 1 - low)
        ]
        below, above = (panel.slots[rows] for rows in ends)
        _, left, right = np.intersect1d(below, above, return_indices=True)
        if len(left):
            lower, upper = ends[0][left], ends[1][right]
            target = round(1 - 2 * low, 12)
            found.append(
                interval_row(target, predictions[lower], predictions[upper], panel.outcomes[lower])
            )
    return found
