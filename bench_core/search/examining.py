"""The case for a rate against a series whose constant keeps rising.

A true rate has such series too: with a small gap, regret is linear until the gap is learned. So a
series counts only once it has passed every shorter game, long after the learner's burn-in.
"""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bench_core.referee.outcome import Outcome
from bench_core.referee.verdicts import Verdict
from bench_core.search import witness
from bench_core.search.ascent import Ascent
from bench_core.search.climbing import Climb
from bench_core.search.growth import STEP, Ladder
from bench_core.search.niches import Niche, Step
from bench_core.search.series import Rung, Series, grown_from, textbook_series
from bench_core.search.trials import Trial

_BURN_INS = 256
"""A ladder must be this many times as long as it takes to learn the easiest game."""
_NEVER = 4**9
"""A learner that has not begun by then, at its defaults, is taken not to learn."""
_CLIMBED_HORIZON = 4**6
_FEWEST_REPEATS, _ENOUGH_FOR_A_LOCK_IN = 32, 256


class Examiner:
    """Turns the series of one ascent into ladders with verdicts."""

    def __init__(self, ascent: Ascent, plainest: Series) -> None:
        """`plainest` is the easiest game of the plainest problem."""
        self._ascent, self._judge, self._plainest = ascent, ascent.judge, plainest
        self.successors: dict[Series, Series] = {}
        """For a series whose top game needs more once it is squeezed: the one that starts there."""
        self.tops: dict[Series, int] = {}
        """The highest rung that each series reached when it was examined."""
        self._burn_ins: dict[Hashable, tuple[float, int]] = {}

    def is_worth_following(self, series: Series, longest: int) -> bool:
        """A problem that no ladder here could outlast would only crowd out the others."""
        is_usual = series.problem == self._plainest.problem or series.family.place < 0
        return is_usual or self._ascent.axis.name != "horizon" or self._outlasts(series, longest)

    def _outlasts(self, series: Series, horizon: int) -> bool:
        return self._burn_in(series, horizon // _BURN_INS) * _BURN_INS <= horizon

    def _burn_in(self, series: Series, longest: int) -> float:
        """The rounds after which the easiest game costs half as much a round as it did at first."""
        easiest = self._plainest
        if series.family.place >= 0:
            easiest = textbook_series(series.family, series.conditions, series.width, True)[0]
        rounds, tried = self._burn_ins.get(easiest.problem, (math.inf, 0))
        if rounds == math.inf and tried < longest:
            most, horizon = -math.inf, 4
            while horizon <= longest and rounds == math.inf:
                game = self._ascent.game(easiest, Rung(horizon, horizon))
                each = (self._judge(game, range(1)).outcome.measured or 0) / horizon
                rounds = horizon if each <= max(most, 0) / 2 else math.inf
                most, horizon = max(most, each), horizon * 2
            self._burn_ins[easiest.problem] = rounds, longest
        return rounds

    def ladder(self, series: Series) -> Ladder:
        ascent, top = self._ascent, max(series.trials)
        rungs = ascent.rungs_of(series.family)
        trials = {rungs[place].size: trial for place, trial in series.trials.items()}
        found = ladder_of(ascent.axis.name, trials)
        found = replace(found, needed_elsewhere=ascent.needed_below(series, top))
        horizon = rungs[top].horizon
        if found.along != "horizon" or not found.is_rising or self._outlasts(series, horizon):
            return found
        burn_in = self._burn_in(series, min(horizon, _NEVER))
        is_usual = not series.trials[top].candidate.parameters
        never_learns = burn_in == math.inf and horizon >= _NEVER and is_usual
        return found if never_learns else replace(found, burn_in=burn_in)

    def examine(self, series: Series, work: float) -> Iterator[Trial]:
        """Go as high as the work allows, since a burn-in may end. Then try to match it lower."""
        ascent, judge, end = self._ascent, self._judge, self._judge.work + work
        yield from self._climbed(series, work / 8)
        is_chance = series.trials[max(series.trials)].repeats > 1
        while (found := self.ladder(series)).is_rising:
            above = max(series.trials) + 1
            is_top = above == len(ascent.rungs_of(series.family))
            if is_top or judge.work + ascent.price(series, above) > end:
                yield from self._shrunk(series, end + work / 4)
                found = self.ladder(series)
                break
            yield ascent.played(series, above)
        self.tops[series] = max(series.trials)
        if is_chance and found.looks_doubtful:
            yield from self._repeated(series, end + work)

    def examine_successor(self, series: Series, work: float) -> Iterator[Trial]:
        """Bring a series' successor as high as that went, if the work allows, and examine it."""
        ascent, successor = self._ascent, self.successors[series]
        places = range(max(successor.trials) + 1, self.tops[series] + 1)
        if (price := sum(ascent.price(successor, place) for place in places)) <= work:
            yield from (ascent.played(successor, place) for place in places)
            yield from self.examine(successor, work - price)

    def _shrunk(self, series: Series, end: float) -> Iterator[Trial]:
        """Its top game two rungs lower, squeezed in every way.

        Where the horizon grows beside the scale or the delay, also at its length without those.
        """
        ascent, top = self._ascent, max(series.trials)
        rungs, trial = ascent.rungs_of(series.family), series.trials[top]
        lower = [rungs[top - 2], rungs[0]._replace(horizon=rungs[top].horizon)]
        lower = lower[:1] if ascent.axis.name in ("horizon", "size") else lower
        best = series.trials[top - 2].score
        for other in grown_from(Step(trial, series.program_at(rungs[top]))):
            other = replace(other, conditions=series.conditions)
            for rung in lower if self._judge.work < end else ():
                smaller = self._judge(ascent.game(other, rung), ascent.repeats(series))
                ascent.note(series, top - 2, smaller)
                yield smaller
                if rung is lower[0] and (surely := smaller.score - smaller.error) > best:
                    best, program = surely, other.program_at(rung)
                    self.successors[series] = replace(
                        series,
                        program=program,
                        width=smaller.candidate.width,
                        horizon=rung.horizon,
                        trials={top - 2: smaller},
                    )

    def _climbed(self, series: Series, work: float) -> Iterator[Trial]:
        """A climb on a low rung. Where chance is involved, its best would only be the luckiest."""
        ascent, top, end = self._ascent, max(series.trials), self._judge.work + work
        if ascent.axis.name != "horizon" or series.trials[top].repeats > 1:
            return
        if series.family.place < 0:  # a sequence of the user's has no cells to change
            return
        rungs = ascent.rungs_of(series.family)
        place = max(n for n in range(top - 1) if rungs[n].horizon <= _CLIMBED_HORIZON)
        sizes = (series.width, series.width), (rungs[place].horizon, rungs[place].horizon)
        niche = Niche(series.family, *sizes, [series.conditions])
        rng = np.random.default_rng(self._judge.seed)
        for trial in Climb(self._judge, [niche], rng, work / 10):
            ascent.note(series, place, trial)
            yield trial
            if self._judge.work > end:
                break

    def _repeated(self, series: Series, end: float) -> Iterator[Trial]:
        """Play it on fresh seeds, twice as many each time, until its constants are plain.

        A rare lock-in needs repeats more than it needs rounds, so it gives up the rungs that it can
        do without. If the work runs out before one could have shown, the first games stand.
        """
        judge, seed = self._judge, (self._judge.seed + 1) % 2**32
        first, kept, is_steep = series.trials, dict(series.trials), self.ladder(series).is_steep
        repeats = fewest = _FEWEST_REPEATS // (STEP if series.is_steady else 1)
        while is_steep and len(kept) > 4:
            lower = {place: trial for place, trial in kept.items() if place < max(kept)}
            if not self.ladder(replace(series, trials=lower)).looks_doubtful:
                break
            kept = lower
        games = {place: trial.candidate for place, trial in kept.items()}
        specs = {place: witness.as_replayed(game) for place, game in games.items()}
        outcomes: dict[int, list[Outcome]] = {place: [] for place in games}
        price = sum(judge.price(each.family, each.width, each.horizon) for each in games.values())
        while repeats == fewest or judge.work + price * repeats / 2 <= end:
            for place, played in outcomes.items():
                more = range(len(played), repeats)
                played += judge.play_repeats(games[place], specs[place], more, seed=seed)
            series.trials = {n: judge.scored(games[n], outcomes[n]) for n in games}
            for place, trial in series.trials.items():
                self._ascent.note(series, place, trial)
                yield trial
            found = self.ladder(series)
            is_open = found.looks_doubtful or (is_steep and repeats < _ENOUGH_FOR_A_LOCK_IN)
            if found.verdict is Verdict.DOUBTFUL or not is_open:
                return
            repeats *= 2
        if not self.ladder(series).is_rising:
            series.trials = {n: replace(each, error=each.score) for n, each in first.items()}


def ladder_of(along: str, trials: Mapping[Any, Trial]) -> Ladder:
    """From the game at each size."""
    kept = {size: trial for size, trial in trials.items() if trial.score > -math.inf}
    columns = [(float(each.score), each.last_limit, each.error) for each in kept.values()]
    return Ladder(along, [*kept], *([each[n] for each in columns] for n in range(3)))  # type: ignore[arg-type]
