"""One lane of a search, from its first game to the one that it reports."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice, product
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from bench_core.contracts.claims import usual_quantity
from bench_core.referee.judging import NoClaim
from bench_core.search import polishing
from bench_core.search.climbing import Climb
from bench_core.search.confirming import FALSE_ALARMS, Confirmer
from bench_core.search.costs import Costs
from bench_core.search.families import Candidate, Family
from bench_core.search.judge import Judge, Trial
from bench_core.search.niches import niches_for
from bench_core.search.rates import climbed_ladder
from bench_core.search.reporting import reported
from bench_core.search.request import Lane
from bench_core.search.result import CLEARLY, WorstCase
from bench_core.search.shrinking import shrunk
from bench_core.search.surveying import Ground, Survey, Usable

_EXHAUSTIVE_PER_SECOND = 600
"""A grid is searched whole if it has at most this many sequences for each second of budget."""
_WORTH_COMPILING = 2e6
_USUAL_WIDTH, _USUAL_HORIZON = 4, 200
"""Where no bound applies the size is fixed, since a regret grows with it."""
_EARLY, _LATE = 100, 1_000
_TOURING = 0.08
"""The share of a search's effort that goes to the textbook games."""
_MOST_LANES = 5
"""Of one claim. They share its chance of a false alarm."""


class Found(NamedTuple):
    worst: WorstCase
    rank: tuple[Any, ...]
    """The larger, the better it answers the question."""
    ground: Ground | None = None


def carried_out(lane: Lane, progress: Callable[[float], None] | None = None) -> Found:
    with threadpool_limits(1):  # on matrices this small, threads only wait for each other
        compiles = lane.ground and not lane.request.is_brief
        if compiles and lane.budget.is_at_least(_WORTH_COMPILING):
            search = LaneSearch(lane, progress, tries_compiling=True)
            found = search.result()
            if search.judge.python_agrees:
                return found
        return LaneSearch(lane, progress, tries_compiling=False).result()


