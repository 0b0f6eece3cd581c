import numpy as np
import pytest
from scipy import sparse

from bench_core import (
    Ball,
    BenchWarning,
    Box,
    ConvexLearner,
    ConvexSequence,
    Problem,
    RecordedClasses,
    RecordedGradients,
    RecordedTargets,
    Regressor,
    Setup,
    Simplex,
    load_loss,
    play,
)
from bench_core.settings.convex import example_losses
from tests.convex_programs import least_loss

FEATURES = np.random.default_rng(0).normal(size=(40, 3))
TARGETS = FEATURES @ [0.5, -1, 0.2] + np.random.default_rng(1).normal(size=40)
LABELS = np.sign(TARGETS)
POINTS = np.random.default_rng(2).dirichlet(np.ones(3), size=80)

HUBER = """
from bench_core import Loss

class Huber(Loss):
    def __init__(self, delta: float = 1.0):
        self.delta = delta

    def value(self, prediction, target):
        error = abs(prediction - target)
        return error**2 if error < self.delta else self.delta * (2 * error - self.delta)

    def slope(self, prediction, target):
        return 2 * min(max(prediction - target, -self.delta), self.delta)

    def lipschitz(self, largest_prediction, largest_target):
        return 2 * self.delta
"""


class Classes(RecordedClasses):
    def __init__(self, setup: Setup):
        super().__init__(FEATURES, LABELS)


class Targets(RecordedTargets):
    def __init__(self, setup: Setup):
        super().__init__(FEATURES, TARGETS)


def scripted(points=POINTS, limit=None, quantity="regret"):
    """A learner that plays these points in turn, and keeps the gradients that it is shown."""

    class Scripted(ConvexLearner):
        bounded_quantity = quantity

        def __init__(self, problem: Problem):
            Scripted.seen = []

        def predict(self):
            return points[len(self.seen) % len(points)]

        def update(self, gradient):
            self.seen.append(gradient)

        def bound(self, trace):
            return limit and limit(trace)

    return Scripted


def test_linear_losses_are_measured_at_every_round_across_blocks():
    gradients = np.random.default_rng(0).normal(size=(700, 400))
    point, traces = np.full(400, 1 / 400), []
    learner = scripted(
        [point], lambda trace: traces.append(trace) if len(trace.rounds) > 2 else None
    )
    learner.blockwise_bound = True
    play(learner, RecordedGradients(gradients, Simplex(400)))
    squares = np.cumsum(gradients**2, axis=0)
    expected = {
        "regret": np.cumsum(gradients @ point) - np.cumsum(gradients, axis=0).min(axis=1),
        "squared_gradients": squares.sum(axis=1),
        "coordinate_squared_gradients": squares,
        "squared_range": np.cumsum(np.ptp(gradients, axis=1) ** 2),
        "largest_gradient": np.maximum.accumulate(np.linalg.norm(gradients, axis=1)),
    }
    for name, values in expected.items():
        measured = np.concatenate([trace.read(name) for trace in traces])
        np.testing.assert_allclose(measured, values, rtol=1e-10, err_msg=name)


@pytest.mark.parametrize("passes", [1, 2])
def test_labelled_examples_are_paid_through_the_loss_and_the_penalty(passes):
    learner = scripted()
    outcome = play(learner, {"use": Classes, "penalty": 0.2, "radius": 2, "passes": passes})
    signed, points = np.tile(FEATURES * LABELS[:, None], (passes, 1)), POINTS[: 40 * passes]
    margins = (signed * points).sum(axis=1)
    assert outcome.loss == pytest.approx(np.maximum(0, 1 - margins).sum() + 0.1 * np.sum(points**2))
    assert outcome.mistakes == np.sum(margins <= 0)
    assert np.array(learner.seen) == pytest.approx(0.2 * points - signed * (margins < 1)[:, None])
    for t, loss, regret in zip(*map(outcome.curve.get, ["round", "loss", "regret"]), strict=True):
        best = least_loss(signed[: int(t)], np.ones(int(t)), "hinge", Ball(3, 2), 0.2 * t)
        assert loss - regret == pytest.approx(best, rel=1e-6)


def test_the_test_error_is_the_average_points():
    outcome = play(scripted(), {"use": Classes, "test_fraction": 0.5})
    assert outcome.rounds == 20
    assert outcome.test_error == np.mean(FEATURES[20:] @ POINTS[:20].mean(0) * LABELS[20:] <= 0)


def test_resampling_measures_the_gap_of_the_average_and_of_the_last_point():
    outcome = play(scripted(), {"use": Targets, "order": "resampled", "domain": "box"}, 70)
    optimum = least_loss(FEATURES, TARGETS, "square", Box(3)) / 40
    for gap, point in (outcome.gap, POINTS[:70].mean(axis=0)), (outcome.last_gap, POINTS[69]):
        assert gap == pytest.approx(np.mean((FEATURES @ point - TARGETS) ** 2) - optimum)


@pytest.mark.parametrize(
    ("options", "quantity"),
    [
        ({"order": "resampled"}, "gap"),
        ({"order": "shuffled"}, "regret"),
        ({"order": "resampled", "passes": 2}, "regret"),
    ],
)
def test_sgd_is_judged_on_its_gap_only_where_the_rounds_are_independent(options, quantity):
    outcome = play("sgd", {"use": Classes, **options}, compiled=False)
    assert (outcome.bounded_quantity, outcome.in_expectation) == (quantity, quantity == "gap")


