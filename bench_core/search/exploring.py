"""Which games a lane plays: a survey, a whole grid, polishing, or a climb and then longer games."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, product, zip_longest

import numpy as np

from bench_core.contracts.claims import usual_quantity
from bench_core.errors import warn
from bench_core.referee.entries import NoClaim
from bench_core.search import axes, extremes, polishing, starting
from bench_core.search.ascent import Ascent
from bench_core.search.climbing import Climb
from bench_core.search.confirming import Confirmer
from bench_core.search.costs import Costs
from bench_core.search.draws import pick
from bench_core.search.families import Candidate, Conditions, Family
from bench_core.search.judge import Judge
from bench_core.search.lock_ins import SHORT, confirmed_lock_in
from bench_core.search.niches import Niche, Step, niches_for
from bench_core.search.proposing import distinct, written
from bench_core.search.request import Lane
from bench_core.search.series import Rung, Series, grown_from, textbook_series
from bench_core.search.surveying import Survey, Usable
from bench_core.search.trials import Trial
from bench_core.search.writing import Writer

_EXHAUSTIVE_PER_SECOND = 600
"""A grid is searched whole if it has at most this many sequences for each second of budget."""
_USUAL_WIDTH, _USUAL_HORIZON = 4, 200
"""Where no bound applies the size is fixed, since a regret grows with it."""
_ON_TEXTBOOKS = 0.08
"""The share of a search's effort that goes to the textbook games."""
_AT_FULL_LENGTH = 0.12
"""And the most that goes to the plainest of them, made as long as that allows."""
_LENGTHENING = {"long": 0.5, "all": 0.25, "wide": 0.1, "extremes": 0.4, "start": 0.5}
"""The work on longer games, as a share of each lane's budget."""
_NARROW, _LONGER, _WIDE = (2, 32), (2, 256), (128, 32)
_ON_FAR_OPENINGS = 0.5
"""The most of their lane's work that the openings of those sizes take."""
_OVERTIME = 0.4
"""The share of a search's effort for a game that is about to break the bound when work runs out."""
_FEWEST_ROUNDS, _LONGEST = 16, 4**10


