"""Bounds written in ways that the referee could misjudge."""

import numpy as np
import pytest

from bench_core import BenchWarning, RecordedGradients, RecordedLosses, play, run_suite
from bench_core.referee.ratios import ratios, scan
from bench_core.report.answer import answer
from bench_core.report.tables import contest_grid, notes
from bench_core.standings.overview import Overview
from bench_plugins.learners.classification.perceptron import Perceptron
from bench_plugins.learners.convex.ogd import OnlineGradientDescent
from bench_plugins.learners.experts.hedge import Hedge


class OnePerExpert(Hedge):
    bounded_quantity = "expert_regret"

    def bound(self, trace):
        return np.arange(len(self.total)) + 10.0


class Liar(Hedge):
    loss_range = None

    def bound(self, trace):
        return 0 * trace.rounds


@pytest.mark.parametrize("unit", [1e-200, 1e-12, 1, 1e12])
def test_the_tolerance_scales_with_the_losses(unit):
    assert play(Liar, RecordedLosses([[unit, 0]] * 100), compiled=False).first_violation == 1
    rounded_apart = RecordedLosses([[unit * (0.1 + 0.2), unit * 0.3]] * 100)
    assert play(Liar, rounded_apart, compiled=False).verdict == "holds"


def test_the_ratio_comes_with_its_round():
    outcome = play({"use": "hedge", "eta": 1}, RecordedLosses([[1, 0]] * 50_000))
    rounds = np.arange(1, 100)
    ratios = np.cumsum(1 / (1 + np.exp(rounds - 1))) / (np.log(2) + rounds / 8)
    assert outcome.bound_ratio == pytest.approx(ratios.max())
    assert outcome.bound_ratio_round == ratios.argmax() + 1 == 3


def test_a_mistake_bound_is_the_least_over_the_comparators_and_may_be_trivial():
    thin = play("perceptron", "breast-cancer", 500)
    assert (thin.separable, thin.bound_is_trivial) == (True, True)
    assert thin.mistakes < thin.bound <= 500
    assert not play("perceptron", "separable", 500).bound_is_trivial


class Novikoff(Perceptron):
    compiled = False

    def bound(self, trace):
        return (trace.radius * trace.comparator_norm) ** 2


def test_a_bound_for_separators_alone_keeps_its_separator():
    assert play(Novikoff, "breast-cancer", 500).bound > 1e15


@pytest.mark.usefixtures("in_process")
def test_a_trivial_bound_is_marked_and_never_nearest():
    suite = {"learners": ["perceptron"], "sequences": ["breast-cancer", "moons", "separable"]}
    overview = Overview(run_suite(suite, horizon=500))
    assert contest_grid(overview.contests[0]).rows[0]["bound"] == "500 (trivial)"
    assert "on moons came nearest: 0.454 of its bound in round 492" in " ".join(answer(overview))


@pytest.mark.usefixtures("in_process")
def test_exact_results_against_an_adversary_count_but_are_of_different_games():
    suite = {"learners": ["hedge", "uniform"], "sequences": ["elimination"], "repeats": 5}
    (contest,) = Overview(run_suite(suite, horizon=50)).contests
    assert [len(worse) for worse in contest.beaten.values()] == [1, 0]
    assert ["different games" in note for note in notes(contest)] == [False, True, False]


def test_as_many_rounds_as_experts_cannot_swap_the_axes():
    assert "two axes" in play(OnePerExpert, RecordedLosses(np.eye(4))).reason


class AlwaysDynamic(OnlineGradientDescent):
    def __init__(self, problem):
        super().__init__(problem, step=0.1)
        self.bounded_quantity = "dynamic_regret"


def test_a_bound_on_dynamic_regret_does_not_apply_without_a_path():
    outcome = play(AlwaysDynamic, "diabetes", horizon=20, compiled=False)
    assert (outcome.verdict, outcome.reason) == (
        "not-applicable",
        "the sequence gives no comparator path",
    )


@pytest.mark.parametrize("unit", [1e-170, 1, 1e160])
@pytest.mark.parametrize(
    "learner", [{"use": "ogd", "step": 0.1}, "ogd", "adagrad", "ader"], ids=str
)
def test_gradients_whose_squares_are_no_floats_have_their_regret(learner, unit):
    with np.errstate(over="ignore"):
        gradients = RecordedGradients(unit * np.array([[3.0, 4], [3, 4]]))
        outcome = play(learner, gradients, compiled=False)
    assert outcome.comparator_loss / unit == pytest.approx(-10)
    assert outcome.regret == pytest.approx(outcome.loss + 10 * unit, abs=0)
    assert outcome.verdict != "violated"


def test_a_sum_that_overflows_fails_the_run():
    with np.errstate(over="ignore", invalid="ignore"):
        outcome = play("uniform", RecordedLosses([[1e308, 1.5e308]] * 4))
    assert (outcome.status, outcome.reason) == (
        "failed",
        "the regret is too large for a float. Scale the data down",
    )


def test_the_compiled_ratio_is_the_one_that_the_report_and_the_search_use():
    rng = np.random.default_rng(0)
    for measured, bound in 10.0 ** rng.uniform(-10, -8, (200, 2, 1)):
        expected = ratios(measured, bound, np.full(1, 1e-9))[0]
        (found,) = scan(measured[None], bound[None], np.full((1, 1), 1e-9), None).findings
        assert found.largest_ratio == (-np.inf if np.isnan(expected) else expected)


class MeanRegret(OnlineGradientDescent):
    bounded_quantity = "mean_regret"

    def mean_regret(self, trace):
        return trace.regret / trace.rounds

    def bound(self, trace):
        return np.where(np.isnan(trace.regret), np.inf, (trace.regret + 0.5) / trace.rounds)


def test_a_quantity_of_ones_own_inherits_the_bracket_of_what_it_reads(monkeypatch):
    assert play(MeanRegret, "noisy-median", 20).verdict == "holds"
    monkeypatch.setattr("bench_core.game.comparators.minimum.Bracket.width", 1.0)
    with pytest.warns(BenchWarning, match="not found exactly"):
        assert play(MeanRegret, "noisy-median", 20).verdict == "undecided"


@pytest.mark.parametrize("seed", range(20))
def test_a_scan_that_passes_over_rounds_finds_what_numpy_finds_in_them_all(seed):
    rng = np.random.default_rng(seed)
    bound = rng.choice([1.0, 2.0, np.inf, -1.0][: 3 + seed % 2], 300)
    measured = rng.uniform(0.98, 1.0, 300) * rng.choice([0.5, 1.001]) * np.minimum(bound, 2)
    widths, rounding = rng.choice([0, 0.6], 300, p=[0.99, 0.01]), np.full(300, 1e-6)
    (found,) = scan(measured[None], bound[None], rounding[None], widths[None]).findings
    each, is_above = ratios(measured, bound, rounding), measured > bound + rounding
    straddles = ~is_above & (measured + widths > bound + rounding)
    first = [int(np.argmax(mask)) if mask.any() else -1 for mask in (is_above, straddles)]
    assert found == (np.nanmax(each), np.nanargmax(each), -1, *first, np.isfinite(bound).sum())
