import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from bench_core import Ball, Box, CannotPlay, Loss, Pointwise, Simplex, Space, load_loss, play
from bench_core.errors import FoulPlay
from bench_core.game.comparators import minimum
from bench_core.game.comparators.minimum import minimise
from bench_core.settings.forecast.blends import best_blends
from tests.convex_programs import LOSSES, least_loss

DOMAINS = {"ball": Ball(6, 1.5), "box": Box(6, -0.5, 1), "simplex": Simplex(6), "space": Space(6)}
CASES = [
    (loss, domain, penalty)
    for loss in LOSSES
    for domain in DOMAINS
    for penalty in (0.0, 2.0)
    if (loss, domain, penalty) != ("linear", "space", 0.0)
]


def examples(loss, rows=200, columns=6):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(rows, columns))
    targets = features @ rng.normal(size=columns) + rng.normal(size=rows)
    return features, np.sign(targets) if loss.needs_classes else targets


def assert_brackets(bracket, optimum, width=1e-7):
    solver_error = 1e-7 * abs(optimum)
    assert bracket.lower - solver_error <= optimum <= bracket.upper + solver_error
    assert bracket.upper - bracket.lower <= width * abs(optimum)


def test_an_optimum_of_zero_on_the_boundary_is_no_foul():
    hinge = Pointwise(load_loss("hinge"))
    for x in np.random.default_rng(0).normal(size=(200, 1, 10)):
        bracket = minimise(x / np.linalg.norm(x), np.ones(1), hinge, Ball(10))
        assert 0 <= bracket.lower <= bracket.upper < 1e-12


@pytest.mark.parametrize(("name", "domain", "penalty"), CASES)
def test_the_bracket_is_narrow_and_contains_cvxpys_optimum(name, domain, penalty):
    loss, domain = Pointwise(load_loss(name)), DOMAINS[domain]
    features, targets = examples(loss.loss)
    bracket = minimise(features, targets, loss, domain, penalty)
    assert_brackets(bracket, least_loss(features, targets, name, domain, penalty))
    point = bracket.point
    assert domain.contains(point)
    paid = loss.values(features @ point, targets).sum() + penalty / 2 * point @ point
    assert bracket.upper == pytest.approx(paid, rel=1e-12)


@pytest.mark.parametrize("name", ["hinge", "logistic", "square", "absolute"])
@pytest.mark.parametrize("domain", ["ball", "space"])
@pytest.mark.parametrize("shape", ["repeated columns", "unequal scales", "sparse"])
def test_awkward_features(name, domain, shape):
    loss, domain = Pointwise(load_loss(name)), DOMAINS[domain]
    features, targets = examples(loss.loss)
    features = {
        "repeated columns": features[:, [0, 1, 2, 0, 1, 2]] * [1, 1, 1, 1, 2, 0],
        "unequal scales": features * np.logspace(-2, 3, 6),
        "sparse": sparse.csr_array(features * (features > 0.5)),
    }[shape]
    bracket = minimise(features, targets, loss, domain)
    assert_brackets(bracket, least_loss(features, targets, name, domain), width=1e-6)


@pytest.mark.parametrize("name", ["hinge", "logistic"])
def test_many_sparse_features(name):
    features = sparse.random_array((150, 700), density=0.03, rng=0, format="csr")
    targets = np.resize([1.0, -1.0], 150)
    bracket = minimise(features, targets, Pointwise(load_loss(name)), Ball(700, 3.0))
    assert_brackets(bracket, least_loss(features, targets, name, Ball(700, 3.0)), width=1e-6)


@pytest.mark.parametrize(("name", "power"), [("square", 2), ("absolute", 1), ("linear", 2)])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_units_do_not_matter(name, power, unit):
    loss = Pointwise(load_loss(name))
    features, targets = examples(loss.loss)
    bracket = minimise(features * unit, targets * unit, loss, Simplex(6))
    assert_brackets(bracket, least_loss(features, targets, name, Simplex(6)) * unit**power)


@pytest.mark.parametrize("name", ["hinge", "logistic", "square", "absolute"])
@pytest.mark.parametrize("domain", DOMAINS)
def test_a_search_that_goes_nowhere_is_still_sound(name, domain, monkeypatch):
    monkeypatch.setattr(minimum._Search, "_metric", lambda *_: 1e4 * np.eye(6))
    monkeypatch.setattr(minimum, "_SMOOTHING_STEPS", 1)
    monkeypatch.setattr(minimum, "_RESTARTS", 1)
    loss, domain = Pointwise(load_loss(name)), DOMAINS[domain]
    features, targets = examples(loss.loss)
    bracket = minimise(features, targets, loss, domain)
    assert_brackets(bracket, least_loss(features, targets, name, domain), width=np.inf)


