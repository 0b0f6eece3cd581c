"""Testing a rate: the worst constant that it needs, on a ladder of ever larger games."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from bench_core.search.climbing import Climb
from bench_core.search.families import Conditions, Family
from bench_core.search.growth import STEP, Ladder
from bench_core.search.judge import Judge, Trial
from bench_core.search.niches import Niche, Step
from bench_core.search.request import Lane

_SHORTEST, _USUAL_LONGEST, _LONGEST = 16, 4**7, 4**9
"""Only a ladder that is still rising goes past the usual."""
_USUAL_WIDTHS = (2, 4)
_WIDEST, _HORIZON_FOR_SIZES = 512, 4**7
_MOST_CELLS = 2**22
_CLIMBING = 0.5
"""The share of the work that goes to climbing. The rest tries each rung's game on the others."""


def climbed_ladder(
    lane: Lane, judge: Judge, usable: Mapping[Family, list[Conditions]]
) -> tuple[Trial, Ladder | None]:
    """The game that needs the largest constant and the ladder; or else a game that fails."""
    rungs = _Rungs(lane, judge, usable)
    trial = None
    for trial in rungs.trials():
        if trial.ends_search:
            return trial, None
    assert trial is not None
    found = rungs.measured()
    ladder = Ladder(rungs.along, [*found], [float(each.score) for each in found.values()])
    return max(found.values(), key=lambda each: each.score, default=trial), ladder


