"""Finding, on a few tiny games of each family, where a claim applies."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bench_core.contracts.claims import declarations
from bench_core.errors import InputError
from bench_core.referee.verdicts import Verdict
from bench_core.search.families import Conditions, Family, families_of, settings_for
from bench_core.search.judge import Judge, Trial
from bench_core.search.request import Request

_SURVEYED = 40
"""How many conditions of each family are tried."""
_LARGER = ((2, 256), (16, 256), (16, 2048), (128, 2048))
"""Widths and horizons to try next, for a learner or a claim that takes no tiny game."""
Usable = dict[Family, list[Conditions]]


class _Part(NamedTuple):
    setting: str
    place: int
    choices: Mapping[str, Sequence[Any]]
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

    def usable(self, request: Request) -> Usable:
        return {family_at(request, *part[:3]): part.conditions for part in self.parts}


def family_at(
    request: Request, setting: str, place: int, choices: Mapping[str, Sequence[Any]]
) -> Family:
    found = next(s for s in settings_for(request.learner, request.setting) if s.name == setting)
    return Family(found, found.searches[place], choices)


class Survey:
    """Iterate it for its trials, and then read its `applicable`."""

    def __init__(self, request: Request, judge: Judge) -> None:
        self._request, self._judge = request, judge
        self._claim = judge.claim if isinstance(judge.claim, str) else None
        self._applying: Usable = {}
        self._played: Usable = {}
        self._is_chance = self._counts_rounds = False

    def __iter__(self) -> Iterator[Trial]:
        request, judge, is_stated = self._request, self._judge, False
        for setting in settings_for(request.learner, request.setting):
            for family in families_of(request.learner, setting, self._claim):
                if family.search.last_resort and (self._applying or not is_stated):
                    continue
                for trial in self._trials(family):
                    conditions = trial.candidate.conditions
                    is_stated |= trial.outcome.verdict not in (None, Verdict.NO_BOUND)
                    self._is_chance |= trial.is_chance or trial.repeats > 1
                    if trial.outcome.checked_rounds:
                        last = trial.outcome.curve["round"][-1]
                        self._counts_rounds |= last == trial.candidate.horizon
                        self._applying.setdefault(family, []).append(conditions)
                    elif trial.outcome.status == "ok" and not self._played:
                        self._played[family] = [conditions]
                    yield (
                        trial
                        if self._counts(trial)
                        else replace(trial, score=-math.inf, ratio=None)
                    )
                    if self._played and not judge.claim:
                        return
            if self._applying or (self._played and not is_stated):
                return
        if not judge.games:
            raise InputError(
                f"'{request.learner.name}' plays no game of the {request.setting} setting."
            )

    def _counts(self, trial: Trial) -> bool:
        """Whether it may be the answer: its size was not asked for, and it has only one repeat."""
        is_plain = not (trial.is_chance or trial.outcome.row.get("up_to_constant"))
        return (
            is_plain
            and trial.ratio is not None
            and not (self._request.width or self._request.horizon)
        )

    @property
    def applicable(self) -> ApplicableGames:
        learner, claim = self._request.learner, self._claim
        declared = declarations((learner.theorem or learner).cls, claim) if claim else {}
        parts = [
            _Part(family.setting.name, family.place, family.choices, conditions)
            for family, conditions in (self._applying or self._played).items()
        ]
        is_rate = bool(self._applying and declared.get("up_to_constant"))
        is_costly = bool(declared.get("largest_game"))
        has_sizes = any(len(set(family.search.widths)) > 1 for family in self._applying)
        facts = is_rate, is_costly, self._is_chance, has_sizes, self._counts_rounds
        return ApplicableGames(parts, bool(self._applying), *facts)

    def _trials(self, family: Family) -> Iterator[Trial]:
        request, narrowest = self._request, family.search.widths[0]
        rng, horizon = np.random.default_rng(request.seed), request.horizon
        combinations = math.prod(map(len, family.choices.values()))
        games = request.budget.games / len(request.claims)
        for attempt in range(int(min(_SURVEYED, 4 * combinations, max(games / 20, 4)))):
            conditions = family.drawn(rng) if attempt else family.plainest
            width = family.width_for(request.width, narrowest + attempt % 2)
            rounds = min(horizon or 24, 24 if attempt % 4 < 2 else 3)
            rounds = horizon if horizon and not attempt else rounds
            yield self._judge(family.sample(conditions, width, rounds, attempt), range(1))
        for width, rounds in _LARGER:
            if self._applying or (self._played and not self._claim):
                return
            width = family.width_for(request.width, min(width, family.search.widths[1]))
            yield self._judge(family.sample(family.plainest, width, horizon or rounds), range(1))
