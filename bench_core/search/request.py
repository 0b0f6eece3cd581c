"""What a search is asked, and how its work is divided into lanes that can run side by side."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bench_core import limits
from bench_core.contracts.parameters import Count, Positive
from bench_core.errors import InputError, suggestion
from bench_core.registry import pairing
from bench_core.registry.parameters import Parameter
from bench_core.registry.specifying import judged_as, specify
from bench_core.registry.specs import Spec
from bench_core.search.judge import Budget
from bench_core.search.parameter_values import Variation, variation_of
from bench_core.suite.loading import load_suite
from bench_core.suite.plan import checked

USUAL_WORK = 26e6
_MOST_LOSSES = 1_000_000
_FEW_GAMES = 4_000
"""A smaller budget is not worth dividing."""

Part = Literal[
    "first look", "all", "long", "wide", "widest", "extremes", "start",
    "horizons", "sizes", "scales", "parameters",
]  # fmt: skip
"""Which games a lane plays. Those of the second line are the ladders of a rate."""
_OF_RATES: dict[Part, float] = {"horizons": 0.5, "sizes": 0.4, "scales": 0.15, "parameters": 0.4}
"""Each one's share of the usual work."""
_PARTS: dict[int, tuple[Part, ...]] = {
    1: ("all",),
    2: ("long", "all"),
    3: ("long", "wide", "widest"),
}
_FIRST_LOOK, _USUAL_LANES = 1 / 16, 3 / 4
"""Shares of the usual work. The lanes of extremes and of a user's sequence come on top."""


