import tracemalloc

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_wine

import bench_core
from bench_core import Classifier, RecordedClasses, play


def perceptron_passes(features, labels):
    weights, mistakes = np.zeros(features.shape[1]), []
    while not mistakes or mistakes[-1]:
        mistakes.append(0)
        for x, label in zip(features, labels, strict=True):
            if label * (weights @ x) <= 0:
                weights, mistakes[-1] = weights + label * x, mistakes[-1] + 1
    return mistakes


def seen_by_a_learner(sequence, horizon=None):
    """The examples that it learns from, their labels, and the examples that it is tested on."""
    shown, labels = [], []

    class Spy(Classifier):
        def predict(self, x):
            shown.append(x)
            return 1.0

        def update(self, x, label):
            labels.append(label)

    assert play(Spy, sequence, horizon).status == "ok"
    return np.array(shown[: len(labels)]), np.array(labels), np.array(shown[len(labels) :])


def test_a_score_of_zero_is_a_mistake_for_either_label():
    assert (
        play("perceptron", RecordedClasses([[0.0]] * 4, [1, -1] * 2), compiled=False).mistakes == 4
    )


def test_passes_stop_after_the_first_clean_one():
    features = np.random.default_rng(0).normal(size=(40, 3))
    labels = np.sign(features.sum(axis=1))
    expected = perceptron_passes(features, labels)
    assert len(expected) > 2
    for allowed in (len(expected) - 1, len(expected), 1000):
        learner = {"use": "perceptron", "passes": allowed}
        outcome = play(learner, RecordedClasses(features, labels), compiled=False)
        played = min(allowed, len(expected))
        assert (outcome.passes, outcome.rounds) == (played, 40 * played)
        assert (outcome.mistakes, outcome.converged) == (sum(expected), allowed >= len(expected))
        assert outcome.curve["mistakes"][-1] == sum(expected)


@pytest.mark.parametrize(("similarity", "separable"), [("matches", False), ("exponential", True)])
def test_passes_end_only_if_the_kernel_separates_the_graphs(similarity, separable):
    graphs = [nx.path_graph(3) for _ in range(4)]
    for graph, word in zip(graphs, ["000", "111", "010", "101"], strict=True):
        nx.set_node_attributes(graph, dict(enumerate(word)), "label")
    kernel = {"use": "path-hamming", "similarity": similarity}
    learner = {"use": "kernel-perceptron", "kernel": kernel, "passes": 30}
    outcome = play(learner, RecordedClasses(graphs, [1, 1, -1, -1]))
    assert outcome.converged == outcome.separable == separable
    assert outcome.verdict == "holds"
    assert outcome.mistakes == 4 if separable else outcome.passes == 30


@pytest.mark.parametrize(
    ("learner", "sequence", "reason"),
    [
        ({"use": "perceptron", "passes": 2}, "orthonormal", "passed over twice"),
        ("perceptron", "motif-strings", "takes vectors"),
        ("kernel-perceptron", "random-graphs", "takes vectors, and this sequence has graphs"),
        ({"use": "svm", "kernel": "spectrum"}, "moons", "takes strings"),
        ({"use": "kernel-perceptron", "kernel": "spectrum"}, "orthonormal", "takes strings"),
        ("svm", "diabetes", "real targets"),
    ],
)
def test_a_pair_that_cannot_play_is_skipped_with_the_reason(learner, sequence, reason):
    outcome = play(learner, sequence, 10, compiled=False)
    assert outcome.status == "skipped" and reason in outcome.reason


def test_a_data_set_plays_in_its_own_order_and_unscaled():
    features, labels, _ = seen_by_a_learner("wine")
    expected, classes = load_wine(return_X_y=True)
    np.testing.assert_array_equal(features, expected)
    np.testing.assert_array_equal(labels > 0, classes == 1)


def test_shuffling_keeps_each_label_with_its_example():
    given, shuffled = (
        np.column_stack(seen_by_a_learner({"use": "wine", "order": order})[:2]).tolist()
        for order in ("given", "shuffled")
    )
    assert given != shuffled and sorted(given) == sorted(shuffled)


def test_held_out_examples_take_no_part_in_scaling_or_resampling():
    whole = load_wine().data
    scaled = (whole - whole[:89].mean(axis=0)) / whole[:89].std(axis=0)
    sequence = {"use": "wine", "test_fraction": 0.5, "standardise": True, "order": "resampled"}
    training, _, held_out = seen_by_a_learner(sequence, 300)
    np.testing.assert_allclose(held_out, scaled[89:], atol=1e-12)
    assert len(training) == 300
    assert np.abs(training[:, None] - scaled[:89]).max(axis=2).min(axis=1).max() < 1e-12


@pytest.mark.parametrize(
    "learner",
    [
        "perceptron",
        {"use": "kernel-perceptron", "kernel": "linear"},
        {"use": "svm", "kernel": "rbf"},
        {"use": "svm", "kernel": "laplacian"},
        {"use": "libsvm-svm", "kernel": "linear"},
    ],
)
def test_a_sparse_file_is_never_dense_whole(learner, tmp_path):
    rng, count, width = np.random.default_rng(0), 300, 50_000
    features = sparse.random_array((count, width), density=0.001, rng=rng, format="csr")
    path = str(tmp_path / "wide.svm")
    dump_svmlight_file(features, rng.choice([-1, 1], count), path, zero_based=False)
    sequence = {"use": "libsvm", "path": path, "test_fraction": 0.1, "standardise": True}
    play(learner, sequence, 10, compiled=False)  # imports are not the run's memory
    tracemalloc.start()
    try:
        outcome = play(learner, sequence, compiled=False)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert outcome.verdict == "holds" and outcome.dimension > 49_900
    assert peak < 8 * count * width / 6


def test_the_boundary_is_the_final_classifiers():
    outcome = play("perceptron", RecordedClasses([[1.0, 2.0], [3.0, 0.5]], [1, -1]), compiled=False)
    surface, points = outcome.tables["surfaces"], outcome.tables["points"]
    np.testing.assert_allclose(
        surface["score"], -2 * surface["x1"] + 1.5 * surface["x2"], atol=1e-12
    )
    assert points["x2"].tolist() == [2, 0.5] and points["label"].tolist() == [1, -1]


class UnprovenKernel(bench_core.Kernel):
    def gram(self, a, b):
        return a @ b.T


@pytest.mark.parametrize(("rounds", "verdict"), [(2000, "violated"), (2001, "undecided")])
def test_a_violation_needs_a_kernel_that_was_tested_on_every_example(rounds, verdict):
    class Never(Classifier):
        kernel = UnprovenKernel()

        def predict(self, x):
            return 0.0

        def update(self, x, label):
            pass

        def bound(self, trace):
            return 1.0

    assert play(Never, {"use": "separable", "dimension": 2}, rounds).verdict == verdict