def test_a_bound_on_the_gap_does_not_apply_without_a_known_risk():
    outcome = play(scripted(limit=lambda _: 1.0, quantity="gap"), Classes)
    assert outcome.verdict == "not-applicable"


@pytest.mark.parametrize(
    ("excess", "verdict"), [(-0.01, "violated"), (0.5, "undecided"), (1.01, "holds")]
)
def test_a_bracket_that_straddles_the_bound_is_undecided(excess, verdict, monkeypatch):
    exact = example_losses.minimise

    def wide(*arguments):
        bracket = exact(*arguments)
        return bracket._replace(lower=bracket.upper - 1)

    monkeypatch.setattr(example_losses, "minimise", wide)
    monkeypatch.setattr(example_losses, "remembered", lambda _, solve: solve())
    with pytest.warns(BenchWarning, match="not found exactly"):
        outcome = play(scripted(limit=lambda trace: trace.regret + excess), Classes)
    assert outcome.verdict == verdict


@pytest.mark.parametrize("loss", ["hinge", "logistic"])
def test_all_of_space_gets_a_verdict(loss):
    sequence = {"use": "label-noise", "loss": loss, "domain": "space", "noise": 0.3}
    outcome = play("coin-betting", sequence, 3000, compiled=False)
    assert outcome.comparator_loss > outcome.bound
    assert outcome.verdict == "holds"


@pytest.mark.parametrize("domain", [Ball(2), Box(2), Simplex(2)])
@pytest.mark.parametrize(
    ("point", "fault"), [([1.00001, 0], "outside the domain"), ([np.nan, 0], "NaN")]
)
def test_a_point_outside_the_domain_fails_the_run(domain, point, fault):
    outcome = play(scripted([[1, 0], point]), RecordedGradients(np.ones((5, 2)), domain))
    assert outcome.status == "failed"
    assert "round 2" in outcome.reason
    assert fault in outcome.reason


def test_a_gradient_above_the_declared_limit_voids_the_theorem():
    sequence = RecordedGradients([[1.0], [3.0]])
    sequence.lipschitz = 1.0
    outcome = play("ogd", sequence, compiled=False)
    assert outcome.verdict == "not-applicable"
    assert "round 2 has 3" in outcome.reason


def test_a_learner_cannot_change_the_referees_loss_or_domain():
    class Meddler(scripted()):
        def __init__(self, problem: Problem):
            super().__init__(problem)
            problem.loss.tau, problem.domain.radius = 0.0, 1e-3

    class Quantiles(ConvexSequence):
        dimension, length, lipschitz = 3, 40, 10.0

        def __init__(self):
            self.domain, self.loss = Ball(3), load_loss("pinball")

        def block(self, start, stop):
            return FEATURES[start:stop], TARGETS[start:stop]

    assert play(Meddler, Quantiles()).regret == play(scripted(), Quantiles()).regret


def test_a_loss_from_the_users_file(tmp_path):
    import cvxpy as cp

    (tmp_path / "huber.py").write_text(HUBER)
    loss = {"use": f"{tmp_path / 'huber.py'}:Huber", "delta": 0.5}
    outcome = play("ogd", {"use": Targets, "loss": loss})
    best = least_loss(FEATURES, TARGETS, lambda z, y: cp.huber(z - y, 0.5), Ball(3))
    assert (outcome.comparator_loss, outcome.verdict) == (pytest.approx(best), "holds")


def test_sparse_features_change_nothing():
    full, thin = (
        play("adagrad", RecordedClasses(form(FEATURES), LABELS), compiled=False)
        for form in (np.array, sparse.csr_array)
    )
    assert thin.regret == pytest.approx(full.regret)


@pytest.mark.parametrize(
    ("learner", "sequence", "reason"),
    [
        ("ogd", {"use": Classes, "loss": "misclassification"}, "not convex"),
        ("ogd", {"use": Targets, "loss": "hinge"}, "labels +1 and -1"),
        ("ogd", {"use": Targets, "domain": "space"}, "bounded domain"),
        ("coin-betting", {"use": Classes, "loss": "linear", "domain": "space"}, "no minimum"),
        ("ogd", {"use": "motif-strings"}, "takes vectors"),
        ("vovk-azoury-warmuth", {"use": Targets, "loss": "absolute"}, "square loss"),
    ],
)
def test_a_problem_that_cannot_be_posed_is_skipped(learner, sequence, reason):
    outcome = play(learner, sequence, 10, compiled=False)
    assert outcome.status == "skipped"
    assert reason in outcome.reason


def test_a_regressor_takes_passes_and_needs_a_penalty():
    class Zero(Regressor):
        def predict(self, x):
            return 0.0

        def update(self, x, y):
            pass

    class Unpenalised(Zero):
        penalty = 0.0

    assert play(Zero, {"use": Targets, "passes": 3}).loss == pytest.approx(3 * TARGETS @ TARGETS)
    assert "`penalty` must be above 0" in play(Unpenalised, Targets).reason


def test_an_optimum_distance_that_cannot_be_true_fails_the_run():
    sequence = RecordedGradients([[1.0], [-1.0]])
    sequence.optimum_distance = 0.5
    assert "optimum_distance" in play("sgd", sequence).reason
