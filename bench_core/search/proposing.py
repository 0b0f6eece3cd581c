"""The games that a climb tries: some to start from, and the neighbours of the one that it has."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bench_core.search import sparring
from bench_core.search.costs import GAME
from bench_core.search.draws import log_uniform, pick
from bench_core.search.families import Candidate, Conditions, Family
from bench_core.search.judge import Judge
from bench_core.search.moves import with_random_edit
from bench_core.search.niches import Niche, SizeRange, Step
from bench_core.search.programs import Program
from bench_core.search.writing import Writer

_CELLWISE = 400
"""Up to this many cells, changing single ones is worth as much as changing the program."""
_STARTS = 8


class Proposal(NamedTuple):
    """A game that has not been played yet."""

    candidate: Candidate
    program: Program | None


class Proposer:
    """Draws the games of a climb over some niches."""

    def __init__(
        self, judge: Judge, niches: list[Niche], rng: np.random.Generator, sparring_limit: float
    ) -> None:
        """`sparring_limit` is the most work that writing one game's reactions may take."""
        self.judge, self.niches, self.rng = judge, niches, rng
        self._sparring_limit = sparring_limit

    def _openings(self, niche: Niche, size: SizeRange) -> list[Program]:
        writer, rows = self._writer(niche), self._rows(niche, size[1])
        if niche.family.search.population:  # with so few rows, many openings are one game
            return distinct(writer.openings(rows), size[0])
        return [
            *(writer.reversals(rows) if niche.is_long_and_narrow else ()),
            *writer.openings(rows),
        ]

    def starts(self, niche: Niche) -> Iterator[Proposal]:
        """Other niches' best programs, the openings and random programs.

        The first episode and half of the others keep to conditions drawn by lot, often near the
        plainest, or those that flatter the first games would be the only ones ever climbed.
        """
        rng, is_first, plainest = self.rng, not niche.is_begun, niche.conditions[0]
        niche.is_begun = True
        kin = (each.best_program for each in self.niches if each.family is niche.family)
        others = [step for step in kin if step and step.trial.score > -math.inf]
        drawn = self._varied(niche, pick(rng, niche.conditions))
        drawn = pick(rng, [drawn, plainest if is_first else drawn, self._varied(niche, plainest)])
        is_by_lot = not others or is_first or rng.random() < 0.5
        conditions = drawn if is_by_lot else self._promising(others).trial.candidate.conditions
        size = self._size(niche, largest=is_first or rng.random() < 0.2)
        openings = self._openings(niche, size)
        if is_first and conditions != plainest:  # the textbook game is never left to the lot
            first = next(self._writer(niche).openings(self._rows(niche, size[1])))
            yield self.game(niche, first, plainest, *size)
        for place in range(_STARTS + len(openings) * is_first):
            if others and place % 3 == 0:
                source = self._promising(others)
                assert source.program
                program = source.program.resized(self._rows(niche, size[1]), pick(rng, [0, 0.5, 1]))
                theirs = source.trial.candidate.conditions
                is_kept = is_by_lot and not (is_first and place % 2)
                yield self.game(niche, program, conditions if is_kept else theirs, *size)
            elif openings and (is_first or place == 1):
                opening = openings.pop(0 if is_first else rng.integers(len(openings)))
                yield self.game(niche, opening, conditions, *size)
            else:
                other = self._size(niche, largest=rng.random() < 0.2)
                writer, rows = self._writer(niche), self._rows(niche, other[1])
                is_plain = niche.is_long_and_narrow and rng.random() < 0.4
                program = writer.plain_program(rows) if is_plain else writer.program(rows)
                yield self.game(niche, program, conditions, *other)

    def _promising(self, others: list[Step]) -> Step:
        return max((others[i] for i in self.rng.integers(len(others), size=3)), key=_worth)

    def _at_its_length(self, niche: Niche, program: Program, like: Candidate) -> Proposal:
        is_drawn = niche.family.search.population
        size = niche.fitted(self.judge, like.width, like.horizon if is_drawn else program.rounds)
        program = program.resized(len(like.table) if is_drawn else size[1], 1)
        return self.game(niche, program, like.conditions, *size)

    def neighbour(self, niche: Niche, step: Step) -> Proposal:
        rng, candidate, program = self.rng, step.trial.candidate, step.program
        conditions, width, horizon = candidate.conditions, candidate.width, candidate.horizon
        population, move = niche.family.search.population, rng.random()
        if move < 0.15 and (varied := self._varied(niche, conditions)) != conditions:
            if program:
                return self.game(niche, program, varied, width, horizon)
            return Proposal(replace(candidate, conditions=varied), None)
        cellwise = 0.3 if candidate.table.size <= _CELLWISE and horizon <= 32 else 0.03
        if not program or rng.random() < cellwise:
            changed = with_random_edit(
                candidate, (1, population) if population else niche.horizons, rng
            )
            if population and move < 0.3:
                changed = replace(changed, horizon=self._size_near(niche, width, horizon)[1])
            return Proposal(changed, None)
        writer = self._writer(niche)
        if move < 0.27 and (size := self._size_near(niche, width, horizon)) != (width, horizon):
            program = program if population else program.resized(size[1], pick(rng, [0, 0.5, 1]))
            return self.game(niche, program, conditions, *size)
        if move > 0.85 and not population:
            return self._at_its_length(niche, writer.stretched(program), candidate)
        return self.game(niche, writer.rewritten(program), conditions, width, horizon)

    def game(
        self, niche: Niche, program: Program, conditions: Conditions, width: int, horizon: int
    ) -> Proposal:
        size, conditions = (width, horizon), {**conditions, **niche.held}
        game = written(self.judge, niche.family, program, conditions, *size, self._sparring_limit)
        return Proposal(game, program)

    def _writer(self, niche: Niche) -> Writer:
        """A reaction to one seed's draws says nothing of the next, so games of chance get none."""
        search, reactions = niche.family.search, []
        if search.sparring and not any(n.best and n.best.trial.repeats > 1 for n in self.niches):
            reactions = [*search.sparring.reactions, sparring.GREEDY]
        return Writer(self.rng, search.extra_columns, reactions)

    def _rows(self, niche: Niche, horizon: int) -> int:
        population = niche.family.search.population
        return log_uniform(self.rng, min(2, population), population) if population else horizon

    def _size(self, niche: Niche, largest: bool) -> SizeRange:
        if largest:
            return niche.fitted(self.judge, niche.widths[1], niche.horizons[1])
        width = log_uniform(self.rng, *niche.widths)
        width = pick(self.rng, [width, 1 << (width - 1).bit_length()])
        return niche.fitted(self.judge, width, log_uniform(self.rng, *niche.horizons))

    def _size_near(self, niche: Niche, width: int, horizon: int) -> SizeRange:
        factor, step = self.rng.lognormal(0, 0.5), pick(self.rng, [-1, 1])
        if self.rng.random() < 0.4:
            return niche.fitted(self.judge, round(width * factor) + step, horizon)
        return niche.fitted(self.judge, width, round(horizon * factor) + step)

    def _varied(self, niche: Niche, conditions: Conditions) -> Conditions:
        """With one condition as it is in another game to which the theorem applied."""
        other = pick(self.rng, niche.conditions)
        differing = [
            name for name in conditions if other.get(name, conditions[name]) != conditions[name]
        ]
        differing = [name for name in differing if name not in niche.held]
        name = pick(self.rng, differing) if differing else None
        return {**conditions, name: other[name]} if name else conditions


