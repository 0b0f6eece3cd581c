"""Which games a lane plays: a survey, a whole grid, polishing, or a climb."""

import math
from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from bench_core.contracts.claims import usual_quantity
from bench_core.referee.judging import NoClaim
from bench_core.search import polishing
from bench_core.search.climbing import Climb
from bench_core.search.costs import Costs
from bench_core.search.families import Candidate, Family
from bench_core.search.judge import Judge, Trial
from bench_core.search.niches import niches_for
from bench_core.search.request import Lane
from bench_core.search.surveying import Survey, Usable

_EXHAUSTIVE_PER_SECOND = 600
"""A grid is searched whole if it has at most this many sequences for each second of budget."""
_USUAL_WIDTH, _USUAL_HORIZON = 4, 200
"""Where no bound applies the size is fixed, since a regret grows with it."""
_ON_TEXTBOOKS = 0.08
"""The share of a search's effort that goes to the textbook games."""


class Explorer:
    """Chooses a lane's games, and has its judge play them."""

    def __init__(self, lane: Lane, judge: Judge) -> None:
        self.lane, self.request, self.judge = lane, lane.request, judge
        self.applicable = lane.applicable
        self.width, self.horizon = lane.request.width, lane.request.horizon
        self.usable: Usable = {}
        self.climb: Climb | None = None
        self.grid: tuple[float, ...] | None = None

    def trials(self) -> Iterator[Trial]:
        """A climb never ends, so the caller stops when the budget is spent."""
        if not self.applicable:
            yield from (survey := Survey(self.request, self.judge))
            self.applicable = survey.applicable
            is_further = self.lane.claim != self.request.claims[0]
            if self.applicable.is_rate or (is_further and not self.applicable.applies):
                return
        self.prepare()
        for family in self.usable:
            if self.width and self.horizon and (grid := self._grid(family)):
                self.grid = grid
                yield from self._whole_grid(family, grid) if self.lane.applicable else ()
                return
        if self.usable and self._only_polishes():
            (family, (conditions, *_)), *_ = self.usable.items()
            size = self.width, self.horizon or 0
            yield from polishing.from_random_starts(
                self.judge, family, conditions, size, self._rng()
            )
        elif self.usable:
            self.climb = self.new_climb(self.lane.part)
            if self.lane.part == "long" and not self.horizon:
                work = _ON_TEXTBOOKS * self.request.effort / len(self.usable)
                for family in self.usable:
                    yield from self.climb.textbook_games(
                        family, work / (4 if self.applicable.is_chance else 1)
                    )
            yield from self.climb

    def prepare(self) -> None:
        """Get ready for the games to which the survey found that the claim applies."""
        judge, self.usable = self.judge, self.applicable.usable(self.request)
        if self.usable and (self.width or not self.applicable.applies):
            self.width = next(iter(self.usable)).width_for(self.width, _USUAL_WIDTH)
        if not self.applicable.applies:
            self.horizon = self.horizon or _USUAL_HORIZON
            theorem = (judge.learner.theorem or judge.learner).cls
            if not judge.rival and theorem.bounded_quantity != usual_quantity(theorem):
                judge.claim = NoClaim.MEASURE
        for family, conditions in self.usable.items():
            judge.costs[family] = Costs(judge.learner, family, conditions[0])
        if self.lane.applicable:  # prices depend on whether it compiles, which a game shows
            family, conditions = next(iter(self.usable.items()))
            width = family.width_for(self.width, 1)
            judge(family.sample(conditions[0], width, self.horizon or 24), range(1))

    def new_climb(self, part: str) -> Climb:
        most = self.request.effort / (400 if part == "first look" else 80)
        most = self.request.effort / 25 if part == "long" else most
        limit = math.inf if self.width and self.horizon else most
        niches = niches_for(self.judge, self.usable, part, self.width, self.horizon, limit)
        return Climb(self.judge, niches, self._rng(), sparring_limit=most)

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(
            [self.judge.seed, bool(self.lane.applicable) + self.lane.place]
        )

    def _only_polishes(self) -> bool:
        """Where a short horizon is asked for, the lanes of the largest games are free for that."""
        if (
            not self.horizon
            or self.lane.part not in ("long", "widest")
            or self.applicable.is_chance
        ):
            return False
        return polishing.suits(next(iter(self.usable)), self.width, self.horizon)

    def _grid(self, family: Family) -> tuple[float, ...] | None:
        assert self.width and self.horizon
        budget, cells = self.request.budget, min(self.horizon * family.columns(self.width), 64)
        most = min(budget.games, _EXHAUSTIVE_PER_SECOND * budget.seconds, budget.work / 4_000)
        most /= len(self.request.claims) if budget.work == math.inf else 1
        return next((grid for grid in family.search.grids if len(grid) ** cells <= most), None)

    def _whole_grid(self, family: Family, grid: tuple[float, ...]) -> Iterator[Trial]:
        assert self.width and self.horizon
        shape, lane = (self.horizon, family.columns(self.width)), self.lane
        self.judge.budget = self.request.budget
        every = product(grid, repeat=shape[0] * shape[1])
        first = min(lane.place, len(grid) ** math.prod(shape) - 1)  # every lane reports some game
        for cells in islice(every, first, None, lane.count):
            yield self.judge(Candidate(family, family.plainest, np.reshape(cells, shape), shape[0]))
