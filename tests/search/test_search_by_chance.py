"""The search on bounds that hold only in expectation."""

import math

import numpy as np
import pytest

from bench_core import BanditLearner, ExpertsLearner, refute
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
