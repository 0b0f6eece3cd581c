"""Forecasts that are really quantiles or the ends of intervals, told by how they behave."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bench_core.errors import warn
from bench_core.forecasting.reading.panel import ForecastPanel
from bench_core.text import listed

_FEWEST_ROWS, _FIRST_ROWS, _MOST_COLUMNS = 20, 200, 300
_ONE_SIDED, _LEVELS_APART = 0.9, 0.25
_MIRRORED, _STEADY = 0.1, 0.01
"""By how much the gaps to two ends may differ, and the gap to one end from its usual size."""


def without_ends(panel: ForecastPanel, may_set_apart: bool) -> ForecastPanel:
    """Sets apart each column that is another plus a margin, and warns of other one-sided ones."""
    file, names, below = panel.table.file, panel.experts, _shares_below(panel)
    lean, ends = np.nan_to_num(np.abs(below - 0.5)), {}
    errors = _first_errors(panel)
    if may_set_apart and len(names) <= _MOST_COLUMNS:
        ends = _ends(errors, lean)
    for centre in dict.fromkeys(ends.values()):
        own = listed([f"'{names[end]}'" for end in sorted(ends) if ends[end] == centre])
        warn(
            f"{file}: no weight goes to {own}, as '{names[centre]}' plus or minus a margin is the "
            "end of an interval. List the forecasts in `columns` to choose."
        )
    kept = [place for place in range(len(names)) if place not in ends]
    # A biased forecast that has its own interval is still the middle of it.
    sided = [p for p in _one_sided(below) if p not in ends and p not in ends.values()]
    are_all = len(sided) == len(kept) and len({below[place] > 0.5 for place in sided}) == 1
    doubted = [place for place in sided if are_all or _followed(errors, place)]

    def lies(place: int) -> str:
        side = "below" if below[place] > 0.5 else "above"
        return f"'{names[place]}' lies {side} {0.5 + lean[place]:.0%} of the outcomes"

    if doubted:
        others = [f"'{names[place]}'" for place in doubted[1:]]
        also = f" As one-sided: {listed(others)}." if others else ""
        warn(
            f"{file}: {lies(doubted[0])}, as a quantile would, and still gets weight.{also} List "
            "the point forecasts in `columns`; or, if all are quantiles of one level, set `tau` to "
            "it and the loss to pinball."
        )
    # The others are more likely biased, as the last value is on a trend, and worth combining.
    biased = [lies(place) for place in sided if place not in doubted]
    return replace(panel.with_experts(kept) if ends else panel, remarks=biased[:3])


def warn_of_mixed_levels(panel: ForecastPanel, set_apart: list[str]) -> None:
    """Where levels are asked for, and the table has none, every column is played at each."""
    if set_apart:
        found = f"'{set_apart[0]}' and the other ends of intervals get no weight"
    elif pair := next(_at_two_levels(panel), None):
        found = (
            f"'{pair[0]}' and '{pair[1]}' behave as two quantiles of one model, but every column "
            "is played at every level, which spoils the plain mean and flatters the rules"
        )
    else:
        return
    warn(
        f"{panel.table.file}: {found}. To play each quantile at its own level, name the columns "
        "by model and level, as in 'a 0.1' and 'a 0.9'. Or list those to play in `columns`."
    )


def _at_two_levels(panel: ForecastPanel) -> Iterator[tuple[str, str]]:
    """Pairs of forecasts that move together, and lie below very different shares of outcomes."""
    errors, below = _first_errors(panel), _shares_below(panel)
    for place in _one_sided(below)[:_MOST_COLUMNS]:
        for other in _followed(errors, place):
            if abs(below[place] - below[other]) > _LEVELS_APART:
                yield panel.experts[place], panel.experts[other]


def _first_errors(panel: ForecastPanel) -> np.ndarray:
    rows = np.flatnonzero(panel.played)[:_FIRST_ROWS]
    return np.asarray(panel.forecasts[rows] - panel.outcomes[rows, None])


def _one_sided(below: np.ndarray) -> list[int]:
    return list(np.flatnonzero(np.abs(below - 0.5) >= _ONE_SIDED - 0.5 - 1e-9).tolist())


def _followed(errors: np.ndarray, place: int) -> list[int]:
    """The forecasts that it keeps to one side of, and moves with, as a model's quantiles do."""
    gaps = _gaps(errors, place).items()
    return [other for other, gap in gaps if _spread(gap) < _spread(errors[:, place]) / 2]


def _spread(values: np.ndarray) -> float:
    return float(np.nanmedian(np.abs(values - np.nanmedian(values))))


def _shares_below(panel: ForecastPanel) -> np.ndarray:
    """Of the outcomes, with ties as halves. NaN for a forecast that has too few."""
    rows = np.flatnonzero(panel.played)
    rows = rows[:: len(rows) // 2000 + 1]
    signs = np.sign(panel.outcomes[rows, None] - panel.forecasts[rows])
    counts = (~np.isnan(signs)).sum(axis=0)
    return (1 + np.nansum(signs, axis=0) / np.where(counts < _FEWEST_ROWS, np.nan, counts)) / 2


def _ends(errors: np.ndarray, lean: np.ndarray) -> dict[int, int]:
    """Each end's place, with that of the forecast that it belongs to."""
    gaps = {centre: _gaps(errors, centre) for centre in range(errors.shape[1])}
    mirrored = {centre: _mirrored(errors, own) for centre, own in gaps.items()}
    ends: dict[int, int] = {}
    for centre in sorted(gaps, key=lambda each: (-len(mirrored[each]), lean[each])):
        if centre not in ends:
            steady = [
                end
                for end, gap in gaps[centre].items()
                if lean[end] >= _ONE_SIDED - 0.5 > lean[centre]
                and _are_alike(gap, np.nanmedian(gap), _STEADY)
            ]
            taken = {*ends, *ends.values()}
            ends |= {end: centre for end in (*mirrored[centre], *steady) if end not in taken}
    return ends


def _gaps(errors: np.ndarray, centre: int) -> dict[int, np.ndarray]:
    """To each column that always lies on one side of this one."""
    gaps = errors - errors[:, [centre]]
    above, under = (gaps > 0).sum(axis=0), (gaps < 0).sum(axis=0)
    is_apart = (np.minimum(above, under) == 0) & (above + under >= _FEWEST_ROWS)
    return {place: gaps[:, place] for place in np.flatnonzero(is_apart).tolist()}


def _mirrored(errors: np.ndarray, gaps: dict[int, np.ndarray]) -> list[int]:
    """Pairs that are equally far on both sides, if the widest holds most of the outcomes."""
    lower = {place: gap for place, gap in gaps.items() if np.nansum(gap) < 0}
    upper = {place: gap for place, gap in gaps.items() if place not in lower}
    pairs = [(a, b) for a in lower for b in upper if _are_alike(upper[b], -lower[a], _MIRRORED)]
    covers = any(np.nanmean(np.sign(errors[:, a] * errors[:, b])) < 0 for a, b in pairs)
    return [place for pair in pairs for place in pair] if covers else []


def _are_alike(gap: np.ndarray, other: np.ndarray | float, share: float) -> bool:
    """In four rows of five, since files round their numbers."""
    is_known = ~np.isnan(gap + other)
    is_near = np.abs(gap - other) <= share * np.abs(gap)
    return bool(is_known.sum() >= _FEWEST_ROWS and is_near[is_known].mean() >= 0.8)
