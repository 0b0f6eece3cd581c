"""Deciding whether a game really breaks a bound in expectation, or one with a probability.

The search picks games that look bad on a few seeds, so those seeds prove nothing. A suspect is
screened on more, and then judged on seeds that nothing has been chosen by.
"""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from bench_core.referee.outcome import Outcome
from bench_core.referee.repeats import doubling, needs_repeats
from bench_core.referee.verdicts import Verdict
from bench_core.registry.specifying import specify
from bench_core.runner.compiled_guard import difference
from bench_core.search.families import Candidate
from bench_core.search.judge import FRESH_SEEDS, SLOW_IN_PYTHON, Judge
from bench_core.search.trials import Trial
from bench_core.search.witness import as_replayed

FALSE_ALARMS = 0.01
"""The chance that a whole search refutes a true bound is at most this."""
_MOST_DOUBLINGS = 8
_MOST_IN_PYTHON = 300_000
"""Rounds. Of more repeats than that, those furthest above the bound are played again."""


class Confirmer:
    def __init__(self, judge: Judge, false_alarms: float) -> None:
        self._judge, self._false_alarms, self._attempts = judge, false_alarms, 0
        self._evidence: dict[Candidate, list[Outcome]] = {}

    def screened(self, candidate: Candidate) -> Trial:
        return self._judge(candidate, self._judge.new_seeds(len(FRESH_SEEDS)))

    def last_effort(self, suspect: Trial, effort: float, keeps_horizon: bool) -> Trial:
        """The final test of a game that still seems to break its bound when the search ends.

        Of the same game at several lengths, it takes the one that tells most for its cost.
        """
        game = suspect.candidate
        lengths = () if keeps_horizon else (game.horizon // 8, game.horizon // 3, 4 * game.horizon)
        others = [game.at_length(rounds) for rounds in lengths if rounds]

        def price(each: Candidate) -> float:
            return self._judge.price(each.family, each.width, each.horizon)

        def promise(trial: Trial) -> float:
            allowed = trial.outcome.failure_probability
            excess = (trial.share_above or 0) - allowed if allowed else (trial.ratio or 1) - 1
            return float(excess**2 / price(trial.candidate)) if trial.is_suspect(1) else 0.0

        affordable = (each for each in others if 60 * price(each) < effort)
        chosen = max([suspect, *map(self.screened, affordable)], key=promise)
        settled = self.confirmed(chosen.candidate, effort, is_last=True)
        return settled if settled.is_fault or chosen is suspect else suspect

    def confirmed(
        self, candidate: Candidate, work: float, is_last: bool = False, fewest: int = 0
    ) -> Trial:
        """Doubles the repeats until the referee decides, the excess is gone or the work is spent.

        Attempt n may raise a false alarm with chance 1 / 2n(n + 1) of the total, and the one that
        `is_last` with half of it. Each shares that among its doublings. The trial's outcome has the
        verdict, and the seed that gives it. Before the `fewest` repeats, no excess counts as gone.
        """
        judge, self._attempts = self._judge, self._attempts + 1
        share = 1 if is_last else 1 / (self._attempts * (self._attempts + 1))
        level = self._false_alarms * share / 2 / _MOST_DOUBLINGS
        sequence, seed = as_replayed(candidate), (judge.seed + self._attempts) % 2**32
        start, play = judge.work, partial(judge.play_repeats, candidate, sequence, seed=seed)
        for outcomes, verdict in islice(doubling(play, level), _MOST_DOUBLINGS):
            trial = judge.scored(candidate, outcomes)
            if trial.ends_search or not all(needs_repeats(each.row) for each in outcomes):
                return trial
            if verdict["verdict"] == Verdict.VIOLATED:
                self._evidence[candidate] = outcomes
                return replace(trial, outcome=_mean_outcome(outcomes, verdict))
            is_gone = len(outcomes) >= fewest and not trial.is_suspect(1)
            if is_gone or 2 * (judge.work - start) > work:
                break
        return trial

    def repeat_in_python(self, trial: Trial) -> None:
        """Tell the judge whether a result is the learner's own, if it was compiled unasked."""
        judge = self._judge
        if not judge.tries_compiling:
            return
        if trial.candidate.horizon > SLOW_IN_PYTHON and not trial.is_fault:
            start = trial.candidate.with_table(trial.candidate.table[:SLOW_IN_PYTHON])
            trial = judge(replace(start, horizon=SLOW_IN_PYTHON), range(1))
        candidate = trial.candidate
        outcomes = self._evidence.get(candidate, [trial.outcome])
        if trial.is_fault and trial.is_chance and trial.outcome.failure_probability:
            outcomes = [each for each in outcomes if each.exceeded_at]  # only they count against it
        if len(outcomes) * candidate.horizon > _MOST_IN_PYTHON:
            outcomes = sorted(outcomes, key=lambda each: -(each.bound_ratio or 0))
            outcomes = outcomes[: max(_MOST_IN_PYTHON // candidate.horizon, 2)]
        is_confirmed = trial.is_chance and trial.outcome.seed != judge.seed
        sequence = (
            as_replayed(candidate) if is_confirmed else specify("sequences", candidate.entry())
        )
        for first in (each for each in outcomes if each.compiled):
            again = judge.play(candidate, sequence, first.repeat, in_python=True, seed=first.seed)
            if again.status != "ok" or difference(first, again):
                judge.python_agrees = False
                return


def _mean_outcome(outcomes: list[Outcome], verdict: dict[str, object]) -> Outcome:
    """The first repeat's row with the verdict on them all, and their mean curves."""
    first = outcomes[0]
    means = {name: np.mean([each.curve[name] for each in outcomes], axis=0) for name in first.curve}
    return Outcome({**first.row, **verdict}, {"curves": means})
