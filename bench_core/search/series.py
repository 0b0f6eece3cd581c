"""A series: one program played at every rung of a ladder. The manual calls it a family of games."""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bench_core.search.families import Conditions, Family
from bench_core.search.growth import STEP
from bench_core.search.niches import Step
from bench_core.search.programs import Part, Phase, Program
from bench_core.search.trials import Trial
from bench_core.search.writing import Writer

_WAYS = ((1.0, 0.0), (0.0, 0.0), (0.5, 0.0), (1.0, 0.5), (1.0, 1.0))
"""How a program may grow: the powers of the horizon that stretch its phases and narrow its gaps."""
_FEWEST_PERIODS, _PLAIN = 16, 100
ROUNDS_PER_DELAY = 512


class Rung(NamedTuple):
    """One place on a ladder."""

    size: float
    """Of what the ladder varies."""
    horizon: int
    width: int | None = None
    conditions: Mapping[str, Any] = {}


@dataclass(eq=False)
class Series:
    family: Family
    program: Program
    conditions: Conditions
    width: int
    horizon: int
    """The program was written for this width and horizon."""
    stretch: float = 1.0
    narrowing: float = 0.0
    towards: float | None = None
    """The value that its gaps narrow to, if not their middle."""
    narrowed_part: Part = "all"
    shortest: int = 0
    """It is not played in fewer rounds."""
    found_as: Trial | None = None
    trials: dict[int, Trial] = field(default_factory=dict)
    """By the rung's place on the ladder."""

    def program_at(self, rung: Rung) -> Program:
        rows = self.program.rounds if self.family.search.population else rung.horizon
        longer = rung.horizon / self.horizon * self.width / (rung.width or self.width)
        program = self.program.resized(rows, self.stretch)
        return program.narrowed(longer**-self.narrowing, self.towards, self.narrowed_part)

    def in_every_way(self) -> Iterator["Series"]:
        """Each series that grows from the same game."""
        far, seen = Rung(0, STEP**2 * self.horizon), set()
        for stretch, narrowing in _WAYS:
            other = replace(self, stretch=stretch, narrowing=narrowing, trials={})
            phases = other.program_at(far).phases
            if (key := tuple((p.rounds, p.hold, p.motif.tobytes()) for p in phases)) not in seen:
                seen.add(key)
                yield other

    @property
    def problem(self) -> Hashable:
        """Series with the same problem must have the same constant, whatever a rate hides in it."""
        return self.family, repr(sorted(self.conditions.items()))

    @property
    def _last(self) -> Trial | None:
        return self.trials[max(self.trials)] if self.trials else self.found_as

    @property
    def constant(self) -> float:
        """At its highest rung."""
        last = self._last
        return last.score if last and last.ratio is not None else -math.inf

    @property
    def is_steady(self) -> bool:
        """Whether the repeats on its last two rungs were alike, so that none has locked in."""
        last = [*self.trials.values()][-2:]
        return len(last) == 2 and all(e.error * math.sqrt(e.repeats) < 0.2 * e.score for e in last)

    @property
    def slope(self) -> float:
        """Of its last step on logarithmic axes, or else within its one game."""
        if len(self.trials) < 2:
            return self._last.slope if self._last else 0.0
        *_, before, last = (each.score for each in self.trials.values())
        return math.log(last / before, STEP) if min(before, last) > 0 else 0.5


def grown_from(step: Step) -> Iterator[Series]:
    """A table whose cells were changed is its own program, and is repeated to make it longer."""
    game = step.trial.candidate
    program = step.program or Program((Phase(len(game.table), game.table, groups=game.width),))
    if step.trial.score > 0:
        size = game.width, game.horizon
        series = Series(game.family, program, game.conditions, *size, found_as=step.trial)
        yield from series.in_every_way()


def plain_series(
    family: Family, conditions: Conditions, width: int, rng: np.random.Generator
) -> list[Series]:
    """Two or three steady phases at random: a short game does not show which will keep rising."""
    writer = Writer(rng, family.search.extra_columns, ())
    programs = [] if family.search.population else map(writer.plain_program, [1024] * _PLAIN)
    return [Series(family, each, conditions, width, 1024) for each in programs]


def textbook_series(
    family: Family, conditions: Conditions, width: int, is_brief: bool = False
) -> list[Series]:
    """Those of the known lower bounds and counterexamples. The first is the easiest game."""
    search, horizon = family.search, 1024
    writer = Writer(np.random.default_rng(0), search.extra_columns, ())

    def series(program: Program, stretch: float = 1.0, **keys: Any) -> Series:
        return Series(family, program, conditions, width, horizon, stretch, **keys)

    openings = [*writer.openings(search.population or horizon)]
    if search.population == 1:
        pairs, ties = writer.textbook(horizon, 1), writer.near_ties(horizon)
        near = [series(each, narrowing=0.5) for each in ties[1 :: 4 if is_brief else 2]]
        near += [] if is_brief else [series(ties[2], narrowing=each) for each in (1 / 4, 1 / 3)]
        for end in () if is_brief else (0.0, 1.0):  # where the variance shrinks with the gap
            near.append(series(openings[0].narrowed(0.2, end), narrowing=0.5, towards=end))
        near.append(series(openings[0].narrowed(0.6), narrowing=1 / 3))
        if not is_brief and (three := family.width_for(None, 3)) == 3 >= width:
            tie = series(writer.tie_above_the_rest(), narrowing=0.5, narrowed_part="first two")
            near.append(replace(tie, width=three))
        return [series(openings[0]), *map(series, pairs[: 2 if is_brief else None]), *near]
    if search.population:
        return [*map(series, openings[:3] if is_brief else writer.textbook(0, search.population))]
    reversals = [*writer.reversals(horizon)]
    kept = [*openings[:2], *reversals[2:4]] if is_brief else [*openings, *reversals]
    kept += writer.late_reversal(horizon), writer.last_wins(horizon)
    found = [*map(series, kept), series(writer.coins(horizon)), *map(series, writer.waves(horizon))]
    if not is_brief:
        found += series(writer.crossing(horizon), 0.5), series(writer.steady_beside_noisy(horizon))
    # A claim may need a condition, such as a margin, only to cover examples that are random.
    plain = family.with_plainest_data(conditions)
    found += [replace(series(each), conditions=plain) for each in writer.close_examples(horizon)]
    found.append(series(openings[0].narrowed(1 / horizon, 1.0), narrowing=1.0, towards=1.0))
    blown = partial(series, stretch=0.0, narrowed_part="longest phase")
    found.append(blown(writer.faint_lead_and_a_blow(horizon), narrowing=1.0, towards=0.0))
    if search.extra_columns:
        found.append(blown(writer.faint_examples_and_a_blow(horizon), narrowing=0.5, towards=0.5))
    if "delay" in family.choices:  # on the ladder of delays, each block then lasts two of them
        found += map(series, writer.waves(horizon, ROUNDS_PER_DELAY // 2))
    found += [series(each, 0.5) for each in openings[2 : 3 if is_brief else 5 : 2]]
    for program in writer.bursts(horizon, are_vectors=search.widths[0] == 1):
        burst = program.phases[0].burst
        period = program.phases[0].hold + burst
        if period < 200 or not (is_brief or search.overhead > 2):
            # Until the steps are small, a learner follows each burst and loses nothing by it.
            found.append(series(program, 0.0, shortest=period * max(_FEWEST_PERIODS, burst)))
    return found
