"""Where one learner stands in a suite's results: ranks, defeats and cost."""

import json
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bench_core.referee.statistics import half_width
from bench_core.report.overview import Overview
from bench_core.report.pairs import Pair, PairVerdict
from bench_core.report.rankings import Contest
from bench_core.standings.duels import Conclusion


class Defeat(NamedTuple):
    contest: Contest
    own: Pair
    rivals: list[Pair]
    """All that beat it, the best first."""

    def conclusion(self, rival: Pair) -> Conclusion:
        return self.contest.beaten[rival][self.own]


class MeanRank(NamedTuple):
    learner: str
    mean: float
    interval: float
    """Half the width of an approximate 95% interval, taking the sequences as a sample."""


def mean_ranks(contests: list[Contest]) -> list[MeanRank]:
    """Best first, among those that finished all of these. Ties share the mean of their ranks."""
    from scipy.stats import rankdata

    ranks = [{pair.learner: rank for pair, rank in each.places.items()} for each in contests]
    names = [name for name in (ranks[0] if ranks else ()) if all(name in each for each in ranks)]
    if not names:
        return []
    table = rankdata([[each[name] for name in names] for each in ranks], axis=1)
    found = map(MeanRank, names, table.mean(axis=0).tolist(), np.ravel(half_width(table)).tolist())
    return sorted(found, key=lambda each: (each.mean, each.learner))


def kind_of(contest: Contest, overview: Overview) -> str:
    """The tag that the suite gives its sequence, if any."""
    first, tags = contest.pairs[0], overview.results.manifest.get("tags", {})
    return str(tags.get(f"{first.first('sequence')} {first.first('sequence_params')}", ""))


class Standing:
    """The learner is the suite's first."""

    def __init__(self, overview: Overview) -> None:
        self.overview, self.learner = overview, overview.learners[0]

    def pair_in(self, contest: Contest, learner: str | None = None) -> Pair | None:
        return next((p for p in contest.ranked if p.learner == (learner or self.learner)), None)

    @cached_property
    def contests(self) -> list[Contest]:
        """Those that it played to the end, and that are the same game for everyone."""
        return [c for c in self.overview.contests if self.pair_in(c) and not c.is_adaptive]

    @cached_property
    def adversaries(self) -> list[Contest]:
        return [each for each in self.overview.contests if each.is_adaptive]

    @cached_property
    def overall(self) -> list[MeanRank]:
        return mean_ranks(self.contests)

    @cached_property
    def by_kind(self) -> dict[str, list[MeanRank]]:
        """Among the same learners as `overall`."""
        kinds, everywhere = defaultdict(list), {each.learner for each in self.overall}
        for contest in self.contests:
            if kind := kind_of(contest, self.overview):
                pairs = [pair for pair in contest.pairs if pair.learner in everywhere]
                kinds[kind].append(replace(contest, pairs=pairs))
        return {kind: mean_ranks(contests) for kind, contests in kinds.items()}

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

    def place_in(self, ranks: list[MeanRank]) -> int:
        own = next(each.mean for each in ranks if each.learner == self.learner)
        return 1 + sum(each.mean < own for each in ranks)

    @cached_property
    def discredited(self) -> set[str]:
        """Those that failed somewhere or broke a claim, and so are never named as the best."""
        return {each.learner for each in self.overview.faults if each.verdict != "timeout"}

    @cached_property
    def excesses(self) -> dict[str, dict[str, list[Pair]]]:
        """By learner and column: where a mean is higher than the setting finds acceptable."""
        found: dict[str, dict[str, list[Pair]]] = {}
        for pair in (pair for contest in self.contests for pair in contest.ranked):
            for column in pair.excesses:
                found.setdefault(pair.learner, {}).setdefault(column, []).append(pair)
        return found

    def own_faults(self, verdict: str) -> list[PairVerdict]:
        faults = self.overview.faults
        return [each for each in faults if (each.learner, each.verdict) == (self.learner, verdict)]

    @cached_property
    def strongest_rival(self) -> str | None:
        others = (each.learner for each in self.overall if each.learner != self.learner)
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
