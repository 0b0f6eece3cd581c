"""The search proper: a local search at each size, with the budget shared among the sizes."""

from collections.abc import Generator, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from bench_core.search.draws import pick
from bench_core.search.families import Conditions, Family
from bench_core.search.judge import Judge
from bench_core.search.niches import Niche, Step
from bench_core.search.programs import Program
from bench_core.search.proposing import Proposal, Proposer, distinct
from bench_core.search.trials import Trial
from bench_core.search.writing import Writer

_PATIENCE = 30
_SHORTEST_TEXTBOOK, _LONGEST_TEXTBOOK = 256, 4_000


class Climb:
    """Iterate it for an endless series of trials."""

    def __init__(
        self, judge: Judge, niches: list[Niche], rng: np.random.Generator, sparring_limit: float
    ) -> None:
        """`sparring_limit` is the most work that writing one game's reactions may take."""
        self.judge, self.niches, self.rng = judge, niches, rng
        self._proposer = Proposer(judge, niches, rng, sparring_limit)
        for niche in niches:
            niche.steps = self._steps(niche)
            # Large games wait until the small ones have found something to try on them.
            rounds = int(niche.longest(judge, niche.widths[0]))
            niche.spent = 4 * judge.price(niche.family, niche.widths[0], rounds)

    def __iter__(self) -> Iterator[Trial]:
        while True:
            niche, before = min(self.niches, key=self._turn), self.judge.work
            gained_at = niche.spent_at_gain
            trial = self._follow_lead(niche) if niche.lead else next(niche.steps)
            if niche.spent_at_gain > gained_at and niche.best is niche.best_program:
                for other in self.niches:
                    if other.follows(niche) and niche.score > 1.1 * other.score:
                        other.lead = niche.best
            niche.spent += self.judge.work - before
            yield trial

    def _follow_lead(self, niche: Niche) -> Trial:
        """If a neighbour's program does better here than any so far, the climb moves to it."""
        lead, niche.lead = niche.lead, None
        assert lead and lead.program
        like = lead.trial.candidate
        width, horizon = niche.fitted(self.judge, like.width, like.horizon)
        width, horizon = (width, 4 * horizon) if horizon > like.horizon else (2 * width, horizon)
        width, horizon = niche.fitted(self.judge, width, horizon)
        rows = len(like.table) if niche.family.search.population else horizon
        program = lead.program.resized(rows, pick(self.rng, [0.5, 1]))
        niche.note(step := self.played(niche, program, like.conditions, width, horizon))
        if niche.best is step and niche.is_begun:
            niche.steps = chain(self._climbed(niche, step), niche.steps)
        return step.trial

    def from_step(self, niche: Niche, step: Step) -> Iterator[Trial]:
        """Without end: episodes that climb from a given game, or from the best that came of it."""
        niche.note(step)
        while niche.best:
            yield from self._climbed(niche, pick(self.rng, [step, niche.best]))

    def correct(self, trial: Trial) -> None:
        """Replace a lucky score of a game of chance with one from more repeats."""
        for niche in self.niches:
            for name in ("best", "best_program"):
                if (step := getattr(niche, name)) and step.trial.candidate is trial.candidate:
                    setattr(niche, name, step._replace(trial=trial))

    @staticmethod
    def _turn(niche: Niche) -> float:
        """A niche that is near the bound, or still gains, gets more work. None is starved."""
        known = [step.trial for step in (niche.best, niche.lead) if step and step.trial.ratio]
        ratio = max((trial.score for trial in known), default=0.5)
        # A bound that is tight at one far value says nothing of how it fares at another.
        nearness = 1.0 if niche.held else 0.25 + min(max(ratio, 0), 1) ** 2
        return (3 * niche.spent - 2 * niche.spent_at_gain) / nearness / niche.weight

    def _steps(self, niche: Niche) -> Iterator[Trial]:
        """Episodes: the best of a few starts, or the best so far, climbs until it stalls."""
        rng = self.rng
        while True:
            tried = []
            for step in self._in_batches(self._proposer.starts(niche)):
                tried.append(step)
                niche.note(step)
                yield step.trial
            resumed = pick(rng, [None, None, None, niche.best, niche.best_program])
            start = resumed or max(tried, key=lambda s: s.trial.score)
            if niche.swept and start.program and rng.random() < 0.5:
                start = yield from self._swept(niche, start)
            yield from self._climbed(niche, start)

    def _swept(self, niche: Niche, best: Step) -> Generator[Trial, None, Step]:
        """The same program under the best value of each condition in turn."""
        program, size = best.program, (best.trial.candidate.width, best.trial.candidate.horizon)
        assert program
        for name in self.rng.permutation([n for n in niche.swept if n not in niche.held]).tolist():
            conditions = best.trial.candidate.conditions
            for value in (each for each in niche.swept[name] if each != conditions[name]):
                niche.note(step := self.played(niche, program, {**conditions, name: value}, *size))
                best = step if step.trial.score > best.trial.score else best
                yield step.trial
        return best

    def _climbed(self, niche: Niche, current: Step) -> Iterator[Trial]:
        """The longer that no neighbour has gained, the more of them are tried at once."""
        stalled, idle = 0, 0
        while stalled < _PATIENCE:
            count = min(idle, _PATIENCE - stalled, self.judge.at_once(current.trial.candidate)) or 1
            steps = self._judged([self._proposer.neighbour(niche, current) for _ in range(count)])
            for step in steps:
                niche.note(step)
                yield step.trial
            step = max(steps, key=lambda each: each.trial.score)
            gain = step.trial.score - current.trial.score
            stalled = 0 if gain > 2e-3 * abs(current.trial.score) else stalled + len(steps)
            idle = 0 if gain > 0 else idle + len(steps)
            current = step if gain >= 0 else current

    def textbook_games(self, family: Family, work: float) -> Iterator[Trial]:
        """The textbook games with two actions, under the plainest conditions.

        The climb plays such games too, but at sizes and under conditions that are drawn by lot.
        """
        own = [n for n in self.niches if n.family is family and n.widths[0] <= 2 <= n.widths[1]]
        writer, population = (
            Writer(self.rng, family.search.extra_columns, ()),
            family.search.population,
        )
        horizon = min(_LONGEST_TEXTBOOK, max((each.horizons[1] for each in own), default=1))
        games = len(distinct(writer.textbook(horizon, population), 2))
        while horizon > _SHORTEST_TEXTBOOK and games * self.judge.price(family, 2, horizon) > work:
            horizon = horizon * 3 // 4
        for niche in (n for n in own if n.horizons[0] <= horizon <= n.horizons[1]):
            for program in distinct(writer.textbook(horizon, population), 2):
                niche.note(step := self.played(niche, program, niche.conditions[0], 2, horizon))
                yield step.trial
        if population == 1 and own:
            niche = max(own, key=lambda each: each.horizons[1])
            size = niche.fitted(self.judge, 2, niche.horizons[1])
            for program in writer.near_ties(size[1]):
                niche.note(step := self.played(niche, program, niche.conditions[0], *size))
                yield step.trial

    def played(
        self, niche: Niche, program: Program, conditions: Conditions, width: int, horizon: int
    ) -> Step:
        return self._judged([self._proposer.game(niche, program, conditions, width, horizon)])[0]

    def _judged(self, proposals: Sequence[Proposal]) -> list[Step]:
        trials = self.judge.each_of([each.candidate for each in proposals])
        return list(map(Step, trials, (each.program for each in proposals)))

    def _in_batches(self, proposals: Iterator[Proposal]) -> Iterator[Step]:
        """Games that do not depend on each other's results."""
        for first in proposals:
            others = islice(proposals, self.judge.at_once(first.candidate) - 1)
            yield from self._judged([first, *others])
