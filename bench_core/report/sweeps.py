"""Parameters that a suite sweeps, and fitted rates of growth."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bench_core.referee.statistics import growth_rate
from bench_core.standings.contests import Contest
from bench_core.standings.pairs import Pair
from bench_core.text import Number, label

Item = TypeVar("Item")
Line = list[tuple[float, Pair]]
"""A learner's results at each value of a parameter, in order."""


class Rate(NamedTuple):
    """An exponent, half the width of its approximate 95% interval, and the bound's exponent."""

    exponent: float = np.nan
    interval: float = np.nan
    of_bound: float = np.nan

    @property
    def text(self) -> str:
        """The exponent and its interval, where they are known."""
        if np.isnan(self.exponent):
            return ""
        text = f"{round(self.exponent, 2) + 0:.2f}"
        if self.interval > 1e-9:
            return Number(f"{text} ± {self.interval:.2f}", self.exponent, self.interval)
        return Number(text, self.exponent)


@dataclass(frozen=True)
class Sweep:
    title: str
    parameter: str
    metric: str
    lines: dict[str, Line]
    is_size: bool = False
    """The parameter is the horizon or the dimension, so an exponent means something."""

    @property
    def lines_are_learners(self) -> bool:
        """The parameter is the sequence's, so that one learner makes a whole line."""
        return all(pair.learner == name for name, line in self.lines.items() for _, pair in line)

    def rate(self, line: Line) -> Rate:
        sizes, pairs = np.array([size for size, _ in line]), [pair for _, pair in line]
        if len(line) < 2 or len({len(pair.finished) for pair in pairs}) > 1:
            return Rate()
        fit = growth_rate(sizes, np.array([pair.values(self.metric) for pair in pairs]).T)
        if not all(bounds(pair, self.metric) for pair in pairs):
            return Rate(*fit)
        return Rate(*fit, growth_rate(sizes, np.array([[p.mean("bound") for p in pairs]]))[0])


def bounds(pair: Pair, quantity: str) -> bool:
    """Whether the learner's theorem applies here, and limits this quantity."""
    return bool(pair.first("bounded_quantity") == quantity and pair.has("bound"))


def rate_within(pair: Pair, quantity: str) -> Rate:
    """How a quantity grows over the last nine tenths of a run."""

    def fit(column: str) -> tuple[float, float]:
        curve = pair.curve(column)
        if curve is None or (late := curve.rounds >= curve.rounds[-1] / 10).sum() < 3:
            return np.nan, np.nan
        samples = curve.samples[:, late]
        return growth_rate(
            curve.rounds[late], np.where(np.abs(samples) > pair.rounding(quantity), samples, 0)
        )

    return Rate(*fit(quantity), fit("bound")[0] if bounds(pair, quantity) else np.nan)


def learner_sweeps(contest: Contest) -> list[Sweep]:
    described = [(p.first("learner"), _flat(p.first("learner_params")), p) for p in contest.ranked]
    lines: dict[str, dict[str, Line]] = defaultdict(dict)
    for name, parameter, line in _varying(described):
        lines[parameter][name] = line
    return [Sweep(contest.title, key, contest.metric, found) for key, found in lines.items()]


def sequence_sweeps(contests: list[Contest]) -> list[Sweep]:
    """Over the horizon, or over a parameter of the sequence."""
    sweeps = []
    for kind in dict.fromkeys((contest.setting, contest.metric) for contest in contests):
        described = [
            (pair.first("sequence"), _flat(pair.first("sequence_params")) | _horizon(pair), contest)
            for contest in contests
            if (contest.setting, contest.metric) == kind
            for pair in contest.ranked[:1]
        ]
        for title, parameter, asked in _varying(described):
            series = _as_played(asked) if parameter == "horizon" else asked
            lines: dict[str, Line] = defaultdict(list)
            for value, contest in series:
                for pair in contest.pairs:
                    line = lines[pair.learner]  # so that the lines keep the suite's order
                    if pair in contest.ranks:
                        line.append((value, pair))
            sizes = ("rounds", "dimension")
            is_size = any(all(v == c.ranked[0].first(s) for v, c in series) for s in sizes)
            played = {learner: line for learner, line in lines.items() if line}
            if len(series) > 1:
                sweeps.append(Sweep(title, parameter, kind[1], played, is_size))
    return sweeps


def _as_played(horizons: list[tuple[float, Contest]]) -> list[tuple[float, Contest]]:
    """A sequence may end before the horizon."""
    return list({min(horizon, contest.rounds): contest for horizon, contest in horizons}.items())


def _horizon(pair: Pair) -> dict[str, int]:
    return {"horizon": pair.first("horizon")} if pair.first("horizon") else {}


def _flat(parameters: str | Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in (
        json.loads(parameters) if isinstance(parameters, str) else parameters
    ).items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix.rstrip(".") if prefix and key == "use" else prefix + key] = value
    return flat


def _varying(
    described: Iterable[tuple[str, dict[str, Any], Item]],
) -> Iterator[tuple[str, str, list[tuple[float, Item]]]]:
    """Items that differ in one number: a label for what they share, its name, and its values."""
    groups: dict[tuple[str, str], list[tuple[float, Item]]] = defaultdict(list)
    for name, parameters, item in described:
        for key, value in parameters.items():
            if type(value) in (int, float):
                others = {k: v for k, v in parameters.items() if k != key}
                groups[label(name, others), key].append((value, item))
    for (shared, key), series in groups.items():
        if len(series) > 1:
            yield shared, key, sorted(series, key=lambda point: point[0])