def written(
    judge: Judge,
    family: Family,
    program: Program,
    conditions: Conditions,
    width: int,
    horizon: int,
    sparring_limit: float = math.inf,
) -> Candidate:
    """A program's game. Its reactions are left out if they would take more work than the limit."""
    candidate = Candidate(family, conditions, _table(program, width), horizon)
    work = sparring.price(program) * judge.costs[family].of_round(width).interpreted
    if 0 < work <= sparring_limit and (learner := judge.learner_for(candidate)):
        judge.work += work + GAME / 2
        return sparring.reacted(candidate, program, learner, judge.seed)
    return candidate


def _table(program: Program, width: int) -> np.ndarray:
    """Written in place, since fresh memory is most of what a large table costs."""
    phases = program.unrolled()
    table, start = np.empty((sum(each.rounds for each in phases), width + phases[0].extras)), 0
    for phase in phases:
        phase.write(width, table[start : (start := start + phase.rounds)])
    return table


def distinct(programs: Iterable[Program], width: int) -> list[Program]:
    """One program for each table that they write."""
    return [*{_table(each, width).tobytes(): each for each in programs}.values()]


def _worth(step: Step) -> float:
    """A large game that comes near the bound is a better lead than a tiny one that meets it."""
    return step.trial.score * math.log(3 + step.trial.candidate.horizon) ** 0.5
