"""What a search is asked, and how its work is divided into lanes that can run side by side."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from bench_core import limits
from bench_core.contracts.parameters import Count, Positive
from bench_core.errors import InputError, suggestion
from bench_core.registry.parameters import Parameter
from bench_core.registry.specifying import judged_as, specify
from bench_core.registry.specs import Spec
from bench_core.search.judge import Budget
from bench_core.suite.plan import checked

USUAL_WORK = 26e6
_MOST_LOSSES = 1_000_000
_FEW_GAMES = 4_000
"""A smaller budget is not worth dividing."""

Part = Literal["first look", "all", "small", "long", "wide", "widest", "horizons", "sizes"]
"""Which games a lane plays. The last two are the ladders of a rate."""
_PARTS: dict[int, tuple[Part, ...]] = {
    1: ("all",),
    2: ("long", "all"),
    4: ("long", "small", "wide", "widest"),
}
_FIRST_LOOK = 1 / 16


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
        return cls(spec, limit, experts, horizon, setting, checked("seed", seed), claim, rival)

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
        count = 2 if self.is_brief else 4
        if budget.work == math.inf:  # games and seconds are limits on the whole search
            share /= claims
            count = 1 if budget.games < _FEW_GAMES else count
            if budget.seconds < math.inf:
                count = max(n for n in _PARTS if n <= max(jobs // claims, 1))
                share *= min(jobs, count * claims)
        elif claim != self.claims[0]:
            count, share = (1, share / 8) if applicable.is_costly else (count // 2, share / 2)
        parts = _PARTS[count]
        is_free: dict[Part, bool] = {
            "horizons": not self.horizon,
            "sizes": applicable.has_sizes and not self.width,
        }
        if applicable.is_rate and applicable.counts_rounds and any(is_free.values()):
            parts = tuple(filter(is_free.__getitem__, is_free))
            share = share if budget.work == math.inf or self.is_brief else 1
        each = budget.times(share / len(parts))
        return [
            Lane(self, claim, part, each, applicable, place, len(parts))
            for place, part in enumerate(parts)
        ]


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