@dataclass(frozen=True)
class Request:
    """What to search for, and for how long."""

    learner: Spec
    budget: Budget
    width: int | None = None
    horizon: int | None = None
    setting: str | None = None
    seed: int = 0
    claim: str | None = None
    rival: Spec | None = None
    is_brief: bool = False
    """It is one of many checks, so it compiles nothing and asks no further questions."""
    start: Spec | None = None
    """A sequence of the user's to climb from."""

    @classmethod
    def checked(
        cls,
        learner: Any,
        experts: int | None,
        horizon: int | None,
        setting: str | None,
        games: int | None,
        budget: float | None,
        seed: int,
        claim: str | None = None,
        against: Any = None,
        theorem: Any = None,
        start_from: Any = None,
    ) -> "Request":
        """From the arguments of `refute`."""
        experts = Parameter("experts", Count | None).coerce(experts)
        games = Parameter("games", Count | None).coerce(games)
        seconds = Parameter("budget", Positive | None).coerce(budget)
        horizon = None if horizon is None else checked("horizon", horizon)
        cells = (experts or 1) * (horizon or 1)
        limits.require_at_most(cells, _MOST_LOSSES, "Experts × horizon, for a search,")
        work = math.inf if games or seconds else USUAL_WORK
        limit = Budget(work, games or math.inf, seconds or math.inf)
        spec = specify("learners", learner)
        spec = spec if theorem is None else judged_as(spec, theorem)
        if against is not None and (claim or theorem):
            raise InputError("A search against a rival judges no theorem. Ask one thing at a time.")
        if claim is not None and claim not in spec.claims:
            hint = suggestion(claim, spec.claims) if spec.claims else "It states none."
            raise InputError(f"'{(spec.theorem or spec).name}' has no claim '{claim}'. {hint}")
        rival = None if against is None else specify("learners", against)
        start = None if start_from is None else _start(start_from, spec)
        asked = cls(spec, limit, experts, horizon, setting, checked("seed", seed), claim, rival)
        return replace(asked, start=start)

    @cached_property
    def variation(self) -> Variation:
        """Only a claim speaks of all the values of a parameter."""
        return variation_of(self.learner) if self.claims[0] else Variation({}, {}, [], [])

    @property
    def claims(self) -> Sequence[str | None]:
        """Those to attack. None stands for a search that has no claim to attack."""
        if self.rival or not self.learner.claims:
            return [None]
        return [self.claim] if self.claim else self.learner.claims

    @property
    def effort(self) -> float:
        """What the largest game, and the work of confirming and shrinking, are measured by."""
        return min(self.budget.work, USUAL_WORK)

    def first_looks(self) -> list["Lane"]:
        """For each claim: where it applies, and whether some small game breaks it at once."""
        share = _FIRST_LOOK / (1 if self.budget.work < math.inf else len(self.claims))
        return [Lane(self, claim, "first look", self.budget.times(share)) for claim in self.claims]

    def lanes(self, claim: str | None, applicable: Any, jobs: int) -> list["Lane"]:
        """What follows a claim's first look. Only under a limit in seconds do `jobs` matter."""
        budget, share, claims = self.budget, 1 - _FIRST_LOOK, len(self.claims)
        count = 2 if self.is_brief else 3
        if budget.work == math.inf:  # games and seconds are limits on the whole search
            share /= claims
            count = 1 if budget.games < _FEW_GAMES else count
            if budget.seconds < math.inf:
                count = max(n for n in _PARTS if n <= max(jobs // claims, 1))
                share *= min(jobs, count * claims)
        elif claim != self.claims[0]:
            count, share = (1, share / 8) if applicable.is_costly else (count - 1, share / 2)
        if applicable.is_rate and (shares := self._shares_of_rate(applicable)):
            is_whole = budget.work < math.inf and not self.is_brief
            scale = 1 if is_whole else share / sum(shares.values())
            return [
                Lane(self, claim, part, budget.times(each * scale), applicable, place)
                for place, (part, each) in enumerate(shares.items())
            ]
        usual = _PARTS[count]
        further: list[Part] = ["extremes"] if applicable.has_extremes else []
        further += ["start"] if self.start else []
        is_on_top = budget.work < math.inf and not self.is_brief
        each = share * _USUAL_LANES / count if is_on_top else share / (count + len(further) / 2)
        lanes = [
            Lane(self, claim, part, budget.times(each), applicable, place, count)
            for place, part in enumerate(usual)
        ]
        for place, part in enumerate(further, count):
            lane = Lane(self, claim, part, budget.times(each / (2 - is_on_top)), applicable, place)
            lanes.insert(0 if part == "start" else 1, lane)
        return lanes

    def _shares_of_rate(self, applicable: Any) -> dict[Part, float]:
        is_free: dict[Part, bool] = {
            "horizons": not self.horizon,
            "sizes": applicable.has_sizes and not self.width,
            "scales": applicable.has_scales,
        }
        can_grow = is_free["horizons"] or is_free["sizes"]
        is_free["parameters"] = can_grow and bool(self.variation.values)
        shares = {p: n for p, n in _OF_RATES.items() if is_free[p] and applicable.counts_rounds}
        if applicable.has_delays and "scales" in shares:  # its games are far longer
            shares["scales"] *= 4
        return shares


def _start(sequence: Any, learner: Spec) -> Spec:
    """A sequence's entry, or a suite's first sequence, or a table for the usual reader."""
    if isinstance(sequence, str | Path) and (path := Path(sequence)).is_file():
        if path.suffix == ".toml":
            return load_suite(path).sequences[0][0]
        setting = pairing.setting_of(learner.cls)
        if not (setting and setting.searches and (search := setting.searches[0]).replay):
            raise InputError(f"Name the sequence that reads {path} in a suite, and give that.")
        reader = search.replay
        if callable(reader):  # it is asked of the plainest game
            choices = search.conditions(learner.cls) if search.conditions else {}
            table = np.full((2, 2 + search.extra_columns), 0.5)
            game = search.sequence(table, **{name: own[0] for name, own in choices.items()})
            reader = reader(game["use"] if isinstance(game, Mapping) else game)
        sequence = {**reader, "path": str(path)}
    return specify("sequences", sequence)


@dataclass(frozen=True)
class Lane:
    """A part of a search that depends on no other, so it ends alike wherever it is carried out."""

    request: Request
    claim: str | None
    part: Part
    budget: Budget
    applicable: Any = None
    """Where the claim applies, as the first look found."""
    place: int = 0
    count: int = 1
    """Of the lanes that share this claim's games."""
