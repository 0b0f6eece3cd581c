"""Playing a candidate exactly as a suite would, and counting what that costs."""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bench_core import clock
from bench_core.contracts.setting import View
from bench_core.contracts.usual_columns import COMPARED
from bench_core.errors import BenchWarning, WideBracket
from bench_core.referee.outcome import Outcome
from bench_core.referee.ratios import ratios_of_repeats
from bench_core.referee.repeats import judged_curve, needs_repeats
from bench_core.registry.specs import Spec, specify
from bench_core.runner.one_run import execute
from bench_core.search import last_game
from bench_core.search.costs import GAME, Costs
from bench_core.search.families import Candidate, Family
from bench_core.suite.runs import Run

CHECKPOINTS = 4
"""Where a comparator is searched for, each checkpoint costs. The sizes vary instead."""
LONG_GAME = 100
COMMON_SEEDS = range(3)
"""Every game of chance is played with these repeats, so that luck cancels between two of them."""
_CROSS_CHECKED = 10
"""The first candidates are also played interpreted. If one differs, so are all the rest."""


@dataclass(frozen=True)
class Budget:
    """A search ends at the first of these limits."""

    work: float = math.inf
    games: float = math.inf
    seconds: float = math.inf


@dataclass(frozen=True, eq=False)
class Trial:
    candidate: Candidate
    outcome: Outcome
    score: float
    """What is climbed: the ratio to the bound late in the game, or the regret if there is none.

    Many bounds are met in round 1, and the largest ratio would then be the same for every game.
    """
    ratio: float | None = None
    """The largest ratio to the bound; of the means, over repeats."""
    peak: int | None = None
    """Its round."""
    repeats: int = 1
    long_ratio: float = -math.inf
    """The largest ratio from round `LONG_GAME` on."""

    @property
    def is_fault(self) -> bool:
        return bool(
            self.outcome.status in ("failed", "timeout") or self.outcome.verdict == "violated"
        )

    @property
    def is_chance(self) -> bool:
        return needs_repeats(self.outcome.row)


class Judge:
    def __init__(self, learner: Spec, seed: int, budget: Budget) -> None:
        self.learner, self.seed, self.budget = learner, seed, budget
        self.games, self.work = 0, 0.0
        self.costs: dict[Family, Costs] = {}
        self.is_compiled = False
        self.on_progress: Callable[[float], None] = lambda share: None
        self._may_compile, self._has_warned = True, False
        self._started = clock.now()

    @property
    def spent(self) -> float:
        """The share of the budget that is gone."""
        seconds, budget = clock.now() - self._started, self.budget
        return max(self.work / budget.work, self.games / budget.games, seconds / budget.seconds)

    def price(self, family: Family, width: int, horizon: int) -> float:
        overhead = family.search.overhead
        each = self.costs[family].of_round(width)[self.is_compiled] if family in self.costs else 20
        return GAME * (overhead + self.is_compiled) + horizon * (each + (overhead - 1) / 2)

    def __call__(self, candidate: Candidate, repeats: range = COMMON_SEEDS) -> Trial:
        """One game; or, if the bound is a matter of chance, these repeats of it."""
        sequence = specify("sequences", candidate.entry())
        outcomes = [self.play(candidate, sequence, repeats[0])]
        if needs_repeats(outcomes[0].row):
            outcomes += [self.play(candidate, sequence, repeat) for repeat in repeats[1:]]
        return scored(candidate, outcomes)

    def play(self, candidate: Candidate, sequence: Spec, repeat: int, **changes: Any) -> Outcome:
        run = Run(self.learner, sequence, candidate.horizon, self.seed, repeat, is_drawn=False)
        run = replace(replace(run, checkpoints=CHECKPOINTS), **changes)
        candidate.note_as_last(run.seed, repeat)
        outcome = execute(run, self._may_compile, with_trial=self.games < _CROSS_CHECKED)
        if outcome.status == "ok":
            self._may_compile = self.is_compiled = bool(outcome.compiled)
        for message in outcome.warnings:
            if not self._has_warned and message != outcome.kinds_raised.get(WideBracket):
                self._has_warned = True
                warnings.warn(message, BenchWarning, stacklevel=1)
        self.games += 1
        rounds = outcome.rounds or 0
        self.work += self.price(candidate.family, candidate.width, rounds)
        self.on_progress(self.spent)
        if last_game.current:
            last_game.current.progress = self.spent, self.games
        return outcome


def scored(candidate: Candidate, outcomes: list[Outcome]) -> Trial:
    """The trial of one game, or of some repeats of a game of chance."""
    first = next((each for each in outcomes if each.status == "failed"), outcomes[0])
    if first.verdict == "no-bound":
        cost = ranked_cost(candidate.family.setting.view, first.row)
        return Trial(candidate, first, -math.inf if cost is None else cost[1])
    if first.status != "ok" or any(each.bound_ratio is None for each in outcomes):
        return Trial(candidate, first, -math.inf)
    rounds, ratios = ratios_of(outcomes)
    if not needs_repeats(first.row):  # its peak may lie between the checkpoints
        rounds, ratios = np.r_[first.bound_ratio_round, rounds], np.r_[first.bound_ratio, ratios]
    peak = ratios.argmax() if needs_repeats(first.row) else 0
    late, long = (
        ratios[rounds >= least].max(initial=-np.inf) for least in (rounds[-1] / 2, LONG_GAME)
    )
    score = ratios[peak] if late == -math.inf and not needs_repeats(first.row) else late
    return Trial(candidate, first, score, ratios[peak], int(rounds[peak]), len(outcomes), long)


def ratios_of(outcomes: list[Outcome]) -> tuple[np.ndarray, np.ndarray]:
    """The checkpoints, and the ratio at each; minus infinity where there is none."""
    curves = [judged_curve(each.tables) for each in outcomes]
    ratios = ratios_of_repeats(curves, outcomes[0].failure_probability)
    return curves[0]["round"], np.where(np.isnan(ratios), -np.inf, ratios)


def ranked_cost(view: View, row: Mapping[str, Any]) -> tuple[str, float] | None:
    """What a search climbs if there is no bound: a regret, or else what the setting ranks by.

    Returns its name, and its value with the sign that makes more worse.
    """
    regrets = [name for name in (*view.table, *view.quantities) if view.quantity(name).comparator]
    for name in (*regrets, *view.rank_by, *COMPARED):
        if (value := row.get(name)) is not None:
            return name, -value if view.quantity(name).higher_is_better else value
    return None
