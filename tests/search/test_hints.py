"""What the search says of a violation's cause."""

import numpy as np
import pytest

from bench_core import ExpertsLearner, refute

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
