"""One search, from finding where the theorem applies to the game that is reported."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from bench_core import limits
from bench_core.contracts.learners import Learner
from bench_core.contracts.parameters import Count, Positive
from bench_core.errors import InputError
from bench_core.registry.parameters import Parameter
from bench_core.registry.specs import Spec, specify
from bench_core.search import witness
from bench_core.search.climbing import Climb
from bench_core.search.confirming import Confirmer
from bench_core.search.costs import Costs
from bench_core.search.families import (
    Candidate,
    Conditions,
    Family,
    families_of,
    settings_for,
)
from bench_core.search.judge import CHECKPOINTS, Budget, Judge, Trial, ranked_cost, scored
from bench_core.search.result import WorstCase
from bench_core.search.shrinking import shrunk
from bench_core.suite.plan import checked
from bench_core.text import counted, label

USUAL_WORK = 32e6
_SURVEYED = 40
"""How many conditions of each family are tried on a tiny game, to see where the theorem applies."""
_EXHAUSTIVE_PER_SECOND = 600
"""A grid is searched whole if it has at most this many sequences for each second of budget."""
_MOST_LOSSES = 1_000_000


@dataclass(frozen=True)
class Request:
    """What to search for, and for how long."""

    learner: Spec
    budget: Budget
    width: int | None = None
    horizon: int | None = None
    setting: str | None = None
    seed: int = 0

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
        return cls(spec, limit, experts, horizon, setting, checked("seed", seed))

    def search(self, progress: Callable[[float], None] | None = None) -> WorstCase:
        """Carry it out in this process."""
        judge = Judge(self.learner, self.seed, self.budget)
        judge.on_progress = progress or judge.on_progress
        return CounterexampleSearch(judge, self.width, self.horizon, self.setting).result()


class CounterexampleSearch:
    """One search, from finding where the theorem applies to the game that is reported."""

    def __init__(
        self,
        judge: Judge,
        width: int | None = None,
        horizon: int | None = None,
        setting: str | None = None,
    ) -> None:
        self.judge, self.width, self.horizon, self.setting = judge, width, horizon, setting
        self.confirmer = Confirmer(judge)
        self.work = min(judge.budget.work, USUAL_WORK)
        """What the extra effort of confirming and of shrinking is measured by."""
        self.climb: Climb | None = None
        self.grid: tuple[float, ...] | None = None

    def result(self) -> WorstCase:
        with threadpool_limits(1):  # on matrices this small, threads only wait for each other
            return self._search()

    def _search(self) -> WorstCase:
        best, long_ratio = None, -math.inf
        for trial in self._trials():
            if trial.is_chance and not trial.is_fault:
                trial = self._verified(trial, (best.ratio or 0) if best else -math.inf)
            if best is None or _rank(trial) > _rank(best):
                best = trial
            long_ratio = max(long_ratio, _long_ratio(trial))
            if best.is_fault or self.judge.spent >= (2 if self.grid else 1):
                self.grid = None
                break
        assert best is not None
        if best.outcome.status == "skipped":
            raise InputError(
                f"'{self.judge.learner.name}' cannot play these games: {best.outcome.reason}"
            )
        tried = self.judge.games
        return self._reported(self._shrunk(best) if best.is_fault else best, tried, long_ratio)

    def _trials(self) -> Iterator[Trial]:
        judge, usable = self.judge, dict[Family, list[Conditions]]()
        has_bound = judge.learner.cls.bound is not Learner.bound
        unbounded: dict[Family, list[Conditions]] = {}
        for setting in settings_for(judge.learner, self.setting):
            for family in families_of(judge.learner, setting):
                for trial in self._survey(family):
                    if trial.outcome.checked_rounds:
                        usable.setdefault(family, []).append(trial.candidate.conditions)
                    elif trial.outcome.status == "ok" and not unbounded:
                        unbounded[family] = [trial.candidate.conditions]
                    yield replace(trial, score=-math.inf, ratio=None)  # its size was not asked for
            if usable or (unbounded and not has_bound):
                break
        if not judge.games:
            raise InputError(f"'{judge.learner.name}' plays no game of the {self.setting} setting.")
        if not usable:  # regret grows with size and scale, so without a bound those are fixed
            usable, self.width, self.horizon = unbounded, self.width or 4, self.horizon or 200
        for family, conditions in usable.items():
            judge.costs[family] = Costs(judge.learner, family, conditions[0])
            if self.width and self.horizon and (grid := self._grid(family)):
                self.grid, shape = grid, (self.horizon, family.columns(self.width))
                for cells in product(grid, repeat=shape[0] * shape[1]):
                    yield judge(
                        Candidate(family, family.plainest, np.reshape(cells, shape), shape[0])
                    )
                return
        if usable:
            self.climb = Climb(
                judge, usable, self.width, self.horizon, max_work_per_game=self.work / 100
            )
            yield from self.climb

    def _survey(self, family: Family) -> Iterator[Trial]:
        rng, (narrowest, widest) = np.random.default_rng(self.judge.seed), family.search.widths
        combinations = math.prod(map(len, family.choices.values()))
        most = min(_SURVEYED, 4 * combinations, max(self.judge.budget.games // 20, 4))
        for attempt in range(int(most)):
            conditions = family.drawn(rng) if attempt else family.plainest
            width = self.width or min(narrowest + attempt % 2, widest)
            rounds = min(self.horizon or 24, 24 if attempt % 4 < 2 else 3)
            sample = family.sample(
                conditions, width, self.horizon if self.horizon and not attempt else rounds, attempt
            )
            yield self.judge(sample, range(1))

    def _grid(self, family: Family) -> tuple[float, ...] | None:
        assert self.width and self.horizon
        budget, cells = self.judge.budget, min(self.horizon * family.columns(self.width), 64)
        most = min(budget.games, _EXHAUSTIVE_PER_SECOND * budget.seconds, budget.work / 5_000)
        return next((grid for grid in family.search.grids if len(grid) ** cells <= most), None)

    def _verified(self, trial: Trial, record: float) -> Trial:
        """A game of chance that seems a record is screened, and confirmed if it still does."""
        if trial.ratio is None or max(trial.ratio, trial.score) <= min(record, 1):
            return replace(trial, ratio=trial.ratio and min(trial.ratio, record))
        trial = self.confirmer.screened(trial.candidate)
        if (trial.ratio or 0) > max(1 + 1e-9, min(record, 1.1)) and not trial.is_fault:
            trial = self.confirmer.confirmed(trial.candidate, self.work / 4)
        if self.climb:
            self.climb.correct(trial)
        return trial

    def _shrunk(self, trial: Trial) -> Trial:
        judge, end = self.judge, self.judge.work + self.work / 4
        deadline = judge.spent + 1 / 3 if judge.budget.seconds < math.inf else math.inf

        def play(candidate: Candidate) -> Trial:
            if not trial.is_chance:
                return judge(candidate, range(trial.outcome.repeat, trial.outcome.repeat + 1))
            screened = self.confirmer.screened(candidate)
            is_promising = (screened.ratio or 0) > (1 + (trial.ratio or 1)) / 2
            return (
                self.confirmer.confirmed(candidate, end - judge.work) if is_promising else screened
            )

        return shrunk(trial, play, lambda: judge.work < end and judge.spent < deadline)

    def _reported(self, trial: Trial, tried: int, long_ratio: float) -> WorstCase:
        judge, candidate = self.judge, trial.candidate
        keys = {"horizon": candidate.horizon, "seed": trial.outcome.seed}
        if trial.is_chance:
            keys |= {"repeats": trial.repeats, "checkpoints": CHECKPOINTS}
        else:
            keys |= {"repeats": trial.outcome.repeat + 1} if trial.outcome.repeat else {}
            trial, more = self._replayed(trial)
            keys |= more
        found = described(judge.learner, trial, tried, keys)
        is_long = long_ratio > -math.inf and not trial.is_fault
        return replace(found, grid=self.grid, long_ratio=float(long_ratio) if is_long else None)

    def _replayed(self, trial: Trial) -> tuple[Trial, dict[str, int]]:
        """The game as its saved file plays, with the usual checkpoints if they show as much."""
        candidate, first = trial.candidate, trial.outcome
        sequence = witness.as_replayed(candidate)
        for count in (None, CHECKPOINTS):
            outcome = self.judge.play(
                candidate, sequence, first.repeat, checkpoints=count, seed=first.seed
            )
            again = scored(candidate, [outcome])
            is_as_near = trial.is_fault or (again.ratio or 0) >= (trial.ratio or 0) - 1e-9
            if (outcome.status, again.is_fault) == (first.status, trial.is_fault) and is_as_near:
                return again, {"checkpoints": count} if count else {}
        return trial, {"checkpoints": CHECKPOINTS}


def described(learner: Spec, trial: Trial, tried: int, suite_keys: dict[str, Any]) -> WorstCase:
    """A trial as the result of a search."""
    candidate = trial.candidate
    ranked = ranked_cost(candidate.family.setting.view, trial.outcome.row)
    return WorstCase(
        learner=label(learner.name, learner.params_json),
        setting=candidate.family.setting.name,
        outcome=trial.outcome,
        sequence=witness.table(candidate),
        tried=tried,
        grid=None,
        is_fault=trial.is_fault,
        replay=witness.replay_entry(candidate),
        suite_keys=suite_keys,
        ratio=None if trial.ratio is None else float(trial.ratio),
        ratio_round=trial.peak,
        where=_in_words(candidate),
        ranked_by=ranked[0] if ranked else None,
    )


def _long_ratio(trial: Trial) -> float:
    if trial.ratio is None or (trial.is_chance and trial.repeats < 10):  # a few may be lucky
        return -math.inf
    return trial.long_ratio


def _rank(trial: Trial) -> tuple[bool, bool, float, bool]:
    """A fault, else a game that the theorem covers, else one that was played."""
    value = trial.score if trial.ratio is None else round(trial.ratio, 9)
    return trial.is_fault, trial.ratio is not None, value, trial.outcome.status == "ok"


def _in_words(candidate: Candidate) -> str:
    """Its size, and those keys of its entry that differ from the plainest game's."""
    family = candidate.family
    unit = family.setting.view.dimension_counts
    words = f"{counted(candidate.width, unit)} and {counted(candidate.horizon, 'round')}"
    entry, plainest = (
        {**each, **each.get("conditions", {})}
        for each in map(
            witness.replay_entry, (candidate, replace(candidate, conditions=family.plainest))
        )
    )
    named = [
        f"{key} = {value:g}" if type(value) is float else f"{key} = {value}".removeprefix("use = ")
        for key, value in entry.items()
        if (key in entry.get("conditions", ()) or not isinstance(value, list | dict))
        and (key in family.search.always_named or value != plainest.get(key))
    ]
    return f"{words} ({', '.join(named)})" if named else words
