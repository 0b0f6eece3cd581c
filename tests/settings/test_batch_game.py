"""The referee judges a solver by its multipliers alone."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from bench_core import Iterate, RecordedClasses, RecordedTargets, play
from bench_plugins.learners.batch.svm import SVM

rng = np.random.default_rng(0)
FEATURES = rng.normal(size=(120, 2))
LABELS = np.where(FEATURES.prod(axis=1) + 0.3 * rng.normal(size=120) > 0, 1, -1)


def tampered(change):
    class Tampered(SVM):
        def solve(self, features, targets):
            *_, last = super().solve(features, targets)
            yield replace(last, **change(last))

    return play(Tampered, RecordedClasses(FEATURES, LABELS))


def test_the_certificate_of_a_known_iterate():
    class Fixed(SVM):
        def solve(self, features, targets):
            yield Iterate(1, multipliers=np.array([1, 0.75, 0.25, 0]), intercept=-0.5)

    # w = 1 + 0.75 + 1 = 2.75, so the margins are 3.25, 2.25, 10.5 and -0.5.
    points = RecordedClasses([[-1.0], [1.0], [4.0], [0.0]], [-1, 1, 1, 1])
    row = play({"use": Fixed, "kernel": "linear"}, points).row
    expected = {
        "objective": 2.75**2 / 2 + 1.5,
        "dual_objective": 2 - 2.75**2 / 2,
        "duality_gap": 2.75**2 - 0.5,
        "kkt_stationarity": 0,
        "kkt_dual_feasibility": 0,
        "kkt_primal_feasibility": 1.5,
        "kkt_complementary_slackness": 0.25 * 9.5,
        "support_vectors": 3,
        "support_vectors_on_margin": 2,
        "support_vectors_inside_margin": 1,
        "mistakes": 1,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert row["verdict"] == "violated"


@pytest.mark.parametrize(
    "change",
    [
        lambda last: {"multipliers": 0.8 * last.multipliers},
        lambda last: {"multipliers": 0 * last.multipliers},
        lambda last: {"intercept": last.intercept + 0.2},
    ],
)
def test_an_answer_that_is_not_optimal_violates_the_bound(change):
    assert tampered(change).verdict == "violated"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda last: {"multipliers": 1.01 * last.multipliers}, "must lie in [0, C]"),
        (lambda last: {"multipliers": last.multipliers * LABELS}, "must lie in [0, C]"),
        (lambda last: {"multipliers": last.multipliers * (LABELS > 0)}, "balance the two classes"),
        (lambda last: {"multipliers": last.multipliers[1:]}, "needs 120 multipliers"),
        (lambda last: {"multipliers": None}, "needs 120 multipliers"),
        (lambda last: {"intercept": np.nan}, "NaN"),
        (lambda last: {"iteration": 0}, "count upward"),
    ],
)
def test_an_answer_that_certifies_nothing_fails(change, reason):
    outcome = tampered(change)
    assert outcome.status == "failed" and reason in outcome.reason


def test_a_solvers_notes_cannot_replace_the_referees_columns():
    honest = tampered(lambda last: {})
    lying = tampered(lambda last: {"notes": {"duality_gap": 0, "mistakes": 0, "effort": 7}})
    assert (lying.duality_gap, lying.mistakes) == (honest.duality_gap, honest.mistakes)
    assert honest.verdict == "holds" and honest.mistakes > 0 and lying.effort == 7


def test_a_solver_cannot_relabel_the_referees_data():
    class Relabelling(SVM):
        def solve(self, features, targets):
            targets[:] = 1
            yield Iterate(1, multipliers=np.zeros(len(targets)), intercept=1.0)

    outcome = play(Relabelling, RecordedClasses(FEATURES, LABELS))
    assert (outcome.mistakes, outcome.verdict) == ((LABELS < 0).sum(), "violated")


def test_the_curve_brackets_the_optimum_and_closes():
    curve = play("svm", "label-noise", horizon=1800).curve
    assert len(curve["round"]) > 5 and curve["duality_gap"][-1] < 1e-3 * curve["duality_gap"][0]
    assert (np.diff(curve["dual_objective"]) > -1e-9).all()
    assert curve["dual_objective"].max() <= curve["objective"].min()


def test_held_out_error_and_the_boundary_are_those_of_svc(tmp_path):
    path = tmp_path / "points.csv"
    np.savetxt(path, np.c_[FEATURES, LABELS], delimiter=",", header="a,b,y", comments="")
    sequence = {"use": "labelled-table", "path": path, "label": "y", "test_fraction": 0.25}
    outcome = play({"use": "svm", "tolerance": 1e-8}, sequence)
    peer = SVC(gamma="auto", tol=1e-8).fit(FEATURES[:90], LABELS[:90])
    assert outcome.test_error == pytest.approx(1 - peer.score(FEATURES[90:], LABELS[90:]))
    surface, points = outcome.tables["surfaces"], outcome.tables["points"]
    expected = peer.decision_function(np.c_[surface["x1"], surface["x2"]])
    np.testing.assert_allclose(surface["score"], expected, atol=1e-4)
    np.testing.assert_array_equal(np.flatnonzero(points["multiplier"]), np.sort(peer.support_))


@pytest.mark.parametrize("penalty", [0.0, 0.01])
@pytest.mark.parametrize(("x", "y"), [(0.05, 0.01), (0.05, 0.1), (0.1, 0.01), (1.0, 1.0)])
def test_a_tight_bound_on_descent_is_not_broken_by_the_error_in_the_optimum(x, y, penalty):
    examples = RecordedTargets(np.full((20, 1), x), np.resize([1 + y, -1], 20))
    solver = {"use": "gradient-descent", "step": 0.001, "iterations": 3, "penalty": penalty}
    outcome = play(solver, examples)
    assert outcome.verdict == "holds" and outcome.bound_ratio > 0.999
