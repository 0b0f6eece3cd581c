"""The classes of sizes among which a search shares its work."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from bench_core.search.families import Conditions, Family
from bench_core.search.judge import Judge
from bench_core.search.programs import Program
from bench_core.search.trials import Trial

SizeRange = tuple[int, int]
_WIDTHS = (1, 2, 3, 9, 65, 513, math.inf)
_HORIZONS = (1, 4, 17, 129, 1025, math.inf)
"""Where one class of sizes ends and the next begins."""
_FEW_ACTIONS, _FURTHER = 3, 4
"""Games this narrow are also played this many times longer than their family's longest."""
_MOST_CELLS = 1_000_000
_FEEDING = 0.25
"""The weight of a small niche in a lane that only wants its programs."""
_BELONGS: dict[str, Callable[[int, int], bool]] = {
    "small": lambda width, horizon: width < 9 and horizon < 129,
    "long": lambda width, horizon: width < 9 and horizon >= 129,
    "wide": lambda width, horizon: 9 <= width < 65,
    "widest": lambda width, horizon: width >= 65,
    "extremes": lambda width, horizon: width < 9 and horizon < 1025,
    "late": lambda width, horizon: width < 65 and horizon >= 1025,
}
"""By the least width and horizon of a niche."""


class Step(NamedTuple):
    trial: Trial
    program: Program | None
    """What wrote its table, unless cells have been changed since."""


@dataclass(eq=False)
class Niche:
    """One family at one class of sizes."""

    family: Family
    widths: SizeRange
    horizons: SizeRange
    conditions: Sequence[Conditions]
    """Some under which the theorem applies."""
    max_work_per_game: float = math.inf
    weight: float = 1.0
    swept: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Conditions whose every value is tried on a program, before some of its climbs."""
    held: Conditions = field(default_factory=dict)
    """Values that all its games have, so that no other value can lure its climb away."""
    best: Step | None = None
    best_program: Step | None = None
    spent: float = 0.0
    spent_at_gain: float = 0.0
    """What had been spent when its best score last rose by much."""
    is_begun: bool = False
    """Whether its openings have been started on."""
    lead: Step | None = None
    """A smaller neighbour's best program, which has not been tried here yet."""
    steps: Iterator[Trial] = field(default_factory=lambda: iter(()))

    @property
    def score(self) -> float:
        return self.best.trial.score if self.best else -math.inf

    @property
    def is_long_and_narrow(self) -> bool:
        return self.widths[0] <= _FEW_ACTIONS and self.horizons[1] > 128

    def follows(self, other: "Niche") -> bool:
        """Whether it is the next class of sizes, in width or in horizon."""
        is_wider = (self.widths[0], self.horizons) == (other.widths[1] + 1, other.horizons)
        is_longer = (self.widths, self.horizons[0]) == (other.widths, other.horizons[1] + 1)
        return self.family is other.family and (is_wider or is_longer)

    def note(self, step: Step) -> None:
        if not self.best or step.trial.score > self.best.trial.score:
            if not self.best or step.trial.score > 1.01 * self.best.trial.score:
                self.spent_at_gain = self.spent
            self.best = step
        rival = self.best_program
        if step.program and (not rival or step.trial.score > rival.trial.score):
            self.best_program = step

    def longest(self, judge: Judge, width: int) -> float:
        """The most rounds that it can afford at a width."""
        each = judge.price(self.family, width, 1) - judge.price(self.family, width, 0)
        return min(self.max_work_per_game / each, _MOST_CELLS / width, self.horizons[1])

    def fitted(self, judge: Judge, width: int, horizon: int) -> SizeRange:
        """The nearest size that is its own, and affordable."""
        width = int(np.clip(width, *self.widths))
        while width > self.widths[0] and self.longest(judge, width) < self.horizons[0]:
            width = max(width // 2, self.widths[0])
        return width, max(int(min(horizon, self.longest(judge, width))), self.horizons[0])


def niches_for(
    judge: Judge,
    usable: Mapping[Family, list[Conditions]],
    part: str,
    width: int | None,
    horizon: int | None,
    max_work_per_game: float,
) -> list[Niche]:
    """Those of one part of a search. A width or a horizon that is given is kept."""
    niches: list[Niche] = []
    for family, conditions in usable.items():
        search = family.search
        widest = width or judge.costs[family].widest(judge.is_compiled)
        narrowest = width or search.widths[0]
        sizes = [
            (widths, horizons)
            for widths in _classes(_WIDTHS, narrowest, widest)
            for horizons in _classes(_HORIZONS, horizon or 1, horizon or search.longest)
        ]
        if part == "long" and not horizon and narrowest <= _FEW_ACTIONS:
            few = narrowest, min(widest, _FEW_ACTIONS)
            sizes.append((few, (search.longest + 1, _FURTHER * search.longest)))
        each = [Niche(family, *size, conditions, max_work_per_game) for size in sizes]
        niches += each[:1] + [n for n in each[1:] if n.longest(judge, n.widths[0]) >= n.horizons[0]]

    def belongs(niche: Niche, name: str) -> bool:
        return name not in _BELONGS or _BELONGS[name](niche.widths[0], niche.horizons[0])

    own = [each for each in niches if belongs(each, part)]
    if not own:  # the lane helps where it can, with other random choices
        return niches
    feeding = [each for each in niches if each not in own and belongs(each, "small")]
    if part == "late":
        feeding = [each for each in niches if each not in own and belongs(each, "long")]
    for niche in feeding:
        niche.weight = _FEEDING * min(len(own) / len(feeding), 1)
    return feeding + own


def _classes(edges: Sequence[float], low: int, high: int) -> list[SizeRange]:
    spans = ((max(a, low), min(b - 1, high)) for a, b in pairwise(edges))
    return [(int(a), int(b)) for a, b in spans if a <= b]