class LaneSearch:
    def __init__(
        self, lane: Lane, progress: Callable[[float], None] | None, tries_compiling: bool
    ) -> None:
        self.lane, self.request = lane, lane.request
        request, self.ground = lane.request, lane.ground
        self.judge = Judge(request.learner, request.seed, lane.budget, lane.claim, request.rival)
        self.judge.on_progress = progress or self.judge.on_progress
        self.judge.tries_compiling &= tries_compiling
        self.confirmer = Confirmer(self.judge, FALSE_ALARMS / _MOST_LANES / len(request.claims))
        self.width, self.horizon = request.width, request.horizon
        self.usable: Usable = {}
        self.climb: Climb | None = None
        self.grid: tuple[float, ...] | None = None

    def result(self) -> Found:
        if self.lane.part in ("horizons", "sizes"):
            self._prepare()
            top, ladder = climbed_ladder(self.lane, self.judge, self.usable)
            self.confirmer.repeat_in_python(top)
            found = self._reported(top, self.judge.games, -math.inf)
            return Found(replace(found, ladders=(ladder,) if ladder else ()), _rank(top))
        best, long_ratio = None, -math.inf
        for trial in self._trials():
            if trial.is_chance and not trial.is_fault:
                trial = self._verified(trial, (best.ratio or 0) if best else -math.inf)
            if best is None or _rank(trial) > _rank(best):
                best = trial
            long_ratio = max(long_ratio, _long_ratio(trial))
            if best.ends_search or (self.usable and self.judge.spent >= (2 if self.grid else 1)):
                self.grid = None
                break
        assert best is not None
        if (
            self.lane.ground
            and self.request.budget.work < math.inf
            and best.is_chance
            and best.is_suspect(1)
        ):
            best = self.confirmer.last_effort(best, self.request.effort, bool(self.horizon))
        tried = self.judge.games
        if not best.is_fault:
            best = self.judge.measured_afresh(best)
            self.confirmer.repeat_in_python(best)
            ground = None if best.ends_search else self.ground
            return Found(self._reported(best, tried, long_ratio), _rank(best), ground)
        best = self._shortest(self._shrunk(best))
        self.confirmer.repeat_in_python(best)
        return Found(
            self._with_long_games(self._reported(best, tried, -math.inf), best.candidate),
            _rank(best),
        )

    def _trials(self) -> Iterator[Trial]:
        if not self.ground:
            yield from (survey := Survey(self.request, self.judge))
            self.ground = survey.ground
            is_further = self.lane.claim != self.request.claims[0]
            if self.ground.is_rate or (is_further and not self.ground.applies):
                return
        self._prepare()
        for family in self.usable:
            if self.width and self.horizon and (grid := self._grid(family)):
                self.grid = grid
                yield from self._whole_grid(family, grid) if self.lane.ground else ()
                return
        if self.usable and self._only_polishes():
            (family, (conditions, *_)), *_ = self.usable.items()
            size = self.width, self.horizon or 0
            yield from polishing.from_random_starts(
                self.judge, family, conditions, size, self._rng()
            )
        elif self.usable:
            self.climb = self._climb(self.lane.part)
            if self.lane.part == "long" and not self.horizon:
                work = _TOURING * self.request.effort / len(self.usable)
                for family in self.usable:
                    yield from self.climb.toured(family, work / (4 if self.ground.is_chance else 1))
            yield from self.climb

    def _prepare(self) -> None:
        """Prepare to play on the ground that the survey found."""
        judge, self.usable = self.judge, self.ground.usable(self.request)
        if self.usable and (self.width or not self.ground.applies):
            self.width = next(iter(self.usable)).width_for(self.width, _USUAL_WIDTH)
        if not self.ground.applies:
            self.horizon = self.horizon or _USUAL_HORIZON
            theorem = (judge.learner.theorem or judge.learner).cls
            if not judge.rival and theorem.bounded_quantity != usual_quantity(theorem):
                judge.claim = NoClaim.MEASURE
        for family, conditions in self.usable.items():
            judge.costs[family] = Costs(judge.learner, family, conditions[0])
        if self.lane.ground:  # prices depend on whether it compiles, which a game shows
            family, conditions = next(iter(self.usable.items()))
            width = family.width_for(self.width, 1)
            judge(family.sample(conditions[0], width, self.horizon or 24), range(1))

    def _climb(self, part: str) -> Climb:
        most = self.request.effort / (400 if part == "first look" else 80)
        most = self.request.effort / 25 if part == "long" else most
        limit = math.inf if self.width and self.horizon else most
        niches = niches_for(self.judge, self.usable, part, self.width, self.horizon, limit)
        return Climb(self.judge, niches, self._rng(), sparring_limit=most)

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng([self.judge.seed, bool(self.lane.ground) + self.lane.place])

    def _only_polishes(self) -> bool:
        """Where a short horizon is asked for, the lanes of the largest games are free for that."""
        if not self.horizon or self.lane.part not in ("long", "widest") or self.ground.is_chance:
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

    def _verified(self, trial: Trial, record: float) -> Trial:
        """A game of chance that seems a record is screened, and confirmed if it still does."""
        if trial.ratio is None or max(trial.ratio, trial.score) <= min(record, 1):
            return replace(trial, ratio=trial.ratio and min(trial.ratio, record))
        trial = self.confirmer.screened(trial.candidate)
        if trial.is_suspect(min(record, 1.1)):
            trial = self.confirmer.confirmed(trial.candidate, self.request.effort / 3)
        if self.climb:
            self.climb.correct(trial)
        return trial

    def _shrunk(self, trial: Trial) -> Trial:
        judge, end = self.judge, self.judge.work + self.request.effort / 4
        seconds = self.request.budget.seconds
        deadline = judge.seconds + seconds / 3

        def play(candidate: Candidate) -> Trial:
            if not trial.is_chance:
                return judge(candidate, range(trial.outcome.repeat, trial.outcome.repeat + 1))
            screened = self.confirmer.screened(candidate)
            if not screened.is_suspect((1 + (trial.ratio or 1)) / 2):
                return screened
            return self.confirmer.confirmed(candidate, end - judge.work)

        return shrunk(trial, play, lambda: judge.work < end and judge.seconds < deadline)

    def _shortest(self, trial: Trial) -> Trial:
        """A witness that will not shrink gives way to a small one, if a brief search finds any."""
        is_long = trial.candidate.horizon > 128 and not (self.horizon or trial.is_chance)
        if is_long and self.usable and not self.request.is_brief:
            end = self.judge.work + self.request.effort / 15
            for other in self._climb("small"):
                if other.is_fault and other.outcome.status == trial.outcome.status:
                    return min(trial, self._shrunk(other), key=lambda t: t.candidate.table.size)
                if self.judge.work > end:
                    break
        return trial

    def _with_long_games(self, found: WorstCase, game: Candidate) -> WorstCase:
        """After a violation in the first rounds: how the claim fares late in long games."""
        request, judge = self.request, self.judge
        is_early = (found.outcome.first_violation or _EARLY) < _EARLY
        if not is_early or self.horizon or request.is_brief or request.budget.work == math.inf:
            return found
        if not self.usable:  # the survey itself met the violation, and now goes on to its end
            for _ in (survey := Survey(request, judge)):
                pass
            self.ground = survey.ground
            self._prepare()
        best, end = None, judge.work + request.effort / 10
        kin = {f: c for f, c in self.usable.items() if f.search is game.family.search}
        self.usable = kin or self.usable
        for trial in chain(map(judge, _lengthened(game)), self._climb("late")):
            is_late = trial.candidate.horizon >= 2 * _EARLY and trial.ratio is not None
            if is_late and (not best or trial.late_ratio > best.late_ratio):
                best = judge.measured_afresh(trial) if trial.late_ratio > CLEARLY else trial
            if judge.work > end or (best and best.late_ratio > CLEARLY):
                break
        if not best or (best := judge.measured_afresh(best)).late_ratio == -math.inf:
            return found
        return replace(
            found, late_ratio=float(best.late_ratio), late_horizon=best.candidate.horizon
        )

    def _reported(self, trial: Trial, tried: int, long_ratio: float) -> WorstCase:
        found = reported(self.request, self.lane.claim, self.judge, trial, tried)
        is_long = long_ratio > -math.inf and not trial.is_fault
        return replace(found, grid=self.grid, long_ratio=float(long_ratio) if is_long else None)


