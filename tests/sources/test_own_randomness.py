"""A result is exact, or copied, only where the code can reach no dice of its own."""

import math
import os
import random
import time
from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from numpy.random import default_rng
from scipy import special, stats

from bench_core import ExpertsLearner, play, refute, run_suite
from bench_core.sources.own_randomness import own_randomness

SHARED = {"dice": [np.random.default_rng()]}


@cache
def helper():
    return random.Random().random()


def imports_for_itself():
    import secrets

    return secrets.randbelow(2)


@dataclass(frozen=True)
class Settings:
    rng: np.random.Generator | None = None


@pytest.mark.parametrize(
    ("method", "source", "has_fixed_seed"),
    [
        (lambda self: np.random.default_rng().random(), "default_rng", False),
        (lambda self: default_rng(), "default_rng", False),
        (lambda self: default_rng(self.seed), "default_rng", True),
        (lambda self: random.seed(0), "random.seed", True),
        (lambda self: [os.urandom(1) for _ in self], "urandom", False),
        (lambda self: stats.norm.rvs(random_state=0), "random_state= in <lambda>", True),
        (lambda self: stats.norm.rvs(random_state=self.rng), "in <lambda>", False),
        (lambda self: time.time(), "time.time", False),
        (lambda self: SHARED["dice"][0].random(), "Generator", False),
        (lambda self: helper(), "random.Random", False),
        (lambda self: imports_for_itself(), "secrets", False),
        (property(lambda self: id(self)), "builtins.id", False),
        (lambda self: self.rng.random() * np.exp(math.pi), None, False),
        (lambda self: special.softmax(np.linalg.norm(Settings())), None, False),
        (lambda self: time.sleep(0), None, False),
    ],
)
def test_what_a_class_can_reach(method, source, has_fixed_seed):
    base = type("Base", (ExpertsLearner,), {"predict": method, "__module__": __name__})
    found = own_randomness(type("Mine", (base,), {"__module__": __name__}))
    assert found.source.endswith(source) if source else found.source is None
    assert found.has_fixed_seed == has_fixed_seed


def test_a_fixed_seed_counts_only_where_play_can_come_to_it():
    class Shows(ExpertsLearner):
        @classmethod
        def demonstration(cls):
            return cls.draw()

        @staticmethod
        def draw():
            return default_rng(0).random()

    class Plays(Shows):
        def update(self, losses):
            self.demonstration()

    assert own_randomness(Shows).source and not own_randomness(Shows).has_fixed_seed
    assert own_randomness(Plays).has_fixed_seed


COIN = """
import numpy as np
from bench_core import ExpertsLearner

DICE = np.random.default_rng()

class Coin(ExpertsLearner):
    in_expectation = True

    def __init__(self, problem, share: float = 0.5):
        self.weights, self.share = np.eye(2)[{}.integers(2)], share

    def predict(self):
        return self.weights

    def update(self, losses):
        pass

    def bound(self, trace):
        return self.share * trace.rounds
"""
LOSSES = np.tile([0.0, 1.0], (10, 1))


def coin(folder, dice, declaration=""):
    (folder / "coin.py").write_text(COIN.format(dice) + declaration)
    return f"{folder / 'coin.py'}:Coin"


@pytest.mark.parametrize("dice", ["np.random.default_rng()", "DICE"])
def test_every_repeat_gets_luck_of_its_own(dice, tmp_path):
    learner = {"use": coin(tmp_path, dice), "share": [0.75, 0.1]}
    runs = run_suite({"learners": [learner], "sequences": [LOSSES]}, repeats=150, jobs=1).runs
    assert not runs.is_deterministic.any()
    assert 3 < runs.regret.mean() < 7
    assert runs.verdict.iloc[0] != "violated" and runs.verdict.iloc[-1] == "violated"


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("seed", [0, 1])
def test_a_fixed_seed_gives_no_mean_over_the_learners_luck(seed, tmp_path):
    learner = coin(tmp_path, f"np.random.default_rng({seed})")
    runs = run_suite({"learners": [learner], "sequences": [LOSSES]}, repeats=40).runs
    assert set(runs.verdict) == {"undecided"} and "`problem.rng`" in runs.reason[0]
    found = refute(learner, experts=2, games=300)
    assert found.verdict == "undecided" and "`problem.rng`" in str(found)


def test_an_adversary_that_sees_such_a_draw_is_outside_the_theorem(tmp_path):
    adversary = {"use": "hit-heaviest", "experts": 2}
    assert play(coin(tmp_path, "DICE"), adversary, 10).verdict == "not-applicable"


def test_an_author_can_vouch_for_the_code(tmp_path):
    assert play(coin(tmp_path, "DICE"), LOSSES).own_randomness.endswith("Generator")
    assert play(coin(tmp_path, "DICE", "NO_OWN_RANDOMNESS = True"), LOSSES).is_deterministic
