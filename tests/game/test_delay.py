"""Which update arrives when, and the learners whose theorems allow for it."""

import math

import numpy as np
import pytest
from scipy.special import softmax

from bench_core import (
    AdviceLearner,
    Classifier,
    ConvexLearner,
    ExpertsLearner,
    ForecastLearner,
    InputError,
    Problem,
    Regressor,
    load_learner,
    play,
)
from bench_plugins.learners.experts.hedge import Hedge

T, ROUNDS = 12, np.arange(1, 13)


def late(learner, sequence, delay, horizon=T, compiled=False, **keys):
    sequence = {"use": sequence, "delay": delay, **keys}
    outcome = play(learner, sequence, horizon, compiled=compiled, record=True, checkpoints="all")
    assert outcome.status == "ok", outcome.reason
    return outcome


def outstanding(delay):
    return np.array([sum(s + delay >= t for s in range(1, t)) for t in ROUNDS])


class Digest:
    """Plays a number in [0, 1] that depends on every update so far, and on their order."""

    compiled = True

    def __init__(self, problem):
        self.digest, self.point = 0.0, np.zeros(problem.dimension)

    def hear(self, vector, target):
        self.digest = (self.digest + abs(math.sin(1 + vector[0] + 2 * vector[-1] + target))) / 2
        self.point[0] = self.digest


class OnVectors(Digest):
    def predict(self):
        return self.point

    def update(self, feedback):
        self.hear(feedback, 0.0)


class OnExamples(Digest):
    def predict(self, x):
        return self.digest

    def update(self, x, target):
        self.hear(x, target)


class Experts(OnVectors, ExpertsLearner):
    def predict(self):
        self.point[1] = 1 - self.digest
        return self.point


class Convex(OnVectors, ConvexLearner): ...


class Advice(OnExamples, AdviceLearner): ...


class Classes(OnExamples, Classifier): ...


class Targets(OnExamples, Regressor): ...


class Forecast(OnExamples, ForecastLearner):
    def predict(self, x):
        return self.point


# The learner, the sequence, and the names of what its updates are given.
GAMES = [
    (Experts, "iid-losses", "losses", None),
    (Convex, "drifting-gradients", "gradients", None),
    (Advice, "noisy-advice", "advice", "targets"),
    (Classes, "label-noise", "features", "targets"),
    (Targets, "linear-targets", "features", "targets"),
    (Forecast, "simple-forecasters", "advice", "targets"),
    (Experts, "hit-heaviest", "losses", None),
    (Experts, "noisy-advice", "losses", None),
    (Experts, "simple-forecasters", "losses", None),
    (Convex, "orthogonal", "gradients", None),
    (Convex, "linear-targets", "gradients", None),
    (Advice, "flip", "advice", "targets"),
]


def assert_heard(outcome, learner, vectors, targets, rounds_heard):
    history = outcome.history
    for t in range(T):
        oracle = Digest(Problem(1, T))
        for s in rounds_heard(t):
            oracle.hear(history[vectors][s], history[targets][s] if targets else 0)
        played, expected = history["plays"][t], oracle.digest
        if learner is Experts and np.ndim(played) == 0:
            expected = history["advice"][t, :2] @ [expected, 1 - expected]
        assert np.ravel(played)[0] == pytest.approx(expected)


@pytest.mark.parametrize(("learner", "sequence", "vectors", "targets"), GAMES)
def test_an_update_arrives_after_that_many_more_rounds(learner, sequence, vectors, targets):
    for delay in (0, 1, 3, T + 5):
        outcome = late(learner, sequence, delay)
        assert_heard(outcome, learner, vectors, targets, lambda t, d=delay: range(t - d))


@pytest.mark.parametrize(("learner", "sequence", "vectors", "targets"), GAMES[:6])
def test_it_arrives_then_in_a_compiled_game_too(learner, sequence, vectors, targets):
    outcome = late(learner, sequence, 3, compiled=True)
    assert outcome.compiled
    assert_heard(outcome, learner, vectors, targets, lambda t: range(t - 3))


@pytest.mark.parametrize(("learner", "sequence", "vectors", "targets"), GAMES)
def test_each_copy_in_bold_hears_all_its_own_rounds(learner, sequence, vectors, targets):
    for delay in (0, 3):
        outcome = late({"use": "bold", "base": learner}, sequence, delay)
        heard = lambda t, c=delay + 1: range(t % c, t, c)  # noqa: E731
        assert_heard(outcome, learner, vectors, targets, heard)