def test_a_weak_direction_is_not_taken_for_a_flat_one():
    rng = np.random.default_rng(0)
    shared, hidden = rng.normal(size=(2, 200))
    features = np.column_stack([shared, shared + 1e-9 * hidden])
    bracket = minimise(features, hidden, Pointwise(load_loss("square")), Space(2))
    assert bracket.lower < 1e-6


class Huber(Loss):
    def value(self, prediction, target):
        error = abs(prediction - target)
        return error**2 if error < 1 else 2 * error - 1

    def slope(self, prediction, target):
        return 2 * min(max(prediction - target, -1), 1)


class Insensitive(Loss):
    def value(self, prediction, target):
        return max(abs(prediction - target) - 0.5, 0.0)

    def slope(self, prediction, target):
        return float(np.sign(prediction - target) * (abs(prediction - target) > 0.5))


@pytest.mark.parametrize(
    ("loss", "twin"),
    [
        (Huber(), lambda z, y: cp.huber(z - y)),
        (Insensitive(), lambda z, y: cp.pos(cp.abs(z - y) - 0.5)),
    ],
)
def test_a_loss_that_declares_only_its_value_and_slope(loss, twin):
    features, targets = examples(loss, rows=60)
    bracket = minimise(features, targets, Pointwise(loss), Ball(6))
    assert_brackets(bracket, least_loss(features, targets, twin, Ball(6)), width=1e-6)


def test_a_loss_that_falls_below_its_declared_minimum_is_refused():
    class Reward(Loss):
        def value(self, prediction, target):
            return -prediction * target

        def slope(self, prediction, target):
            return -target

    with pytest.raises(FoulPlay, match="below its `minimum` of 0"):
        minimise(*examples(Reward()), Pointwise(Reward()), Ball(6))


def test_a_loss_with_no_minimum_needs_a_boundary_or_a_penalty():
    loss = load_loss("linear")
    with pytest.raises(CannotPlay, match="bounded domain or a penalty"):
        minimise(*examples(loss), Pointwise(loss), Space(6))


def correlated_forecasts(error):
    rng = np.random.default_rng(0)
    outcomes = 60_000 + 8000 * np.sin(np.arange(600) / 20)
    errors = rng.normal(size=(600, 2)) @ rng.uniform(-0.5, 1, (2, 12))
    errors = error * (errors + 0.3 * rng.normal(size=(600, 12)))
    return outcomes[:, None] + errors, outcomes


@pytest.mark.parametrize("error", [500, 0.05])
def test_square_loss_blends_of_large_correlated_forecasts(error):
    forecasts, outcomes = correlated_forecasts(error)
    convex, linear = best_blends(forecasts, outcomes, Pointwise(load_loss("square")))
    errors = (forecasts - outcomes[:, None]) / error
    optimum = least_loss(errors, np.zeros(600), "square", Simplex(12)) * error**2
    assert convex.upper == pytest.approx(optimum, rel=1e-6)
    assert linear.upper == pytest.approx(np.linalg.lstsq(forecasts, outcomes)[1][0], rel=1e-6)


@pytest.mark.parametrize("error", [500, 0.05])
@pytest.mark.parametrize("tau", [0.5, 0.9])
def test_pinball_blends_of_large_correlated_forecasts(error, tau):
    forecasts, outcomes = correlated_forecasts(error)
    convex, linear = best_blends(forecasts, outcomes, Pointwise(load_loss("pinball", tau=tau)))
    errors = (forecasts - outcomes[:, None]) / error

    def pinball(z, y):
        return cp.maximum(tau * (y - z), (1 - tau) * (z - y))

    optimum = least_loss(errors, np.zeros(600), pinball, Simplex(12)) * error
    assert convex.upper == pytest.approx(optimum, rel=1e-6)
    basis = np.linalg.qr(forecasts)[0]
    dual = linprog(errors[:, 0], A_eq=basis.T, b_eq=np.zeros(12), bounds=(tau - 1, tau))
    assert linear.upper == pytest.approx(-dual.fun * error, rel=1e-6)


def test_a_linear_loss_whose_least_is_zero_at_a_corner_is_convex(tmp_path):
    (path := tmp_path / "t.csv").write_text("x_1,x_2,y\n0.0001,0.0,-0.01\n")
    table = {"use": "regression-table", "path": path, "target": "y"}
    outcome = play("ogd", table | {"loss": "linear", "domain": "simplex"}, compiled=False)
    assert outcome.comparator_loss == pytest.approx(0, abs=1e-18)
