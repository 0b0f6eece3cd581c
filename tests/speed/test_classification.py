"""One pass of the perceptron over 100 features. Peers get their input ready-made, off the clock."""

from time import perf_counter

import numba
import numpy as np
import pytest
from sklearn import config_context
from sklearn.linear_model import Perceptron

from bench_core import RecordedClasses, play
from bench_plugins.settings.multiclass import RecordedMulticlass


def examples(count):
    rng = np.random.default_rng(0)
    features = rng.standard_normal((count, 100))
    labels = np.sign(features @ rng.standard_normal(100))
    return features, np.where(rng.random(count) < 0.1, -labels, labels)


def river_rows(features, labels):
    pairs = zip(features.tolist(), labels, strict=True)
    return [(dict(enumerate(x)), bool(y > 0)) for x, y in pairs]


def ours(features, labels, learner="perceptron"):
    return lambda: play(learner, RecordedClasses(features, labels)).seconds


def one_pass(features, labels):
    def peer():
        model = Perceptron(fit_intercept=False, max_iter=1, tol=None, shuffle=False)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            start = perf_counter()
            model.fit(features, labels)
            return perf_counter() - start

    return peer


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_perceptron_against_scikit_learn(race):
    data = examples(100_000)
    race("perceptron against scikit-learn, 100,000 x 100", ours(*data), one_pass(*data), 1.5)


def test_perceptron_against_river(race):
    linear_model = pytest.importorskip("river.linear_model")
    features, labels = examples(20_000)
    rows = river_rows(features, labels)

    def peer():
        model = linear_model.Perceptron()
        start = perf_counter()
        for x, label in rows:
            model.predict_one(x)
            model.learn_one(x, label)
        return perf_counter() - start

    race("perceptron against river, 20,000 x 100", ours(features, labels), peer, 100)


def test_perceptron_against_vowpal_wabbit(race):
    """It has no perceptron. Plain gradient steps on the hinge loss are its nearest rule."""
    vowpalwabbit = pytest.importorskip("vowpalwabbit")
    features, labels = examples(20_000)
    model = vowpalwabbit.Workspace("--quiet --sgd --loss_function hinge --noconstant -b 7")
    parsed = [
        model.parse(f"{y:.0f} | " + " ".join(f"{i}:{value:.6f}" for i, value in enumerate(x)))
        for x, y in zip(features, labels, strict=True)
    ]

    def peer():
        start = perf_counter()
        for example in parsed:
            model.learn(example)
        return perf_counter() - start

    race("perceptron against Vowpal Wabbit from Python, 20,000 x 100", ours(features, labels), peer)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_multiclass_perceptron_against_scikit_learn(race):
    rng = np.random.default_rng(0)
    features = rng.standard_normal((50_000, 100))
    labels = rng.normal(features @ rng.standard_normal((100, 10)), 3).argmax(axis=1)

    def loop():
        return play("multiclass-perceptron", RecordedMulticlass(features, labels)).seconds

    name = "multiclass perceptron against scikit-learn, 10 classes"
    race(name, loop, one_pass(features, labels), 2, rounds=7)


@numba.njit(fastmath=True)
def arow_by_hand(features, labels):
    size = features.shape[1]
    mean, covariance, direction, mistakes = np.zeros(size), np.eye(size), np.empty(size), 0
    for t in range(len(labels)):
        x, margin = features[t], 0.0
        for i in range(size):
            margin += labels[t] * mean[i] * x[i]
        mistakes += margin <= 0
        if margin < 1:
            variance = 0.0
            for i in range(size):
                total = 0.0
                for j in range(size):
                    total += covariance[i, j] * x[j]
                direction[i] = total
                variance += total * x[i]
            for i in range(size):
                step = direction[i] / (variance + 1)
                mean[i] += (1 - margin) * labels[t] * step
                for j in range(size):
                    covariance[i, j] -= step * direction[j]
    return mistakes


def test_arow_against_a_numba_loop(race):
    features, labels = examples(20_000)

    def peer():
        start = perf_counter()
        assert arow_by_hand(features, labels) == pytest.approx(mistakes, abs=2)
        return perf_counter() - start

    mistakes = play("arow", RecordedClasses(features, labels)).mistakes
    loop = ours(features, labels, "arow")
    race("arow against a numba loop, 100 features", loop, peer, 1 / 1.5, rounds=3)
