"""Finding, on a few tiny games of each family, where a claim applies."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bench_core.contracts.claims import declarations
from bench_core.contracts.setting import Setting
from bench_core.errors import InputError
from bench_core.search import extremes, starting
from bench_core.search.families import (
    PARAMETER,
    SAMPLE_ROUNDS,
    Candidate,
    Conditions,
    Family,
    families_of,
    settings_for,
)
from bench_core.search.judge import Judge
from bench_core.search.request import Request
from bench_core.search.trials import Trial

_SURVEYED = 40
"""How many conditions of each family are tried."""
_LARGER = ((2, 256), (16, 256), (16, 2048), (128, 2048))
"""Widths and horizons to try next, for a learner or a claim that takes no tiny game."""
_WIDTHS = (2, 3, 4, 5, 8, 10, 32, 64, 100)
"""Those at which a hypothesis is likely to begin."""
Usable = dict[Family, list[Conditions]]


class _Part(NamedTuple):
    setting: str
    place: int
    choices: Mapping[str, Sequence[Any]]
    scales: tuple[float, float]
    smallest: tuple[int, int]
    conditions: list[Conditions]


@dataclass(frozen=True)
class ApplicableGames:
    """The families and conditions that are worth a search, in a form that a worker can be sent."""

    parts: Sequence[_Part]
    applies: bool
    """If the claim applied nowhere, these are just some games that the learner can play."""
    is_rate: bool
    is_costly: bool
    is_chance: bool
    has_sizes: bool
    counts_rounds: bool
    """False if the claim runs over something that no game sets, such as a solver's iterations."""
    has_delays: bool
    has_scales: bool
    """Some family can vary the scale or the delay."""
    has_extremes: bool
    """So, or the learner has parameters to vary."""
    better_setting: str | None
    """If the claim applies to no game of the first setting that was tried: one where it does."""

    def usable(self, request: Request) -> Usable:
        return {family_at(request, *part[:5]): part.conditions for part in self.parts}


def family_at(
    request: Request,
    setting: str,
    place: int,
    choices: Mapping[str, Sequence[Any]],
    scales: tuple[float, float] = (1.0, 1.0),
    smallest: tuple[int, int] = (1, SAMPLE_ROUNDS),
) -> Family:
    if place < 0 and (own := starting.own_family(request)):
        return Family(own.setting, own.search, choices)
    found = next(s for s in settings_for(request.learner, request.setting) if s.name == setting)
    return Family(found, found.searches[place], choices, scales, smallest)


