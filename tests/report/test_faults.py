"""Learners that break in some repeats: each fault is told, and no mean passes for a whole one."""

import numpy as np
import pandas as pd
import pytest

from bench_core import BenchWarning, ExpertsLearner, combine, run_suite
from bench_core.forecasting import wording
from bench_core.registry.docs import learner_statement
from bench_core.report import tables
from bench_core.report.answer import answer
from bench_core.report.findings import faults_in
from bench_core.report.gallery import Gallery
from bench_core.standings.overview import Overview

pytestmark = pytest.mark.usefixtures("in_process")


class Boast(ExpertsLearner):
    """Equal weights."""

    def __init__(self, problem):
        self.weights = np.full(problem.dimension, 1 / problem.dimension)

    def predict(self):
        return self.weights

    def update(self, losses):
        return

    def bound(self, trace):
        """Regret is at most 3."""
        return np.full(len(trace.rounds), 3.0)


class Broken(Boast):
    def update(self, losses):
        raise RuntimeError("boom")


class Flaky(Boast):
    def __init__(self, problem):
        super().__init__(problem)
        self.is_unlucky = problem.rng.random() < 0.5

    def update(self, losses):
        if self.is_unlucky:
            raise RuntimeError("boom")


def overview_of(*learners):
    suite = {"learners": list(learners), "sequences": [{"use": "iid-losses", "gap": 0.3}]}
    return Overview(run_suite(suite, horizon=100, repeats=10, seed=1))


def test_a_violation_hides_no_failure_and_is_told_by_its_earliest_round():
    overview = overview_of(Flaky)
    runs = overview.results.runs
    failed, earliest = (runs["status"] == "failed").sum(), runs["first_violation"].idxmin()
    assert 0 < failed < 10
    assert earliest != runs["first_violation"].first_valid_index()
    violation, failure = faults_in(overview.pairs)
    assert violation.reason.startswith(f"round {runs['first_violation'][earliest]}: ")
    assert violation.reason.endswith(f"(repeat {runs['repeat'][earliest]})")
    assert "boom" in failure.reason
    text = f"violated ({10 - failed} of 10), failed ({failed} of 10)"
    assert tables.contest_grid(overview.contests[0]).rows[0]["verdict"] == text
    line = answer(overview)[0]
    assert line.startswith(f"Flaky broke its bound on {violation.sequence}: {violation.reason}.")
    assert line.endswith(f"It also failed on {failure.sequence}: {failure.reason}.")


def test_lost_repeats_are_told_beside_the_table_the_figure_and_the_winner():
    overview = overview_of(Flaky, Broken, "hedge", "uniform")
    (contest,), (flaky, broken, *_) = overview.contests, overview.pairs
    regret, unranked = tables.notes(contest)[:2]
    kept = len(flaky.finished)
    assert "depending on the learner" not in regret
    assert f"{flaky.learner} ({kept} of 10 did) and {broken.learner} (0 of 10 did)" in unranked
    (drawing,) = Gallery(overview).of_contest(contest)
    assert drawing.note.endswith(f"Fewer finished: {kept} for {flaky.learner}.")
    assert "hedge is ahead in most games, among those that finished every repeat" in " ".join(
        answer(overview)
    )


def test_a_theorem_may_be_stated_by_the_docstring_of_bound():
    class Silent(Boast):
        def bound(self, trace):
            return trace.rounds

    class Stated(Boast):
        """Theorem: regret ≤ 3."""

    assert learner_statement(Boast) == "Equal weights.\n\nTheorem: Regret is at most 3."
    assert "no docstring states it" in learner_statement(Silent)
    assert learner_statement(Stated) == "Theorem: regret ≤ 3."


def test_a_combination_opens_with_the_rule_that_failed():
    table = pd.DataFrame({"y": [1, 2, 3], "a": [1, 3, 3], "b": [2, 2, 5]})
    with pytest.warns(BenchWarning, match="left out"):
        combination = combine(table, "y", learners=[Broken, "uniform"])
    ((name, reason),) = combination.left_out.items()
    assert "boom" in reason
    assert wording.answer(combination)[0] == f"{name} is left out: {reason}"
