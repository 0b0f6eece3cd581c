"""Following series up a ladder. A rung costs more than the last, so only the likeliest go on."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache

from bench_core.search import sparring
from bench_core.search.axes import Axis
from bench_core.search.families import Candidate
from bench_core.search.growth import A_RISE, STEP
from bench_core.search.judge import COMMON_SEEDS, Judge
from bench_core.search.proposing import written
from bench_core.search.series import Rung, Series
from bench_core.search.trials import Trial

_MOST_CELLS, _LONG = 2**23, 4**6
_SHOWN_RUNGS = 5
_FIRST_PARTS = {False: {0: 2}, True: {0: 3, 1: 3}}
"""For an explicit bound and for a rate: a rung on which every series is new takes this part of
the work that is left. The others share it equally."""
_ANY_RISE = 0.02
"""The slope at which a ratio to an explicit bound still gains."""
_CHEAP = 0.05
"""A promising game that takes less than this of a rung's work is played, even if that is spent."""
_DRAWN_REPEATS = 24
"""Where rounds are drawn, a learner can lock in on its first few. That is rare, and costly."""
_FEW_REPEATS = 6
_WORTH_FOLLOWING = 1.15
"""By how much a series must promise to pass the constant that its problem has needed so far."""


class Ascent:
    """Of an explicit bound, the series that promise to pass it; of a rate, to pass the others."""

    def __init__(self, judge: Judge, axis: Axis, is_rate: bool, is_chance: bool) -> None:
        self.judge, self.axis, self._is_rate, self._is_chance = judge, axis, is_rate, is_chance
        self.rungs_of = cache(axis.rungs)
        self.followed: list[Series] = []
        """Those that were still rising on their highest rung."""
        self._first_repeats: dict[Series, int] = {}
        self._ceilings: dict[Series, int] = {}
        """The rungs on which the claim gave no ratio, as when gaps have narrowed to rounding."""
        self._needed: dict[Hashable, dict[int, float]] = defaultdict(dict)

    def follow(
        self,
        seeds: Sequence[Series],
        work: float,
        may_go_on: Callable[[Series, int], bool] = lambda series, top: True,
    ) -> Iterator[Trial]:
        """`may_go_on` is asked of a series that is to be followed, with the longest horizon."""
        judge, end = self.judge, self.judge.work + work
        left = [each for each in seeds if self.rungs_of(each.family)]
        dearest = work / 3
        top = max((self._highest(each, dearest) for each in left), default=-1)
        for place in range(top + 1):
            due = [each for each in left if self._is_due(each, place)]
            due.sort(key=lambda each: -self._urgency(each, top - place + 1))
            leaders = _leaders(due) if self._is_rate and place < _SHOWN_RUNGS else []
            due.sort(key=lambda each: each not in leaders)
            parts = _FIRST_PARTS[self._is_rate].get(place, top - place + 1)
            share = (end - judge.work) / parts
            limit, played, drawn = judge.work + share, 0, set[str]()
            for series in due:
                longest = self.rungs_of(series.family)[: top + 1][-1].horizon
                room = (limit if played else end) - judge.work
                if self._is_rate and not played:  # or a series that begins late has no verdict
                    room = max(room, dearest)
                if len(series.trials) > 1:
                    room = max(room, _CHEAP * share)
                is_wanted = series in leaders or self._is_wanted(series, top - place + 1)
                is_affordable = is_wanted and self.price(series, place) <= room and judge.spent < 1
                if (
                    is_affordable
                    and self._is_fresh(series, place, drawn)
                    and may_go_on(series, longest)
                ):
                    played += 1
                    yield self.played(series, place)
                else:
                    left.remove(series)
        self.followed = [e for e in seeds if len(e.trials) > 2 and self._is_rising(e)]

    def overtime(self, seeds: Sequence[Series], work: float) -> Iterator[Trial]:
        """For an explicit bound: the series that is nearest to it goes on while it gains."""
        end, climbed = self.judge.work + work, [each for each in seeds if each.trials]
        series = max(climbed, key=lambda each: self._urgency(each, 1), default=None)
        while series and self._is_rising(series) and self._promise(series, 2) > 1:
            above = max(series.trials) + 1
            is_top = above == len(self.rungs_of(series.family))
            if is_top or self.judge.work + self.price(series, above) > end:
                return
            yield self.played(series, above)

    def _is_fresh(self, series: Series, place: int, seen: set[str]) -> bool:
        """Many tables of one row stand for the same arms."""
        if series.family.search.population != 1:
            return True
        game = self.game(series, self.rungs_of(series.family)[place])
        is_fresh = (key := repr((game.entry(), game.parameters))) not in seen
        seen.add(key)
        return is_fresh

    def _highest(self, series: Series, work: float) -> int:
        places = range(len(self.rungs_of(series.family)))
        return next((each for each in reversed(places) if self.price(series, each) <= work), 0)

    def _is_due(self, series: Series, place: int) -> bool:
        rungs = self.rungs_of(series.family)
        is_long_enough = place < len(rungs) and rungs[place].horizon >= series.shortest
        return is_long_enough or (place < len(rungs) and self.axis.name != "horizon")

    def _is_new(self, series: Series) -> bool:
        """Unless it is long, one game does not show how a rate's constant goes on."""
        if self._is_rate and series.shortest <= _LONG:
            return len(series.trials) < 2 and (not series.trials or series.constant > -math.inf)
        return not (series.trials or series.found_as)

    def _is_rising(self, series: Series) -> bool:
        return series.constant > 0 and series.slope >= (A_RISE if self._is_rate else _ANY_RISE)

    def _is_wanted(self, series: Series, steps: int) -> bool:
        if self._is_new(series):
            return True
        least = _WORTH_FOLLOWING if self._is_rate else 1
        return self._is_rising(series) and self._promise(series, steps) >= least

    def _promise(self, series: Series, steps: int) -> float:
        """Its constant after so many steps, if it goes on as it has, against what it must pass."""
        if self._is_new(series):
            return _WORTH_FOLLOWING * STEP if series.shortest else math.inf
        if series.constant <= 0:
            return 0.0
        slope = min(max(series.slope, 0), 1)
        expected = series.constant * STEP ** (slope * steps)
        if not self._is_rate:
            return float(expected)
        return float(expected / max([series.constant, *self._needed[self._key(series)].values()]))

    def _urgency(self, series: Series, steps: int) -> float:
        """For a bound, 1 over the steps to pass it, since a steep rise far below seldom lasts."""
        if self._is_rate or self._is_new(series) or series.constant <= 0:
            return self._promise(series, steps)
        return min(series.slope, 1) / max(-math.log(series.constant, STEP), _ANY_RISE)

    def _key(self, series: Series) -> Hashable:
        return series.problem, self.axis.name == "size" or series.width

    def repeats(self, series: Series) -> range:
        last = [*series.trials.values()][-2:]
        if not self._is_chance or (len(last) == 2 and all(e.repeats == 1 for e in last)):
            return range(1)
        if not series.family.search.population:
            return COMMON_SEEDS
        # Each series has its own, so that one lucky set of seeds cannot hide every lock-in.
        first = self._first_repeats.setdefault(series, _DRAWN_REPEATS * len(self._first_repeats))
        needs_many = self._is_rate and not series.is_steady
        return range(first, first + (_DRAWN_REPEATS if needs_many else _FEW_REPEATS))

    def price(self, series: Series, place: int) -> float:
        """Infinite for a game that is too large to hold, or for the claim."""
        family, rung = series.family, self.rungs_of(series.family)[place]
        width = rung.width or series.width
        is_too_large = width * rung.horizon > min(_MOST_CELLS, self.judge.largest_game)
        if is_too_large or place >= self._ceilings.get(series, math.inf):
            return math.inf
        work = len(self.repeats(series)) * self.judge.price(family, width, rung.horizon)
        if any(phase.reaction for phase in series.program.phases):
            each = self.judge.costs[family].of_round(width).interpreted
            work += sparring.price(series.program_at(rung)) * each
        return work

    def game(self, series: Series, rung: Rung) -> Candidate:
        conditions, size = {**series.conditions, **rung.conditions}, rung.width or series.width
        program = series.program_at(rung)
        return written(self.judge, series.family, program, conditions, size, rung.horizon)

    def played(self, series: Series, place: int) -> Trial:
        game = self.game(series, self.rungs_of(series.family)[place])
        trial = self.judge(game, self.repeats(series))
        if trial.ratio is None and len(series.trials) > 2:  # the rungs below still count
            self._ceilings[series] = place
        else:
            series.trials[place] = trial
        self.note(series, place, trial)
        return trial

    def note(self, series: Series, place: int, trial: Trial) -> None:
        """Record that a series' problem needs this game's constant, less what luck may explain."""
        needed = self._needed[self._key(series)]
        constant = -math.inf if trial.ratio is None else trial.score - trial.error
        needed[place] = max(needed.get(place, -math.inf), constant)

    def needed_below(self, series: Series, top: int) -> float:
        """The largest constant that its problem needed two rungs or more below `top`.

        The lowest rungs are left out, where terms that a rate drops are still large. A sequence
        of the user's poses a problem of unknown kind, so there every problem counts.
        """
        lowest = min(1, top - 2) if self.axis.name == "horizon" else top - 3
        problems = self._needed if series.family.place < 0 else [self._key(series)]
        found = (self._needed[key].get(e, 0.0) for key in problems for e in range(lowest, top - 1))
        return max(found, default=0.0)


def _leaders(series: Sequence[Series]) -> list[Series]:
    """The series that need the largest constant, which go on even if they have levelled off.

    One was found by climbing, and may suit only its own length. The other is a textbook's.
    """
    played = [each for each in series if each.trials and each.constant > -math.inf]
    kinds = ([e for e in played if bool(e.found_as) == is_climbed] for is_climbed in (True, False))
    return [max(kind, key=lambda each: each.constant) for kind in kinds if kind]