class _Rungs:
    """A niche for each family and rung. The cheap ones are climbed, and the rest inherit."""

    def __init__(self, lane: Lane, judge: Judge, usable: Mapping[Family, list[Conditions]]) -> None:
        self._judge, self._request = judge, lane.request
        self.along = "horizon" if lane.part == "horizons" else "size"
        self._effort = lane.request.effort / 2
        self._niches: dict[Niche, int] = {}
        for family, conditions in usable.items():
            for rung, (widths, horizon) in self._sizes(family).items():
                niche = Niche(family, widths, (horizon, horizon), conditions)
                is_first = all(each.family is not family for each in self._niches)
                if is_first or self._price(niche) <= self._effort / 4:
                    self._niches[niche] = rung
        cheap = [each for each in self._niches if self._price(each) <= self._effort / 150]
        cheap = [
            each for each in cheap if each.horizons[0] <= _USUAL_LONGEST or lane.request.horizon
        ]
        self._climbed = cheap or [min(self._niches, key=self._price)]
        if self.along == "size":  # short games of each size supply programs for the long ones
            short = [replace(each, horizons=(256, 256)) for each in self._niches]
            self._climbed += [each for each in short if self._price(each) <= self._effort / 150]
        rng = np.random.default_rng([judge.seed, lane.place])
        self._climb = Climb(judge, self._climbed, rng, sparring_limit=self._effort / 30)
        self._tried: set[tuple[Niche, Trial]] = set()

    def _sizes(self, family: Family) -> dict[int, tuple[tuple[int, int], int]]:
        request, (narrowest, widest) = self._request, family.search.widths
        if self.along == "horizon":
            low, high = (family.width_for(request.width, w) for w in _USUAL_WIDTHS)
            longest = min(_LONGEST, _MOST_CELLS // high)
            return {t: ((low, high), t) for t in _powers(_SHORTEST, longest)}
        widest = min(self._judge.costs[family].widest(self._judge.is_compiled), _WIDEST)
        widths = _powers(2, widest) or [narrowest]
        horizon = request.horizon or _HORIZON_FOR_SIZES
        # The horizon is the same on every rung, and is the longest that the fourth can afford.
        while not request.horizon and horizon > 256:
            if self._judge.price(family, widths[:4][-1], horizon) <= self._effort / 60:
                break
            horizon //= 2
        widths = [w for w in widths if narrowest <= w <= max(horizon // 8, 32)] or [narrowest]
        return {w: ((w, w), horizon) for w in widths if w * horizon <= 2 * _MOST_CELLS}

    def _price(self, niche: Niche) -> float:
        return self._judge.price(niche.family, niche.widths[1], niche.horizons[0])

    def trials(self) -> Iterator[Trial]:
        for trial in self._climb:
            yield trial
            if self._judge.spent > _CLIMBING:
                break
        for rung in sorted(set(self._niches.values())):
            ladder = self._ladder(below=rung)
            is_open = len(ladder.sizes) < 3 or ladder.is_rising(at_all=self._judge.spent < 2)
            is_high = self.along == "horizon" and rung > _USUAL_LONGEST
            if (is_high or self._judge.spent > 1) and not is_open:
                break
            yield from self._inherited(rung)
        # A game that was found high up must be tried low down too, or its gain looks like growth.
        reached = [step for niche in self._niches if (step := niche.best_program)]
        for niche in [each for each in self._niches if each.best]:
            top = max(reached, key=lambda step: step.trial.score, default=None)
            if top and top.trial.candidate.family is niche.family and top.trial.score > niche.score:
                yield from self._carried(top, niche)

    def _inherited(self, rung: int) -> Iterator[Trial]:
        """The best games so far, from the nearest rungs first, on this one."""
        for niche in (each for each, own in self._niches.items() if own == rung):
            is_dear = self._price(niche) > self._effort / 40
            leader = [*self._best().values()][-1:]
            if is_dear and leader and niche.family is not leader[0].candidate.family:
                continue
            for step in self._neighbours(niche)[: 1 if is_dear else 4]:
                yield from self._carried(step, niche)
            if self._price(niche) <= self._effort / 100:
                yield from self._climb.opened(niche)

    def _neighbours(self, niche: Niche) -> list[Step]:
        """The best programs of its family's other niches, the nearest in size first."""

        def distance(other: Niche) -> tuple[float, float]:
            rounds, width = other.horizons[0] / niche.horizons[0], other.widths[1] / niche.widths[1]
            return round(abs(math.log(rounds)) / 4 + abs(math.log(width)), 6), -other.score

        kin = [
            n for n in dict.fromkeys([*self._niches, *self._climbed]) if n.family is niche.family
        ]
        found = (each.best_program for each in sorted(kin, key=distance) if each is not niche)
        return [step for step in found if step and step.trial.score > 0]

    def _carried(self, step: Step, niche: Niche) -> Iterator[Trial]:
        """Its phases are stretched in each usual way, and its gaps are narrowed."""
        if niche.best_program is step or (niche, step.trial) in self._tried:
            return
        self._tried.add((niche, step.trial))
        assert step.program
        like, horizon = step.trial.candidate, niche.horizons[0]
        width = int(np.clip(like.width, *niche.widths))
        rows = len(like.table) if niche.family.search.population else horizon
        longer = horizon / like.horizon * like.width / width
        ways = [(1.0, 0.0), (0.5, 0.0), (1.0, 0.5), (0.0, 0.0)]
        seen = set()
        for exponent, narrowing in ways:
            program = step.program.resized(rows, exponent).narrowed(longer**-narrowing)
            key = tuple((p.rounds, p.hold, p.motif.tobytes()) for p in program.phases)
            if key not in seen:
                seen.add(key)
                niche.note(
                    new := self._climb.played(niche, program, like.conditions, width, horizon)
                )
                yield new.trial

    def _best(self) -> dict[int, Trial]:
        found: dict[int, Trial] = {}
        for niche, rung in sorted(self._niches.items(), key=lambda item: (item[1], item[0].score)):
            if niche.best and niche.score > -math.inf:
                found[rung] = niche.best.trial
        return found

    def _ladder(self, below: int) -> Ladder:
        found = {rung: each.score for rung, each in self._best().items() if rung < below}
        return Ladder(self.along, [*found], [*found.values()])

    def measured(self) -> dict[int, Trial]:
        """The best game of each rung, up to any gap. Luck that chose one is not counted again."""
        found = {rung: self._judge.measured_afresh(each) for rung, each in self._best().items()}
        gaps = [after for before, after in pairwise(found) if after != STEP * before]
        return {rung: each for rung, each in found.items() if rung < min(gaps, default=math.inf)}


def _powers(first: int, most: int) -> list[int]:
    return [size for size in (first * STEP**n for n in range(12)) if size <= most]
