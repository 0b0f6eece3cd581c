"""Multiclass learners against plain loops and scikit-learn, and their bounds from both sides."""

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import LinearSVC

from bench_core import InputError, Setup, play, refute
from bench_plugins.learners.multiclass.banditron import Banditron
from bench_plugins.learners.multiclass.perceptron import MulticlassPerceptron
from bench_plugins.sequences.multiclass.separable_classes import SeparableClasses
from bench_plugins.settings.multiclass import RecordedMulticlass
from bench_plugins.settings.multiclass.comparators import comparators

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 5))
Y = RNG.normal(X[:, :4], 0.3).argmax(axis=1)
DATA = RecordedMulticlass(X, Y)


def perceptron_step(weights, x, label, guess):
    weights[label] += x
    weights[guess] -= x


def aggressive_step(weights, x, label, guess):
    scores = np.where(np.arange(4) == label, -np.inf, weights @ x)
    step = min(max(1 - weights[label] @ x + scores.max(), 0) / (2 * x @ x), 1)
    perceptron_step(weights, step * x, label, scores.argmax())


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("multiclass-perceptron", perceptron_step),
        ("multiclass-passive-aggressive", aggressive_step),
    ],
)
def test_full_feedback_follows_its_rule(name, step, compiled):
    weights, guesses = np.zeros((4, 6)), []
    for x, label in zip(np.c_[X, np.ones(300)], Y, strict=True):
        guesses.append((weights @ x).argmax())
        if guesses[-1] != label or step is aggressive_step:
            step(weights, x, label, guesses[-1])
    found = play({"use": name, "bias": True}, DATA, compiled=compiled, record=True)
    assert found.history["plays"].tolist() == guesses and found.compiled == compiled
    assert (found.mistakes, found.verdict) == ((guesses != Y).sum(), "holds")


@pytest.mark.parametrize("compiled", [False, True])
def test_banditron_follows_its_rule_and_explores_as_often_as_it_says(compiled):
    found = play({"use": "banditron", "gamma": 0.4}, DATA, compiled=compiled, record=True)
    weights, explored = np.zeros((4, 5)), 0
    for x, label, guess in zip(X, Y, found.history["plays"], strict=True):
        best = (weights @ x).argmax()
        explored += guess != best
        weights[best] -= x
        weights[guess] += x * (guess == label) / (0.1 + 0.6 * (guess == best))
    assert 0.22 < explored / 300 < 0.38 and not found.is_deterministic


def test_a_bandit_classifier_is_never_told_the_class():
    heard = set()

    class Listens(Banditron):
        compiled = False

        def update(self, x, guess, is_right):
            heard.add(is_right)

    play(Listens, DATA)
    assert heard == {False, True}


@pytest.mark.parametrize("name", ["multiclass-perceptron", "multiclass-passive-aggressive"])
def test_the_bound_is_met_on_orthogonal_examples(name):
    found = play(name, RecordedMulticlass(np.eye(12), np.ones(12)), compiled=False)
    assert (found.mistakes, found.verdict) == (12, "holds") and found.bound == pytest.approx(12)


def test_banditrons_bound_is_the_papers():
    # Two orthogonal examples of class 1 need U = ±(1/2, 1/2), so D = 2, and H = 0.
    data = RecordedMulticlass(np.tile(np.eye(2), (5000, 1)), np.ones(10_000))
    found = play({"use": "banditron", "gamma": 0.25}, data)
    assert found.bound == pytest.approx(2500 + 3 * max(2 * 2 / 0.25, (2 * 2500) ** 0.5), rel=1e-4)


def test_the_widest_comparator_is_crammer_and_singers():
    features, labels = SeparableClasses(Setup(60), 3, 4, 0.2).block(0, 60)
    peer = LinearSVC(multi_class="crammer_singer", fit_intercept=False, C=1e4, tol=1e-8)
    found = min(c.norm for c in comparators(features, labels, 3, False) if c.hinge.max() < 1e-9)
    assert found == pytest.approx(np.linalg.norm(peer.fit(features, labels).coef_), rel=1e-3)
    assert found <= 3**0.5 / 0.2


def test_a_bound_without_its_two_is_refuted():
    class Halved(MulticlassPerceptron):
        compiled = False

        def bound(self, trace):
            return super().bound(trace) / 2

    found = refute(Halved, games=200)
    assert found.verdict == "violated"
    features, labels = found.sequence.drop(columns="class").to_numpy(), found.sequence["class"]
    game = RecordedMulticlass(features, labels, found.replay["classes"])
    assert play(Halved, game).reason == found.reason


def test_a_table_may_lack_some_of_its_classes(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n0.5,3\n0.7,3\n")
    table = {"use": "multiclass-table", "path": tmp_path / "t.csv", "label": "y"}
    assert play("multiclass-perceptron", table | {"classes": 4}, compiled=False).mistakes == 1
    with pytest.raises(InputError, match=r"row 2, column 'y': .* from 0 to 2"):
        play("multiclass-perceptron", table | {"classes": 3})


@pytest.mark.parametrize("guess", [4, -1, 0.5])
def test_a_guess_that_is_no_class_is_a_foul(guess):
    class Wild(MulticlassPerceptron):
        compiled = False

        def predict(self, x):
            return guess

    assert "the classes are 0 to 3" in play(Wild, DATA).reason


def test_a_thousand_classes_in_words(tmp_path):
    labels = np.tile(np.arange(1000), 3)
    features = RNG.normal(size=(1000, 30))[labels]
    rows = pd.DataFrame(features).add_prefix("x").assign(kind=[f"kind {n}" for n in labels])
    rows.to_csv(tmp_path / "t.csv", index=False)
    table = {"use": "multiclass-table", "path": tmp_path / "t.csv", "label": "kind"}
    found = play("multiclass-perceptron", table | {"test_fraction": 0.2})
    assert (found.classes, found.verdict) == (1000, "holds") and found.test_error < 0.5
    with pytest.raises(InputError, match="Lower `margin`"):
        SeparableClasses(Setup(9), 1000, 3)


@pytest.mark.parametrize("name", ["multiclass-river", "multiclass-sklearn"])
def test_other_libraries_models_learn(name):
    assert play(name, DATA).error_rate < 0.5