@pytest.mark.parametrize("delay", [0, 1, 4, T + 5])
def test_hedge_under_delay(delay):
    outcome, rounds = late("hedge", "iid-losses", delay), ROUNDS + 2 * outstanding(delay).cumsum()
    losses = outcome.history["losses"]
    log = math.log(losses.shape[1])
    eta = math.sqrt(8 * log / rounds[-1])
    weights = [softmax(-eta * losses[: max(t - delay, 0)].sum(0)) for t in range(T)]
    assert outcome.history["plays"] == pytest.approx(np.array(weights))
    assert outcome.curve["bound"] == pytest.approx(log / eta + eta * rounds / 8)


@pytest.mark.parametrize("delay", [0, 1, 4])
def test_ogd_under_delay(delay):
    rounds = ROUNDS + 2 * outstanding(delay).cumsum()
    falling = late("ogd", "orthogonal", delay)
    assert falling.curve["bound"] == pytest.approx(2 * np.sqrt(2 * (1 + 2 * delay) * ROUNDS))
    first_step = -falling.history["gradients"][0] * min(1, math.sqrt(2 / (1 + 2 * delay)))
    assert falling.history["plays"][delay + 1] == pytest.approx(first_step)
    fixed = late({"use": "ogd", "step": 0.1}, "orthogonal", delay)
    assert fixed.curve["bound"] == pytest.approx(5 + rounds / 20)
    moving = late({"use": "ogd", "step": 0.1}, "shifting-gradients", delay)
    assert moving.curve["bound"] == pytest.approx(
        20 + 20 * moving.curve["path_length"] + rounds / 20
    )


def test_bold_is_allowed_the_sum_of_its_copies_bounds():
    outcome = late("bold", "hit-heaviest", 4, experts=3)
    played = [[len(range(j, t, 5)) for j in range(5)] for t in ROUNDS]
    assert outcome.curve["bound"] == pytest.approx(np.sqrt(np.multiply(played, math.log(3))).sum(1))


@pytest.mark.parametrize(
    ("learners", "sequences"),
    [
        (
            ["hedge", {"use": "hedge", "eta": 3}, "bold", {"use": "bold", "base": "hedge"}],
            ["hit-heaviest", "leader-trap", "spare-one", "flip"],
        ),
        (
            ["ogd", {"use": "ogd", "step": 0.05}, {"use": "bold", "base": "ftrl"}],
            ["orthogonal", "shifting-gradients"],
        ),
    ],
)
def test_the_bounds_hold_under_delay(learners, sequences):
    for learner in learners:
        for sequence in sequences:
            assert [late(learner, sequence, d, 100).verdict for d in (1, 9)] == ["holds"] * 2


class SumsOverRounds(Hedge):
    def bound(self, trace):
        return np.cumsum(1 / np.sqrt(trace.rounds))


@pytest.mark.parametrize(
    ("base", "sequence"),
    [
        ("adahedge", "iid-losses"),
        ("squint", "iid-losses"),
        ("fixed-share", "iid-losses"),
        ("uniform", "iid-losses"),
        ("sgd", "noisy-median"),
        ("halving", "realizable-advice"),
        ("vovk-azoury-warmuth", "linear-targets"),
        ({"use": "kernel-perceptron", "kernel": "spectrum"}, "motif-strings"),
    ],
    ids=str,
)
def test_bold_claims_nothing_for_any_other_kind_of_bound(base, sequence):
    assert late({"use": "bold", "base": base}, sequence, 2).verdict == "no-bound"


def test_bold_evaluates_an_undeclared_bound_on_all_of_a_copys_rounds():
    outcome = late({"use": "bold", "base": SumsOverRounds}, "iid-losses", 2, 30)
    assert outcome.bound == pytest.approx(3 * np.sum(np.arange(1, 11) ** -0.5))


def test_bold_keeps_the_hypotheses_of_its_base():
    assert late("bold", "simple-forecasters", 2).verdict == "not-applicable"


def test_bold_refuses_a_solver():
    with pytest.raises(InputError, match="online learner"):
        load_learner({"use": "bold", "base": "svm"}, dimension=2, horizon=5)


@pytest.mark.parametrize(
    ("learner", "sequence"),
    [("sgd", "noisy-median"), ("ader", "orthogonal"), (SumsOverRounds, "iid-losses")],
)
def test_other_theorems_do_not_apply(learner, sequence):
    assert late(learner, sequence, 1).verdict == "not-applicable"
