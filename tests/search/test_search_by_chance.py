"""The search on bounds that hold only in expectation."""

import math

import numpy as np
import pytest

from bench_core import ExpertsLearner, refute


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
