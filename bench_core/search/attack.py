"""The search for a learner's worst score, with the same sizes, games and budget for everyone.

It judges no claim. With a rival, it looks for the game on which the learner is furthest behind it.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from bench_core.referee.outcome import Outcome
from bench_core.referee.remembered import remembering
from bench_core.registry import pairing
from bench_core.registry.specifying import specify
from bench_core.registry.specs import Spec
from bench_core.search.climbing import Climb
from bench_core.search.costs import Costs, Round
from bench_core.search.families import Candidate, Family
from bench_core.search.judge import COMMON_SEEDS, FRESH_SEEDS, Judge
from bench_core.search.niches import Niche
from bench_core.search.reporting import describe, reported
from bench_core.search.request import Request
from bench_core.search.result import WorstCase
from bench_core.search.trials import Trial, ranked_cost
from bench_core.search.writing import Writer
from bench_core.suite.plan import Attack

_OTHER_SEED = 1 << 29
"""The field then plays the games that were found on seeds that did not choose them."""
_FINALISTS = 4
_GAME = 1e6
"""The work that any game counts as, however large it is, and however slow the learner."""
_REACTING = 1.5
"""What a round of a learner's copy counts as, in rounds of a game."""


def worst_game(request: Request, attack: Attack) -> WorstCase | None:
    """None if the learner, or its rival, cannot play the setting's plainest games."""
    with threadpool_limits(1), remembering():
        judge = _EqualJudge(request)
        worst = _worst_trial(judge, _family(attack, request.learner), attack)
        if not worst:
            return None
        if request.rival:
            return reported(request, None, judge, worst, judge.games)
        return describe(request, None, worst, judge.games, {"horizon": worst.candidate.horizon})


def _family(attack: Attack, learner: Spec) -> Family:
    """Its conditions are those of the setting's base class, and suit no learner in particular."""
    own = pairing.setting_of(learner.cls)
    setting = own if own and own.name == attack.setting else pairing.setting_named(attack.setting)
    search, choices = setting.searches[0], {}
    bases = setting.games[0][0]
    with suppress(AttributeError):  # they ask what only an instance has
        base = bases[0] if isinstance(bases, tuple) else bases
        choices = dict(search.conditions(base)) if search.conditions else {}
    choices |= {key: [value] for key, value in attack.conditions.items()}
    return Family(setting, search, {key: values[:1] for key, values in choices.items()})


def _worst_trial(judge: "_EqualJudge", family: Family, attack: Attack) -> Trial | None:
    judge.costs[family] = _EqualCosts(attack)
    niches = []
    for asked, horizon in attack.sizes:
        width = family.width_for(asked, asked)
        first = judge(family.sample(family.plainest, width, horizon))
        if first.is_fault:
            return first
        if first.score > -math.inf:
            niches.append(Niche(family, (width, width), (horizon, horizon), [family.plainest]))
    if not niches:
        return None
    tried: list[Trial] = []
    for trial in _until(judge, _trials(judge, niches), attack.games * _GAME):
        if trial.is_fault:
            return trial
        tried = sorted([*tried, trial], key=_score, reverse=True)[:_FINALISTS]
    # The best of many games of chance was partly lucky, so fresh seeds have the last word.
    finalists = [judge(e.candidate, FRESH_SEEDS) if e.repeats > 1 else e for e in tried]
    return max(finalists, key=lambda each: (each.is_fault, _score(each)))


def _trials(judge: "_EqualJudge", niches: list[Niche]) -> Iterator[Trial]:
    """First a trap that so short a climb would seldom find."""
    climb, first = Climb(judge, niches, judge.rng, math.inf), niches[0]
    search, size = first.family.search, (first.widths[0], first.horizons[0])
    if not search.population:
        trap = Writer(judge.rng, search.extra_columns, ()).lock_in(size[1])
        first.note(step := climb.played(first, trap, first.conditions[0], *size))
        yield step.trial
    yield from climb


def _until(judge: Judge, trials: Iterator[Trial], work: float) -> Iterator[Trial]:
    for trial in trials:
        yield trial
        if judge.work >= work:
            return


def _score(trial: Trial) -> float:
    """In units of the size that theory expects, so that games of all sizes compare."""
    view, row = trial.candidate.family.setting.view, trial.outcome.row
    scaled = view.scaled(lambda column: row.get(column) is not None)
    return trial.score / ((row[str(view.quantity(scaled).scale)] or 1.0) if scaled else 1.0)


class _EqualCosts(Costs):
    def __init__(self, attack: Attack) -> None:
        self._round = _REACTING * _GAME / max(horizon for _, horizon in attack.sizes)

    def of_round(self, width: int) -> Round:
        return Round(self._round, 0.0)


class _EqualJudge(Judge):
    """Scores a game by the mean of what the standing scores, and charges every game alike."""

    def __init__(self, request: Request) -> None:
        seed = request.seed ^ _OTHER_SEED
        super().__init__(request.learner, seed, request.budget, None, request.rival)
        self.rng = np.random.default_rng(seed)

    def price(self, family: Family, width: int, horizon: int) -> float:
        return 1.0 + horizon

    def at_once(self, candidate: Candidate) -> int:
        return 1

    def each_of(self, candidates: Sequence[Candidate], repeats: range | None = None) -> list[Trial]:
        return [self._trial(each, repeats or COMMON_SEEDS) for each in candidates]

    def _trial(self, candidate: Candidate, repeats: range) -> Trial:
        work = self.work
        if self.rival:
            trial = self._beside_rival(candidate, repeats)
        else:
            outcomes, sequence = [], specify("sequences", candidate.entry())
            for repeat in repeats:
                outcomes.append(last := self.play(candidate, sequence, repeat))
                if last.status != "ok" or last.is_deterministic:
                    break
            trial = Trial(candidate, last, -math.inf)
            if last.status == "ok":
                costs = [_cost(candidate.family, each) for each in outcomes]
                trial = replace(trial, score=float(np.mean(costs)), repeats=len(costs))
        self.work = work + _GAME
        return trial


def _cost(family: Family, outcome: Outcome) -> float:
    view, row = family.setting.view, outcome.row
    if not (scaled := view.scaled(lambda column: row.get(column) is not None)):
        return (ranked_cost(view, row) or ("", -math.inf))[1]
    return float(-row[scaled] if view.quantity(scaled).higher_is_better else row[scaled])