class Explorer:
    """Chooses a lane's games, and has its judge play them."""

    def __init__(self, lane: Lane, judge: Judge) -> None:
        self.lane, self.request, self.judge = lane, lane.request, judge
        self.applicable = lane.applicable
        self.width, self.horizon = lane.request.width, lane.request.horizon
        self.usable: Usable = {}
        self.climb: Climb | None = None
        self.grid: tuple[float, ...] | None = None
        self.first_game: Trial | None = None
        self.lock_in: str | None = None
        """One that is too rare to confirm, in words."""
        self._far: dict[Family, list[Conditions]] = {}
        self._ends: dict[Family, list[Conditions]] = {}
        self._starts: list[Series] = []

    def trials(self, confirmer: Confirmer) -> Iterator[Trial]:
        """All the lane's games, until its budget is spent."""
        if not self.applicable:
            yield from (survey := Survey(self.request, self.judge))
            self.applicable = survey.applicable
            is_further = self.lane.claim != self.request.claims[0]
            if self.applicable.is_rate or (is_further and not self.applicable.applies):
                return
        self.prepare()
        is_usual = self.lane.part not in ("extremes", "start")
        for family in self.usable if is_usual else ():
            if self.width and self.horizon and (grid := self._grid(family)):
                self.grid = grid
                yield from self._whole_grid(family, grid) if self.lane.applicable else ()
                return
        if not self.usable:
            return
        is_lengthened = self.lane.applicable and self.applicable.applies and not self.horizon
        if is_lengthened and self.lane.part == "long" and not self._is_limited:
            if self.applicable.is_chance:
                yield from self._on_top(self._locked_in(confirmer))
            yield from self._on_top(self._at_full_length())
        share = _LENGTHENING.get(self.lane.part, 0.0) if is_lengthened else 0.0
        games = self._without_end()
        yield from self._until(games, 1 - share if self._is_limited else 1)
        if share:
            yield from self._lengthened(share * self.lane.budget.as_work)
        if self._is_limited and self.judge.spent < 1:
            yield from self._until(games, 1)

    def _on_top(self, trials: Iterator[Trial]) -> Iterator[Trial]:
        """Trials whose work comes on top of the lane's."""
        judge, start = self.judge, self.judge.work
        yield from trials
        judge.budget = replace(judge.budget, work=judge.budget.work + judge.work - start)

    def _until(self, trials: Iterator[Trial], spent: float) -> Iterator[Trial]:
        for trial in trials:
            yield trial
            if self.judge.spent >= spent:
                return

    @property
    def _is_limited(self) -> bool:
        """Longer games come on top of the usual work, but not on top of a limit that was given."""
        return self.lane.budget.work == math.inf or self.request.is_brief

    def _without_end(self) -> Iterator[Trial]:
        if self._only_polishes():
            (family, (conditions, *_)), *_ = self.usable.items()
            size = self.width, self.horizon or 0
            yield from polishing.from_random_starts(
                self.judge, family, conditions, size, self.rng()
            )
        elif self.lane.part == "start":
            yield from self._from_start()
        else:
            if self.lane.part == "extremes":
                yield from self._go_to_extremes()
                if not self.usable:
                    return
                if not self._is_limited:  # in a few games, climbing finds more
                    yield from self._until(self._openings_at_extremes(), _ON_FAR_OPENINGS)
            self.climb = self.new_climb(self.lane.part)
            if self.lane.part == "long" and not self.horizon:
                work = _ON_TEXTBOOKS * self.request.effort / len(self.usable)
                for family in self.usable:
                    yield from self.climb.textbook_games(
                        family, work / (4 if self.applicable.is_chance else 1)
                    )
            yield from self.climb

    def _go_to_extremes(self) -> Iterator[Trial]:
        """Add the far values at which the claim applies to the conditions that are climbed over."""
        rng = self.rng()
        for family, usual in self.usable.items():
            far, found = extremes.far_values(family, self.request.variation), []
            size = family.width_for(self.width, 2), self.horizon or family.smallest[1]
            # If the claim leaves this sample out at the usual values too, it rules no value out.
            can_tell = self.judge(family.sample(usual[0], *size), range(1)).ratio is not None
            for conditions in extremes.departures(usual[0], far, rng):
                yield (trial := self.judge(family.sample(conditions, *size), range(1)))
                is_open = not can_tell and trial.outcome.status == "ok"
                found += [conditions] if trial.ratio is not None or is_open else []
            self._far[family], self._ends[family] = found, extremes.ends(family, usual[0], found)
            mixed = [
                {**pick(rng, usual), **{n: v for n, v in each.items() if v != usual[0][n]}}
                for each in found
            ]
            self.usable[family] = [*found, *mixed] or usual
        self.usable = {f: each for f, each in self.usable.items() if self._far[f]}

    def _openings_at_extremes(self) -> Iterator[Trial]:
        """Every opening at every far value, and at the usual numbers' ends, taken in turns."""
        queues = [
            [(family, each, *size) for each in conditions]
            for family, far in self._far.items()
            for conditions, size in [(far, _NARROW), (self._ends[family], _LONGER), (far, _WIDE)]
        ]
        for turn in filter(None, chain(*zip_longest(*queues))):
            yield from self._openings(*turn)

    def _openings(
        self, family: Family, conditions: Conditions, width: int, horizon: int
    ) -> list[Trial]:
        judge, horizon = self.judge, self.horizon or horizon
        widest = judge.costs[family].widest(judge.is_compiled)
        width = family.width_for(self.width, min(width, widest))
        writer = Writer(self.rng(), family.search.extra_columns, ())
        programs = distinct(writer.openings(family.search.population or horizon), width)
        return judge.each_of(
            [written(judge, family, each, conditions, width, horizon) for each in programs]
        )

    def own_series(self) -> list[Series]:
        """Those that grow from the user's sequence, if one was given."""
        found = starting.own_series(self.request, self.usable) if self.request.start else []
        for each in (e for e in found if e.family not in self.judge.costs):
            self.judge.costs[each.family] = Costs(self.judge.learner, each.family, each.conditions)
        return found

    def _from_start(self) -> Iterator[Trial]:
        self._starts, steps = self.own_series(), []
        for each in self._starts:
            rung = Rung(0, self.horizon or each.horizon)
            program, size = each.program_at(rung), (each.width, rung.horizon)
            game = written(self.judge, each.family, program, each.conditions, *size)
            steps.append(Step(self.judge(game), program))
            yield steps[-1].trial
        if all(step.trial.ratio is None for step in steps) and self.applicable.applies:
            why = steps[0].trial.outcome.reason
            warn(f"The claim does not apply to the sequence to start from: {why}.")
        if step := next((e for e in steps if e.trial.candidate.family.place >= 0), None):
            game = step.trial.candidate
            lengths = (self.horizon or 1, self.horizon or 2 * game.horizon)
            conditions = [game.conditions, *self.usable[game.family]]
            niche = Niche(game.family, (game.width, game.width), lengths, conditions)
            self.climb = Climb(self.judge, [niche], self.rng(), self.request.effort / 80)
            yield from self.climb.from_step(niche, step)

    def _lengthened(self, work: float) -> Iterator[Trial]:
        """The games whose ratio is still rising at their end, made longer while it does."""
        seeds = list(self._starts)
        bests = (niche.best for niche in (self.climb.niches if self.climb else ()))
        for best in bests:
            if best and (horizon := best.trial.candidate.horizon) > _FEWEST_ROUNDS:
                seeds += (replace(each, shortest=2 * horizon) for each in grown_from(best))
        for family, conditions in self.usable.items():
            width = family.width_for(self.width, 2)
            for far in self._far.get(family, ()):
                seeds += textbook_series(family, far, width, is_brief=True)
            if self.lane.part in ("long", "all"):
                seeds += textbook_series(family, conditions[0], width)
        judge = self.judge
        if not self._is_limited:
            judge.budget = replace(judge.budget, work=judge.work + work)
        ascent = Ascent(judge, axes.longer_games(judge, _LONGEST), False, self.applicable.is_chance)
        yield from ascent.follow(seeds, work)
        if not (self._is_limited or self.applicable.is_chance):
            yield from ascent.overtime(seeds, _OVERTIME * self.request.effort)

    def _at_full_length(self) -> Iterator[Trial]:
        """The plainest games, as long as the work allows.

        A window may fill, or a weight be dropped, with no sign of that in any shorter game.
        """
        judge = self.judge
        work = _AT_FULL_LENGTH * self.request.effort / len(self.usable)
        for family, (usual, *_) in self.usable.items():
            width, rows = family.width_for(self.width, 2), family.search.population
            if judge.costs[family].grows_with_horizon(width):
                continue
            plainest = Writer(self.rng(), family.search.extra_columns, ()).plainest
            fixed, more = (judge.price(family, width, rounds) for rounds in (0, 1))
            rounds = (work / len(plainest(rows or 2)) - fixed) / (more - fixed)
            rounds = int(float(f"{min(rounds, _LONGEST / 4, judge.largest_game / width):.2g}"))
            for program in plainest(rows or rounds) if rounds > family.search.longest else ():
                trial = judge(written(judge, family, program, usual, width, rounds), range(1))
                if not trial.is_chance or trial.is_suspect(1):
                    yield trial

    def _locked_in(self, confirmer: Confirmer) -> Iterator[Trial]:
        """A pair of i.i.d. actions whose mean breaks the bound through a rare misfortune."""
        judge, writer = self.judge, Writer(self.rng(), 0, ())
        games = [
            written(judge, family, program, usual[0], family.width_for(self.width, 2), SHORT)
            for family, usual in self.usable.items()
            if family.search.population == 1
            for program in (*writer.textbook(SHORT, 1), *writer.close_pairs())
        ]
        found = confirmed_lock_in(judge, confirmer, games, self.request.effort) if games else None
        if isinstance(found, Trial):
            yield found
        elif found:
            self.lock_in = str(found)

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
            self.first_game = judge(
                family.sample(conditions[0], width, self.horizon or family.smallest[1]), range(1)
            )

    def new_climb(self, part: str) -> Climb:
        most = self.request.effort / (400 if part == "first look" else 80)
        most = self.request.effort / 25 if part == "long" else most
        limit = math.inf if self.width and self.horizon else most
        niches = niches_for(self.judge, self.usable, part, self.width, self.horizon, limit)
        if part == "extremes":
            niches = extremes.with_far_niches(niches, self._far, self.request.variation)
        return Climb(self.judge, niches, self.rng(), sparring_limit=most)

    def rng(self) -> np.random.Generator:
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
        tables = (np.reshape(cells, shape) for cells in islice(every, first, None, lane.count))
        games = (Candidate(family, family.plainest, table, shape[0]) for table in tables)
        for game in games:
            yield from self.judge.each_of([game, *islice(games, self.judge.at_once(game) - 1)])
            if self.judge.spent >= 2:
                self.grid = None
                return
