"""The search on bounds that hold only in expectation."""

import math
import re

import numpy as np
import pytest

from bench_core import BanditLearner, ExpertsLearner, NotApplicable, refute
from bench_core.registry.pairing import setting_named
from bench_core.registry.specifying import specify
from bench_core.search import lock_ins
from bench_core.search.confirming import Confirmer
from bench_core.search.families import Candidate, families_of
from bench_core.search.judge import Budget, Judge


class CoinFlipper(ExpertsLearner):
    """Picks an expert at random, so its mean loss is exactly the experts' mean loss."""

    in_expectation = True
    bounded_quantity = "loss"

    def __init__(self, problem, factor: float = 1.0):
        self.rng, self.experts, self.factor = problem.rng, np.eye(problem.dimension), factor

    def predict(self):
        return self.experts[self.rng.integers(len(self.experts))]

    def update(self, losses):
        pass

    def bound(self, trace):
        return self.factor * trace.expert_loss.mean(axis=1)


@pytest.mark.parametrize("seed", range(2))
def test_a_bound_that_is_met_exactly_by_every_game_is_not_refuted(seed):
    assert not refute(CoinFlipper, experts=2, horizon=12, games=300, seed=seed).is_fault


def test_a_smaller_one_is_refuted_on_fresh_seeds():
    found = refute({"use": CoinFlipper, "factor": 0.7}, experts=2, horizon=12, games=1000)
    assert found.verdict == "violated"
    assert found.suite_keys["seed"] != 0
    assert math.isclose(found.ratio, 1 / 0.7, rel_tol=0.3)


class SometimesStuck(BanditLearner):
    """Pulls the first arm, but in a share of its games the second, for so many rounds."""

    compiled = in_expectation = True

    def __init__(self, problem, share: float, rounds: int):
        self.left = rounds * int(problem.rng.random() < share)

    def predict(self):
        return 1 if self.left > 0 else 0

    def update(self, arm, reward):
        self.left -= 1

    def bound(self, trace):
        return 100.0


class SeldomStuck(BanditLearner):
    """Explores and then commits, but in one game of 20 it keeps the worse of two arms."""

    compiled = in_expectation = True

    def __init__(self, problem):
        self.sums, self.t, self.is_unlucky = np.zeros(2), 0, problem.rng.random() < 0.05

    def predict(self):
        if self.t < 400:
            return self.t % 2
        return int((self.sums[1] > self.sums[0]) != self.is_unlucky)

    def update(self, arm, reward):
        self.sums[arm] += reward * (self.t < 400)
        self.t += 1

    def bound(self, trace):
        if trace.gaps is None:
            raise NotApplicable("the arms are not i.i.d.")
        return 1000.0 + trace.rounds * (trace.gaps.max() < 0.5)


@pytest.mark.parametrize(("rounds", "is_found"), [(10**9, True), (2_000, False)])
def test_a_rare_lock_in_gets_the_rounds_and_repeats_that_it_needs(rounds, is_found):
    learner = specify("learners", {"use": SometimesStuck, "share": 0.05, "rounds": rounds})
    _, arms = families_of(learner, setting_named("bandit"))
    game = Candidate(arms, arms.plainest, np.array([[0.25, 0.75]]), lock_ins.SHORT)
    judge = Judge(learner, 0, Budget(), "bound")
    judge.price = lambda family, width, horizon: 1_000 + horizon / 2
    found = lock_ins.confirmed_lock_in(judge, Confirmer(judge, 0.01), [game], effort=26e6)
    assert bool(found) == is_found
    if found:  # the mean regret is 0.05 × 0.5 a round, and the bound 100
        assert found.outcome.verdict == "violated"
        assert found.ratio == pytest.approx(found.candidate.horizon / 4_000, rel=0.5)
    else:
        assert judge.games < 100


def test_a_lock_in_that_is_too_rare_to_confirm_leaves_the_bound_undecided(monkeypatch):
    monkeypatch.setattr(lock_ins, "_TESTING", 0)
    monkeypatch.setattr("bench_core.search.request._PARTS", {3: ("long",)})
    monkeypatch.setattr("bench_core.search.request._USUAL_LANES", 0.001)
    monkeypatch.setattr("bench_core.search.exploring._LENGTHENING", {})
    found = refute(SeldomStuck, experts=2)
    assert found.verdict == "undecided" and found.ratio < 1
    (one_in,) = re.findall(r"one repeat in (\d+) never recovers", found.finding)
    assert 12 <= int(one_in) <= 35