class Survey:
    """Iterate it for its trials, and then read its `applicable`."""

    def __init__(self, request: Request, judge: Judge) -> None:
        self._request, self._judge = request, judge
        self._claim = judge.claim if isinstance(judge.claim, str) else None
        self._applying: Usable = {}
        self._played: Usable = {}
        self._narrowest: dict[Family, Candidate] = {}
        self._is_chance = self._is_rate = self._counts_rounds = False
        self._better_setting: str | None = None

    def __iter__(self) -> Iterator[Trial]:
        request = self._request
        for setting in settings_for(request.learner, request.setting):
            yield from self._in_setting(setting)
            if self._applying or (self._played and not self._claim):
                break
        if not self._judge.games:
            raise InputError(
                f"'{request.learner.name}' plays no game of the {request.setting} setting."
            )
        if self._claim and not self._applying:
            yield from self._at_other_parameters()
        for family, conditions in self._applying.items():
            yield from self._find_smallest(family)
            yield from self._plainest_first(family, conditions)
        if self._claim and request.setting and not self._applying:
            elsewhere = Survey(replace(request, setting=None), self._judge)
            deque(elsewhere, maxlen=0)
            self._better_setting = next((e.setting.name for e in elsewhere._applying), None)
        elif not request.setting:
            others = (each.setting.name for each in self._applying)
            self._better_setting = next(
                (e for e in others if e != request.learner.cls.setting), None
            )

    def _in_setting(self, setting: Setting) -> Iterator[Trial]:
        request = self._request
        defaults = {PARAMETER + name: [each] for name, each in request.variation.defaults.items()}
        for family in families_of(request.learner, setting, self._claim):
            if family.search.last_resort and (self._applying or not self._claim):
                continue
            family.choices = {**family.choices, **defaults}
            for trial in self._trials(family):
                yield self._noted(trial)
                if self._played and not self._judge.claim:
                    return

    def _noted(self, trial: Trial) -> Trial:
        game = trial.candidate
        self._is_chance |= trial.is_chance or trial.repeats > 1
        if trial.outcome.checked_rounds:
            self._is_rate |= trial.is_rate
            self._counts_rounds |= trial.outcome.curve["round"][-1] == game.horizon
            self._applying.setdefault(game.family, []).append(game.conditions)
            known = self._narrowest.get(game.family, game)
            self._narrowest[game.family] = min(known, game, key=lambda each: each.width)
        elif trial.outcome.status == "ok" and not self._played:
            self._played[game.family] = [game.conditions]
        return self._as_it_counts(trial)

    def _sampled(self, family: Family, conditions: Conditions) -> Trial:
        width = family.width_for(self._request.width, 2)
        rounds = self._request.horizon or family.smallest[1]
        return self._judge(family.sample(conditions, width, rounds), range(1))

    def _find_smallest(self, family: Family) -> Iterator[Trial]:
        """Far values are tried on small games, which a hypothesis such as N ≥ 3 leaves out."""
        game = self._narrowest[family]
        width, rounds = game.width, max(game.horizon, SAMPLE_ROUNDS)
        narrower = range(family.width_for(self._request.width, 2), width)
        for each in (each for each in narrower if each in _WIDTHS):
            trial = self._judge(family.sample(game.conditions, each, rounds), range(1))
            yield self._as_it_counts(trial)
            if trial.outcome.checked_rounds:
                width = each
                break
        family.smallest = width if width > 2 else 1, rounds

    def _at_other_parameters(self) -> Iterator[Trial]:
        """A claim may be made only for values that are not the defaults."""
        others = extremes.other_parameters(self._request.variation)
        for family, (base, *_) in self._played.items():
            for conditions in extremes.departures(base, others, np.random.default_rng(0)):
                if (trial := self._sampled(family, conditions)).outcome.checked_rounds:
                    yield self._noted(trial)

    def _plainest_first(self, family: Family, applying: list[Conditions]) -> Iterator[Trial]:
        """Put first the conditions that are as plain as the claim allows.

        Under some, such as labels with no margin, it applied only because the game was tiny.
        """
        for place, conditions in enumerate(applying):
            yield self._as_it_counts(trial := self._sampled(family, conditions))
            if trial.outcome.checked_rounds:
                applying.insert(0, applying.pop(place))
                break
        for name, plainest in family.plainest.items():
            if applying[0][name] != plainest:
                trial = self._sampled(family, {**applying[0], name: plainest})
                if trial.outcome.checked_rounds:
                    yield self._noted(trial)
                    applying.insert(0, applying.pop())

    def _as_it_counts(self, trial: Trial) -> Trial:
        """It keeps its score only if no size was asked for, and one repeat can judge it."""
        is_plain = not (trial.is_chance or trial.is_rate)
        is_sized = self._request.width or self._request.horizon
        counts = is_plain and trial.ratio is not None and not is_sized
        return trial if counts else replace(trial, score=-math.inf, ratio=None)

    @property
    def applicable(self) -> ApplicableGames:
        learner, claim = self._request.learner, self._claim
        declared = declarations((learner.theorem or learner).cls, claim) if claim else {}
        parts = [
            _Part(f.setting.name, f.place, f.choices, f.scales, f.smallest, conditions)
            for f, conditions in (self._applying or self._played).items()
        ]
        is_costly = bool(declared.get("largest_game"))
        has_sizes = any(len(set(family.search.widths)) > 1 for family in self._applying)
        facts = self._is_rate, is_costly, self._is_chance, has_sizes, self._counts_rounds
        has_delays = any("delay" in f.choices for f in self._applying)
        has_scales = has_delays or any(f.scales != (1, 1) for f in self._applying)
        has_extremes = has_scales or bool(self._applying and self._request.variation.values)
        further = has_delays, has_scales, has_extremes, self._better_setting
        return ApplicableGames(parts, bool(self._applying), *facts, *further)

    def _trials(self, family: Family) -> Iterator[Trial]:
        request, narrowest = self._request, family.search.widths[0]
        rng, horizon = np.random.default_rng(request.seed), request.horizon
        combinations = math.prod(map(len, family.choices.values()))
        games = request.budget.games / len(request.claims)
        for attempt in range(int(min(_SURVEYED, 4 * combinations, max(games / 20, 4)))):
            conditions = family.drawn(rng) if attempt else family.plainest
            width = family.width_for(request.width, narrowest + attempt % 2)
            rounds = min(horizon or SAMPLE_ROUNDS, SAMPLE_ROUNDS if attempt % 4 < 2 else 3)
            rounds = horizon if horizon and not attempt else rounds
            yield self._judge(family.sample(conditions, width, rounds, attempt), range(1))
        for width, rounds in _LARGER:
            if self._applying or (self._played and not self._claim):
                return
            width = family.width_for(request.width, min(width, family.search.widths[1]))
            yield self._judge(family.sample(family.plainest, width, horizon or rounds), range(1))
