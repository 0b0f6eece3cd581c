"""Violations that are hard to find or to explain, and what the search says of them."""

import numpy as np
import pytest

from bench_core import BanditLearner, ExpertsLearner, NotApplicable, refute

pytestmark = pytest.mark.usefixtures("in_process")


class PlainProd(ExpertsLearner):
    """Its theorem is true, but a weight that sinks to the least float never comes back."""

    compiled = True

    def __init__(self, problem):
        self.weights = np.full(problem.dimension, 1 / problem.dimension)

    def predict(self):
        return self.weights

    def update(self, losses):
        weights = self.weights * (1 - 0.2 * losses)
        self.weights = weights / weights.sum()

    def bound(self, trace):
        return np.log(len(self.weights)) / 0.2 + 0.2 * trace.rounds


class HalfTheSlope(ExpertsLearner):
    def __init__(self, problem):
        self.total = np.zeros(problem.dimension)

    def predict(self):
        weights = np.exp(-0.3 * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, losses):
        self.total += losses

    def bound(self, trace):
        return np.log(len(self.total)) / 0.3 + 0.3 * trace.rounds / 16


def test_a_violation_by_underflow_is_called_that():
    found = refute(PlainProd, experts=2)
    assert found.verdict == "violated"
    assert "underflowed" in found.finding


def test_a_wrong_slope_is_not_taken_for_an_additive_term_or_an_underflow():
    found = refute(HalfTheSlope)
    assert found.finding.endswith("so more than a small additive term is wrong")


class DropsTooSoon(BanditLearner):
    """Two arms in turn, until one leads by what a single test would call significant."""

    compiled, may_draw = True, False
    failure_probability, all_rounds_at_once = 0.05, True

    def __init__(self, problem):
        self.lead, self.pulls, self.chosen = 0.0, 0, -1

    def predict(self):
        return self.pulls % 2 if self.chosen < 0 else self.chosen

    def update(self, arm, reward):
        self.lead += reward if arm else -reward
        self.pulls += 1
        if self.chosen < 0 and arm == 1 and abs(self.lead) > 1.645 * (self.pulls / 4) ** 0.5:
            self.chosen = int(self.lead > 0)

    def bound(self, trace):
        if trace.gaps is None or not trace.gaps.any():
            raise NotApplicable("the arms need a gap")
        return 24 / trace.gaps.max() + 1


def test_a_failure_that_needs_a_near_tie_and_a_long_game_is_found():
    found = refute(DropsTooSoon, experts=2)
    assert found.verdict == "violated"
    assert found.share_above > 0.05


def test_a_rivals_game_is_drawn_through_many_rounds():
    found = refute("hedge", against="ml-poly", games=30)
    assert len(found.rival.curve["round"]) > 50
    assert found.excess == pytest.approx(found.outcome.regret - found.rival.regret)