def _lengthened(game: Candidate) -> list[Candidate]:
    """A short game made long: stretched, repeated, its last round held, or each round undone."""
    table, times = game.table, math.ceil(_LATE / game.horizon)
    stretched = game.at_length(times * game.horizon)
    if game.family.search.population:
        return [stretched]
    held = np.pad(table, ((0, (times - 1) * len(table)), (0, 0)), "edge")
    tiled = np.tile(table, (times, 1))
    seesaw = np.stack([tiled, 1 - tiled], axis=1).reshape(-1, table.shape[1])[: len(tiled)]
    return [stretched, *map(game.with_table, (tiled, held, seesaw))]


def _long_ratio(trial: Trial) -> float:
    if trial.ratio is None or (trial.is_chance and trial.repeats < 16):  # a few may be lucky
        return -math.inf
    return trial.long_ratio


def _rank(trial: Trial) -> tuple[Any, ...]:
    """A fault, else a misread claim, else a game that the theorem covers, else one that ended."""
    value = trial.score if trial.ratio is None else round(trial.ratio, 9)
    is_tested = trial.repeats >= 30 and trial.is_suspect(1)
    is_played = trial.outcome.status == "ok"
    return trial.is_fault, trial.ends_search, trial.ratio is not None, is_tested, value, is_played
