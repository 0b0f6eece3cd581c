"""One lane of a search, from its first game to the one that it reports."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from bench_core.garbage import collecting_seldom
from bench_core.referee.remembered import remembering
from bench_core.search.breakdowns import Breakdown, breakdown_in, broken_nearby
from bench_core.search.confirming import FALSE_ALARMS, Confirmer
from bench_core.search.exploring import Explorer
from bench_core.search.follow_up import smallest_witness, with_late_ratio
from bench_core.search.judge import Judge
from bench_core.search.rates import RateSearch
from bench_core.search.reporting import reported, rungs_of
from bench_core.search.request import Lane
from bench_core.search.result import WorstCase
from bench_core.search.surveying import ApplicableGames
from bench_core.search.trials import Trial

_WORTH_COMPILING = 2e6
_MOST_LANES = 7
"""Of one claim. They share its chance of a false alarm."""


class Found(NamedTuple):
    """What one lane found."""

    worst: WorstCase
    rank: tuple[Any, ...]
    """The larger, the better it answers the question."""
    applicable: ApplicableGames | None = None
    is_aside: bool = False
    """It had no part in searching a grid whole."""


def run_lane(lane: Lane, progress: Callable[[float], None] | None = None) -> Found:
    """Compiled if that pays, and again in Python if the two disagree on the game that is found."""
    # On matrices this small, threads only wait for each other.
    with threadpool_limits(1), remembering(), collecting_seldom():
        compiles = lane.applicable and not lane.request.is_brief
        if compiles and lane.budget.as_work >= _WORTH_COMPILING:
            search = _LaneSearch(lane, progress, tries_compiling=True)
            found = search.result()
            if search.judge.python_agrees:
                return found
        return _LaneSearch(lane, progress, tries_compiling=False).result()


class _LaneSearch:
    def __init__(
        self, lane: Lane, progress: Callable[[float], None] | None, tries_compiling: bool
    ) -> None:
        self.lane, self.request = lane, (request := lane.request)
        self.judge = Judge(request.learner, request.seed, lane.budget, lane.claim, request.rival)
        self.judge.on_progress = progress or self.judge.on_progress
        self.judge.tries_compiling &= tries_compiling
        self.confirmer = Confirmer(self.judge, FALSE_ALARMS / _MOST_LANES / len(request.claims))
        self.explorer = Explorer(lane, self.judge)
        self.breakdowns: list[Breakdown] = []

    def result(self) -> Found:
        is_on_ladders = self.lane.part in ("horizons", "sizes", "scales", "parameters")
        rates = RateSearch(self.explorer) if is_on_ladders else None
        best, long_ratio = self._best_trial(
            iter(rates) if rates else self.explorer.trials(self.confirmer)
        )
        tried = self.judge.games
        if best.is_fault:
            self.confirmer.repeat_in_python(best)
            found = self._reported(best, tried, -math.inf)
            return Found(with_late_ratio(self.explorer, found, best.candidate), _rank(best))
        evidence = rates.evidence if rates and not best.ends_search else []
        best = evidence[-1] if evidence else self.judge.measured_afresh(best)
        self.confirmer.repeat_in_python(best)
        found = self._reported(best, tried, -math.inf if rates else long_ratio)
        if rates and not best.ends_search:
            found = replace(found, ladders=tuple(rates.ladders), rungs=rungs_of(evidence))
        applicable = None if best.ends_search else self.explorer.applicable
        is_aside = self.lane.part in ("extremes", "start")
        return Found(found, _rank(best, is_evidence=bool(evidence)), applicable, is_aside)

    def _best_trial(self, trials: Iterator[Trial]) -> tuple[Trial, float]:
        """Play until a fault, which is shrunk, or the end. Also gives the largest `long_ratio`."""
        explorer, request, best, long_ratio = self.explorer, self.request, None, -math.inf
        best_rank: tuple[Any, ...] = ()
        for trial in trials:
            if trial.is_chance and not (trial.is_fault or trial.is_rate):
                trial = self._verified(trial, (best.ratio or 0) if best else -math.inf)
            trial = self._examined(trial) if trial.is_fault else trial
            if (rank := _rank(trial)) > best_rank:
                best, best_rank = trial, rank
            long_ratio = max(long_ratio, _long_ratio(trial))
            if trial.ends_search:
                explorer.grid = None
                break
        if best is None:  # it had nothing to vary, or no work to do it with
            assert explorer.first_game
            return replace(explorer.first_game, score=-math.inf, ratio=None), long_ratio
        has_last_effort = self.lane.applicable and request.budget.work < math.inf
        if has_last_effort and best.is_chance and best.is_suspect(1):
            best = self.confirmer.last_effort(best, request.effort, bool(explorer.horizon))
            best = self._examined(best) if best.is_fault else best
        return best, long_ratio

    def _examined(self, fault: Trial) -> Trial:
        """The fault made small; or if only floating point causes it, a game that is skipped."""
        breakdown = breakdown_in(fault, self.judge) if fault.outcome.status != "ok" else None
        if not breakdown:
            fault = smallest_witness(self.explorer, self.confirmer, fault)
            breakdown = breakdown_in(fault, self.judge)
        if not breakdown:
            return fault
        if breakdown.broke_claim and (other := broken_nearby(fault, self.judge, self.request)):
            smaller = smallest_witness(self.explorer, self.confirmer, other)
            return other if breakdown_in(smaller, self.judge) else smaller
        self.breakdowns.append(breakdown)
        self.judge.avoided.append(breakdown.values)
        return self.judge(fault.candidate)

    def _verified(self, trial: Trial, record: float) -> Trial:
        """A game of chance that seems a record is screened, and confirmed if it still does."""
        if trial.ratio is None or max(trial.ratio, trial.score) <= min(record, 1):
            return replace(trial, ratio=trial.ratio and min(trial.ratio, record))
        trial = self.confirmer.screened(trial.candidate)
        if trial.is_suspect(min(record, 1.1)):
            trial = self.confirmer.confirmed(trial.candidate, self.request.effort / 3)
        if self.explorer.climb:
            self.explorer.climb.correct(trial)
        return trial

    def _reported(self, trial: Trial, tried: int, long_ratio: float) -> WorstCase:
        found = reported(self.request, self.lane.claim, self.judge, trial, tried)
        is_long = long_ratio > -math.inf and not trial.is_fault
        applicable = self.explorer.applicable
        return replace(
            found,
            grid=self.explorer.grid,
            long_ratio=float(long_ratio) if is_long else None,
            breakdowns=tuple(self.breakdowns),
            lock_in=self.explorer.lock_in,
            better_setting=applicable and applicable.better_setting,
        )


def _long_ratio(trial: Trial) -> float:
    if trial.ratio is None or (trial.is_chance and trial.repeats < 16):  # a few may be lucky
        return -math.inf
    return trial.long_ratio


def _rank(trial: Trial, is_evidence: bool = False) -> tuple[Any, ...]:
    """A fault, else a misread claim, else a game that the theorem covers, else one that ended.

    `is_evidence` says that it tops a doubtful ladder.
    """
    value = trial.score if trial.ratio is None else round(trial.ratio, 9)
    is_tested = is_evidence or (trial.repeats >= 30 and trial.is_suspect(1))
    is_played = trial.outcome.status == "ok"
    value = 0.0 if is_evidence else value  # the first lane that has such a ladder gives the answer
    return trial.is_fault, trial.ends_search, trial.ratio is not None, is_tested, value, is_played
