"""Where one learner stands in a suite's results: ranks, defeats and cost."""

import json
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bench_core.referee.verdicts import Verdict
from bench_core.standings.contests import Contest
from bench_core.standings.duels import Conclusion
from bench_core.standings.overview import Overview
from bench_core.standings.pairs import Pair
from bench_core.standings.places import places_on


class Defeat(NamedTuple):
    """A sequence on which some rivals are ahead of the learner."""

    contest: Contest
    own: Pair
    rivals: list[Pair]
    """All that beat it, the best first."""

    def conclusion(self, rival: Pair) -> Conclusion:
        return self.contest.beaten[rival][self.own]


class Standing:
    """The standing of a suite's first learner. Its frames are those of `places_on`."""

    def __init__(self, overview: Overview) -> None:
        self.overview, self.learner = overview, overview.learners[0]

    def pair_in(self, contest: Contest) -> Pair | None:
        return contest.ranked_pair(self.learner)

    @cached_property
    def contests(self) -> list[Contest]:
        """Those that it played to the end, and that are the same game for everyone."""
        return [each for each in self.overview.counted if not each.is_adaptive]

    @cached_property
    def adversaries(self) -> list[Contest]:
        return [each for each in self.overview.contests if each.is_adaptive]

    @cached_property
    def overall(self) -> pd.DataFrame:
        return places_on(self.contests)

    @cached_property
    def by_kind(self) -> dict[str, pd.DataFrame]:
        """For each kind of data, among the same learners as `overall`."""
        kinds = defaultdict(list)
        for contest in self.contests:
            if kind := self.overview.tag_of(contest):
                kinds[kind].append(contest)
        return {kind: places_on(own, list(self.overall.index)) for kind, own in kinds.items()}

    @cached_property
    def by_other_quantities(self) -> dict[str, list[Contest]]:
        """The same games, ranked by each further objective, and by what the setting states."""
        others = defaultdict(list)
        for contest in self.contests:
            objectives = contest.view.objectives if len(contest.view.objectives) > 1 else []
            for name in dict.fromkeys([*objectives, *contest.view.stated]):
                if name != contest.metric and self.pair_in(other := replace(contest, metric=name)):
                    others[name].append(other)
        return others

    def place_in(self, places: pd.DataFrame) -> int:
        return int(places["place"][self.learner])

    @cached_property
    def discredited(self) -> set[str]:
        """Those that failed somewhere or broke a claim, and so are never named as the best."""
        return {each.learner for each in self.overview.faulty if each.verdict != Verdict.TIMEOUT}

    @cached_property
    def excesses(self) -> dict[str, dict[str, list[Pair]]]:
        """By learner and column: where a mean is higher than the setting finds acceptable."""
        found: dict[str, dict[str, list[Pair]]] = {}
        for pair in (pair for contest in self.contests for pair in contest.ranked):
            for column in pair.excesses:
                found.setdefault(pair.learner, {}).setdefault(column, []).append(pair)
        return found

    @property
    def own_pairs(self) -> list[Pair]:
        return [pair for pair in self.overview.pairs if pair.learner == self.learner]

    @property
    def trivial_claims(self) -> list[str]:
        """Its claims that no learner could have broken, in any game where they applied."""
        is_trivial = defaultdict(list)
        for pair in self.own_pairs:
            for name, claim in pair.by_claim.items():
                if claim.verdict in (Verdict.HOLDS, Verdict.UNDECIDED, Verdict.VIOLATED):
                    is_trivial[name].append(claim.bound_is_trivial)
        return [name for name, each in is_trivial.items() if all(each)]

    @cached_property
    def strongest_rival(self) -> str | None:
        others = (name for name in self.overall.index if name != self.learner)
        return next((name for name in others if name not in self.discredited), None)

    @cached_property
    def defeats(self) -> list[Defeat]:
        found = (Defeat(c, own, _better(c, own)) for c in self.contests if (own := self.pair_in(c)))
        return [each for each in found if each.rivals]

    def entry_of(self, learner: str) -> dict[str, Any]:
        """With the parameters that it played with."""
        pair = next(each for each in self.overview.pairs if each.learner == learner)
        return {"use": pair.first("learner"), **json.loads(pair.first("learner_params"))}

    @cached_property
    def costs(self) -> dict[str, tuple[float, bool]]:
        """The median seconds of a round over the sequences, and whether it ran compiled."""
        pairs = defaultdict(list)
        for pair in (pair for contest in self.contests for pair in contest.ranked):
            pairs[pair.learner].append(pair)
        return {
            name: (
                float(np.median([each.mean("seconds") / each.mean("rounds") for each in own])),
                all(each.first("compiled") for each in own),
            )
            for name, own in pairs.items()
        }

    @property
    def tuning(self) -> dict[str, Any] | None:
        records = self.overview.results.manifest.get("tuning", [])
        return next((each for each in records if each["learner"] == self.learner), None)


def _better(contest: Contest, own: Pair) -> list[Pair]:
    """Those that are ahead of it, unless they have an excess that puts them behind."""
    ahead = (each for each in contest.ranked if own in contest.beaten[each])
    return [each for each in ahead if contest.places[each] < contest.places[own]]
