"""Losses that are not defined everywhere, against scipy's optimiser."""

import math
from collections import OrderedDict

import numpy as np
import pytest
from scipy.optimize import minimize

from bench_core import Ball, BenchWarning, ConvexSequence, Loss, Simplex, play, run_suite
from bench_core.report.tables import contest_grid
from bench_core.standings.overview import Overview
from bench_core.testing import check

PRICES = np.exp(0.01 + np.clip(np.random.default_rng(0).normal(0, 0.2, (300, 5)), -0.4, 0.4))


class Log(Loss):
    minimum, smoothness = -math.inf, 3.0

    def value(self, prediction, target):
        return -math.log(prediction)

    def slope(self, prediction, target):
        return -1 / prediction

    def exp_concavity(self, largest_prediction, largest_target):
        return 1.0


class DeclaredLog(Log):
    defined_on = (0, math.inf)


class LogWithNoSmoothness(DeclaredLog):
    smoothness = None


class Market(ConvexSequence):
    lipschitz = 20.0

    def __init__(self, loss, prices=PRICES, domain=Simplex):
        self.loss, self.prices, self.domain = loss, prices, domain(prices.shape[1])
        self.length, self.dimension = prices.shape

    def block(self, start, stop):
        return self.prices[start:stop], np.zeros(stop - start)


@pytest.mark.parametrize("loss", [Log, DeclaredLog, LogWithNoSmoothness])
def test_the_best_portfolio_is_found(loss):
    best = minimize(
        lambda weights: -np.log(PRICES @ weights).sum(),
        np.full(5, 0.2),
        bounds=[(0, 1)] * 5,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-13,
    )
    outcome = play("exponentiated-gradient", Market(loss()), compiled=False)
    assert outcome.comparator_loss == pytest.approx(best.fun, abs=1e-5)
    assert outcome.comparator_uncertainty < 1e-4


@pytest.mark.parametrize("loss", [DeclaredLog, LogWithNoSmoothness])
def test_a_horse_race_whose_corners_lose_everything_has_kellys_answer(loss):
    winners = np.eye(2)[[0, 0, 0, 1] * 10]
    outcome = play("exponentiated-gradient", Market(loss(), winners), compiled=False)
    assert outcome.comparator_loss == pytest.approx(-30 * math.log(0.75) - 10 * math.log(0.25))


def test_a_custom_sequence_gets_the_constants_of_its_loss():
    assert play("online-newton-step", Market(Log()), compiled=False).verdict == "holds"


def test_a_domain_that_leaves_the_loss_is_skipped():
    outcome = play("ogd", Market(DeclaredLog(), domain=Ball), compiled=False)
    assert outcome.status == "skipped"
    assert "defined between 0 and inf" in outcome.reason


def test_the_checks_keep_to_where_a_loss_is_defined():
    assert {finding.status for finding in check(DeclaredLog)} == {"passed"}
    assert all("`defined_on" in finding.message for finding in check(Log))


@pytest.mark.usefixtures("in_process")
def test_a_search_that_stops_short_is_shown_as_a_range(monkeypatch):
    suite = {"learners": ["ogd"], "sequences": [{"use": "linear-targets", "loss": "absolute"}]}
    exact = run_suite(suite, horizon=37).runs["regret"].item()
    monkeypatch.setattr("bench_core.game.comparators.minimum._SMOOTHING_STEPS", 1)
    monkeypatch.setattr("bench_core.game.comparators.memory._recent", OrderedDict())
    with pytest.warns(BenchWarning, match="not found exactly"):
        (contest,) = Overview(run_suite(suite, horizon=37)).contests
    low, high = map(float, contest_grid(contest).rows[0]["regret"].split(" to "))
    assert low < exact < high
