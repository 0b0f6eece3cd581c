"""Testing a rate: one lane's ladders, from the series that it starts with to their verdicts."""

import math
from collections.abc import Iterator
from dataclasses import replace

from bench_core.referee.verdicts import Verdict
from bench_core.search import axes, extremes
from bench_core.search.ascent import Ascent
from bench_core.search.climbing import Climb
from bench_core.search.examining import Examiner, ladder_of
from bench_core.search.exploring import Explorer
from bench_core.search.families import Family
from bench_core.search.growth import Ladder
from bench_core.search.niches import Niche
from bench_core.search.series import Series, grown_from, plain_series, textbook_series
from bench_core.search.trials import Trial

_CLIMBING = 0.25
"""The share of the work that goes to finding programs on short games."""
_CLIMBED_HORIZONS, _CLIMBED_WIDTHS = (64, 256, 1024), (2, 4)
_MOST_EXAMINED = 3


class RateSearch:
    """Iterate it for its trials, and then read its `ladders` and `evidence`."""

    def __init__(self, explorer: Explorer) -> None:
        self._explorer, self._lane, self._judge = explorer, explorer.lane, explorer.judge
        self._request = explorer.request
        self.ladders: list[Ladder] = []
        self.evidence: list[Trial] = []
        """The games of the first ladder that is doubtful."""

    def __iter__(self) -> Iterator[Trial]:
        self._explorer.prepare()
        if not (ladders := self._axes()):
            return
        work = min(self._lane.budget.work, self._request.effort / 2)
        niches = self._niches(ladders[0], work)
        if niches:
            for trial in Climb(self._judge, niches, self._explorer.rng(), work / 30):
                yield trial
                if self._judge.spent > _CLIMBING:
                    break
        for axis in ladders:
            share = (1 - _CLIMBING * bool(niches)) * axis.weight / sum(e.weight for e in ladders)
            yield from self._ascended(axis, self._seeds(niches), share * work)

    def _axes(self) -> list[axes.Axis]:
        request, families = self._request, self._explorer.usable
        if self._lane.part == "scales":
            found = [axes.scales(request, 16), axes.scales(request, 1 / 16)]
            found += [axes.delays(request), axes.delays(request, with_size=True)]
            return [axis for axis in found if any(map(axis.rungs, families))]
        is_by_size = self._lane.part == "sizes" or request.horizon
        return [axes.sizes(request, self._judge) if is_by_size else axes.horizons()]

    def _width(self, family: Family) -> int:
        return family.width_for(self._request.width, 2)

    def _niches(self, axis: axes.Axis, work: float) -> list[Niche]:
        """Short games, whose best programs are then followed."""
        found = []
        for family, conditions in self._explorer.usable.items():
            low, high = (family.width_for(self._request.width, w) for w in _CLIMBED_WIDTHS)
            sizes = [((low, high), horizon) for horizon in _CLIMBED_HORIZONS]
            if axis.name == "size":
                sizes = [((e.width, e.width), 256) for e in axis.rungs(family) if e.width]
            found += [
                Niche(family, widths, (horizon, horizon), conditions)
                for widths, horizon in sizes
                if self._judge.price(family, widths[1], horizon) <= work / 100
            ]
        return found if self._lane.part in ("horizons", "sizes") else []

    def _seeds(self, niches: list[Niche]) -> list[Series]:
        explorer, part = self._explorer, self._lane.part
        usual = {family: conditions[0] for family, conditions in explorer.usable.items()}
        if part == "parameters":
            others, rng = extremes.other_parameters(self._request.variation), explorer.rng()
            departures = (extremes.departures(each, others, rng) for each in usual.values())
            return [
                series
                for alike in zip(*departures, strict=True)
                for family, conditions in zip(usual, alike, strict=True)
                for series in textbook_series(family, conditions, self._width(family), True)
            ]
        seeds = explorer.own_series()
        for series in (e for n in niches if n.best_program for e in grown_from(n.best_program)):
            seeds.append(series)
            if series.conditions != usual[series.family]:
                seeds.append(replace(series, conditions=usual[series.family], trials={}))
        for family, conditions in usual.items():
            seeds += textbook_series(family, conditions, self._width(family), part == "scales")
        if self._judge.is_compiled and not explorer.applicable.is_chance and part != "sizes":
            family, conditions = next(iter(usual.items()))
            seeds += plain_series(family, conditions, self._width(family), explorer.rng())
        return seeds

    def _ascended(self, axis: axes.Axis, seeds: list[Series], work: float) -> Iterator[Trial]:
        ascent = Ascent(self._judge, axis, True, self._explorer.applicable.is_chance)
        (family, (conditions, *_)), *_ = self._explorer.usable.items()
        easiest = textbook_series(family, conditions, self._width(family))[0]
        examiner = Examiner(ascent, easiest)
        yield from ascent.follow(seeds, work, examiner.is_worth_following)
        shown = self._worst_of(ascent, seeds)
        on_examining = work / 4 if self._request.is_brief else self._request.effort / 3
        end = self._judge.work + on_examining
        for series in _suspects(ascent, examiner)[:_MOST_EXAMINED]:
            if self._judge.work >= end:
                break
            yield from examiner.examine(series, end - self._judge.work)
            found, successor = examiner.ladder(series), examiner.successors.get(series)
            if successor and found.verdict is Verdict.UNDECIDED:
                yield from examiner.examine_successor(series, on_examining)
                if successor in examiner.tops and examiner.ladder(successor).is_rising:
                    series, found = successor, examiner.ladder(successor)
            if examiner.tops[series] < max(examiner.tops.values()):
                continue  # larger games have had their say
            if found.is_rising and (not shown.is_rising or found.verdict is Verdict.DOUBTFUL):
                shown = found
            if shown.verdict is Verdict.DOUBTFUL:
                applying = [each for each in series.trials.values() if each.score > -math.inf]
                self.evidence = self.evidence or applying
                break
        is_idle = self._lane.part == "scales" and len(shown.sizes) < 3
        is_extra = self._lane.part == "parameters" or axis.name == "delay and size"
        if shown.is_rising or not (is_idle or is_extra):
            self.ladders.append(shown)

    @staticmethod
    def _worst_of(ascent: Ascent, seeds: list[Series]) -> Ladder:
        """The largest constant on each rung that some series reached from the foot."""
        worst: dict[int, tuple[float, Trial]] = {}
        for series in seeds:
            for place, trial in series.trials.items():
                if place not in worst or trial.score > worst[place][1].score:
                    worst[place] = ascent.rungs_of(series.family)[place].size, trial
        played = [each for each in seeds if each.trials and not each.shortest]
        top = max((max(each.trials) for each in played), default=-1)
        return ladder_of(ascent.axis.name, dict(worst[n] for n in sorted(worst) if n <= top))


def _suspects(ascent: Ascent, examiner: Examiner) -> list[Series]:
    """The series that are ahead of the smaller games: the highest first, and the furthest ahead."""
    ladders = {series: examiner.ladder(series) for series in ascent.followed}

    def urgency(series: Series) -> tuple[bool, int, float]:
        ladder = ladders[series]
        lead = ladder.constants[-1] / (ladder.needed_elsewhere or math.inf)
        return ladder.verdict is Verdict.DOUBTFUL, max(series.trials), lead

    return sorted((e for e in ladders if ladders[e].is_rising), key=urgency, reverse=True)
