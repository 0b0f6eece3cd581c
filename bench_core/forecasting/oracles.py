"""The best that could have been done in each series, with hindsight."""

import numpy as np

from bench_core.forecasting.reading.panel import Lane
from bench_core.forecasting.scores import Scores
from bench_core.game.measures import Shifting
from bench_core.referee.statistics import is_wide
from bench_core.settings.forecast.blends import best_blends, fill_sleepers

MOST_BLENDED = 100
"""Each best blend takes a search, so they are left out for more series and levels than this."""


def add_oracles(scores: Scores, lanes: list[Lane], switches: int) -> None:
    """`lanes` hold the rows that are played."""
    panel = scores.panel
    single, convex, linear, shifting = np.zeros((4, len(panel.outcomes)))
    brackets, least = np.zeros((2, 2)), 0.0
    for rows, _, level in lanes:
        forecasts, outcomes = fill_sleepers(panel.forecasts[rows]), panel.outcomes[rows]
        losses = scores.losses[level].values(forecasts, outcomes[:, None])
        best = int(losses.sum(axis=0).argmin())
        single[rows], least = forecasts[:, best], least + losses[:, best].sum()
        if switches:
            shifting[rows[0]] = Shifting(len(panel.experts), min(switches, len(rows) - 1))(losses)[
                -1
            ]
        if len(lanes) <= MOST_BLENDED:
            blends = best_blends(forecasts, outcomes, scores.losses[level])
            convex[rows], linear[rows] = (forecasts @ blend.point for blend in blends)
            brackets += [(blend.width, blend.upper) for blend in blends]
    which = "of each series" if scores.series > 1 else "at each level"
    if len(lanes) == 1:
        awake = int((~np.isnan(panel.forecasts[rows, best])).sum())
        caveat = f", awake in {awake:,} of {len(rows):,} rows" if awake < len(rows) else ""
        which = f"({panel.experts[best]}{caveat})"
    scores.add(f"best forecaster {which}", "oracle", single)
    blended = zip(("convex", "linear"), (convex, linear), brackets, strict=True)
    for name, predictions, (width, upper) in blended if len(lanes) <= MOST_BLENDED else ():
        title = f"best {name} blend"
        if is_wide(width, upper, least):
            title += f" found (the best may lose {width / upper:.2%} less)"
        scores.add(title, "oracle", predictions)
    if switches:
        scores.add_losses(
            f"best with {switches:,} switch{'es' * (switches > 1)}", "oracle", shifting
        )
