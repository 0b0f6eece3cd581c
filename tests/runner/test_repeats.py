"""Quick repeats travel together, and a game with no luck in it is not played again."""

import pytest

from bench_core import run_suite
from tests.support import assert_same_numbers

LEARNERS = """
import os
from pathlib import Path

import numpy as np
from bench_core import ExpertsLearner

class Counted(ExpertsLearner):
    def __init__(self, problem):
        self.weights, self.rng = np.array([0.5, 0.5]), problem.rng

    def predict(self):
        return self.weights

    def update(self, losses):
        with Path(__file__).with_name("rounds.txt").open("a") as file:
            file.write(".")

class OwnGenerator(Counted):
    def predict(self):
        return np.random.default_rng().dirichlet([1, 1])

class SometimesDies(Counted):
    def predict(self):
        if self.rng.random() < 0.1:
            os._exit(1)
        return self.weights
"""


@pytest.fixture
def suite_of(tmp_path):
    (tmp_path / "mine.py").write_text(LEARNERS)
    return lambda name, repeats: {
        "learners": [f"{tmp_path}/mine.py:{name}"],
        "sequences": ["leader-trap"],
        "horizon": 1,
        "repeats": repeats,
    }


def test_a_game_without_luck_keeps_its_rows_and_is_not_played_again(suite_of, tmp_path, request):
    copied = run_suite(suite_of("Counted", 40), jobs=1)
    assert len((tmp_path / "rounds.txt").read_text()) == 2
    assert copied.runs["repeat"].tolist() == list(range(40)) and copied.runs["run_id"].is_unique
    request.getfixturevalue("in_process")
    assert_same_numbers(copied, run_suite(suite_of("Counted", 40)))


def test_a_generator_that_the_referee_cannot_see_still_gets_every_repeat(suite_of):
    assert run_suite(suite_of("OwnGenerator", 12), jobs=1).runs["loss"].nunique() == 12


def test_a_death_among_quick_runs_costs_only_its_own(suite_of, monkeypatch):
    together = run_suite(suite_of("SometimesDies", 16), jobs=1).runs["status"]
    monkeypatch.setattr("bench_core.runner.local._SECONDS_TOGETHER", 0)
    alone = run_suite(suite_of("SometimesDies", 16), jobs=1).runs["status"]
    assert together.equals(alone) and set(alone[2:]) == {"ok", "failed"}
