"""What a report states, against scipy and values worked by hand."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from bench_core import run_suite
from bench_core.report import sweeps, tables
from bench_core.report.findings import faults_in
from bench_core.standings.overview import Overview
from tests.support import plugin

pytestmark = pytest.mark.usefixtures("in_process")


def overview_of(learners, sequences, **keys):
    return Overview(run_suite({"learners": learners, "sequences": sequences, **keys}))


def test_means_intervals_and_significance_match_scipy():
    rates = [0.05, 0.3, 3, 10, 30]
    overview = overview_of([{"use": "hedge", "eta": rates}], ["iid-losses"], repeats=8, horizon=300)
    (contest,) = overview.contests
    regrets = overview.results.runs["regret"].to_numpy().reshape(5, 8)
    for pair, own in zip(contest.pairs, regrets, strict=True):
        low, high = stats.t.interval(0.95, 7, own.mean(), stats.sem(own))
        assert (pair.mean("regret"), pair.interval("regret")) == pytest.approx(
            ((low + high) / 2, (high - low) / 2)
        )

    duels = combinations(np.argsort(regrets.mean(axis=1)), 2)
    tests = sorted((stats.ttest_rel(regrets[a], regrets[b]).pvalue, a, b) for a, b in duels)
    expected = set()
    for place, (p_value, a, b) in enumerate(tests):
        if p_value * (len(tests) - place) >= 0.05:
            break
        expected.add((contest.pairs[a], contest.pairs[b]))
    assert 0 < len(expected) < len(tests)
    assert {(a, b) for a, worse in contest.beaten.items() for b in worse} == expected


def test_one_repeat_is_never_significant_and_equals_share_a_rank():
    learners = ["hedge", plugin("claims", "Hedge"), "follow-the-leader"]
    (contest,) = overview_of(learners, ["iid-losses"], horizon=1000).contests
    assert list(contest.ranks.values()) == [1, 2, 2]
    assert not any(contest.beaten.values())


def test_a_learner_that_lost_a_repeat_is_not_ranked():
    results = run_suite(
        {"learners": ["hedge", "uniform"], "sequences": ["fair-coins"], "repeats": 3}
    )
    results.runs.loc[0, ["status", "reason"]] = "failed", "it crashed"
    overview = Overview(results)
    assert [pair.learner for pair in overview.contests[0].ranked] == ["uniform"]
    assert [pair.verdict_text for pair in faults_in(overview.pairs)] == ["failed (1 of 3)"]


def test_fitted_exponents_are_the_known_ones():
    overview = overview_of(
        ["hedge", "follow-the-leader"], ["leader-trap"], horizon=[1000, 2000, 4000]
    )
    (sweep,) = sweeps.sequence_sweeps(overview.contests)
    hedge, leader = map(sweep.rate, sweep.lines.values())
    assert (hedge.exponent, hedge.of_bound) == pytest.approx((0.5, 0.5), abs=0.015)
    assert (leader.exponent, leader.of_bound) == pytest.approx((1, 1), abs=0.001)
    assert sweeps.rate_within(overview.pairs[-1], "regret").exponent == pytest.approx(1, abs=0.002)


def test_a_parameter_inside_a_kernel_is_a_sweep():
    learner = {"use": "kernel-perceptron", "kernel": {"use": "rbf", "gamma": [10, 1]}}
    (sweep,) = sweeps.learner_sweeps(overview_of([learner], ["xor"], horizon=30).contests[0])
    assert sweep.parameter == "kernel.gamma"
    assert [value for line in sweep.lines.values() for value, _ in line] == [1, 10]


def test_settings_on_one_sequence_are_ranked_apart():
    overview = overview_of(["perceptron", "winnow", "ogd"], ["separable"], horizon=30)
    assert [(c.title, c.metric) for c in overview.contests] == [
        ("separable: classifiers", "mistakes"),
        ("separable: convex learners", "regret"),
    ]


def test_a_bound_in_expectation_shows_the_ratio_of_the_mean():
    overview = overview_of(["sgd"], ["noisy-median"], horizon=50, repeats=6)
    curves = overview.results.curves
    expected = (curves["measured"] / curves["bound"]).groupby(curves["round"]).mean().max()
    assert tables.summary_frame(overview)["bound_ratio"].item() == pytest.approx(expected)
