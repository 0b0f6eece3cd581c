import numpy as np
import pytest

from bench_core import Problem, RecordedClasses, Trace, play
from bench_plugins.kernels.rbf import RBF
from bench_plugins.learners.classification.arow import AROW

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 4)) * [5, 1, 1, 0.2]
Y = np.sign(RNG.normal(X @ [0.1, 1, -1, 3] + 0.5, 0.3))
DATA = RecordedClasses(X, Y)
ROWS = np.c_[X, np.ones(200)]


@pytest.mark.parametrize("compiled", [False, True])
def test_the_second_order_perceptron_errs_where_its_paper_does(compiled):
    matrix, total, wrong = 2 * np.eye(5), np.zeros(5), []
    for x, y in zip(ROWS, Y, strict=True):
        wrong.append(y * x @ np.linalg.solve(matrix + np.outer(x, x), total) <= 0)
        matrix, total = matrix + wrong[-1] * np.outer(x, x), total + wrong[-1] * y * x
    learner = {"use": "second-order-perceptron", "a": 2, "bias": True}
    found = play(learner, DATA, compiled=compiled, record=True)
    assert found.history["paid"].tolist() == wrong
    assert (found.verdict, found.compiled) == ("holds", compiled)


@pytest.mark.parametrize("compiled", [False, True])
def test_arow_scores_as_its_paper_does(compiled):
    mean, covariance, scores = np.zeros(5), np.eye(5), []
    for x, y in zip(ROWS, Y, strict=True):
        scores.append(mean @ x)
        if y * scores[-1] < 1:
            beta = 1 / (x @ covariance @ x + 2)
            mean = mean + beta * (1 - y * scores[-1]) * y * covariance @ x
            covariance = covariance - beta * covariance @ np.outer(x, x) @ covariance
    found = play({"use": "arow", "r": 2, "bias": True}, DATA, compiled=compiled, record=True)
    assert found.history["plays"] == pytest.approx(scores) and found.verdict == "holds"


@pytest.mark.parametrize(("name", "key"), [("arow", "r"), ("second-order-perceptron", "a")])
def test_a_second_order_bound_is_exact_on_orthogonal_examples(name, key):
    rows = np.vstack([np.eye(9), 60 * np.eye(9)])  # the second nine change nothing
    found = play({"use": name, key: 50}, RecordedClasses(rows, np.ones(18)), compiled=False)
    assert found.bound == pytest.approx(9 * (51 * np.log(51 / 50)) ** 0.5) and found.mistakes == 9


def test_arows_bound_counts_the_updates_that_were_no_mistakes():
    ones = np.ones(5)
    rounds = {"features": ones[:, None], "targets": ones, "mistakes": ones}
    rounds |= {"plays": 1 - 1 / ones.cumsum(), "comparator_loss": 0 * ones}
    trace = Trace(rounds, constants={"comparator": lambda: np.ones(1)})
    assert AROW(Problem(1, 5)).bound(trace)[-1] == pytest.approx((6 * (np.log(6) + 4)) ** 0.5 - 4)


@pytest.mark.parametrize(("sequence", "kernel"), [("moons", "rbf"), ("motif-strings", "spectrum")])
def test_a_budget_that_is_never_full_changes_nothing(sequence, kernel):
    whole, roomy, tight = (
        play({"kernel": kernel, **keys}, sequence, 150, record=True).history["plays"]
        for keys in (
            {"use": "kernel-perceptron"},
            {"use": "budget-perceptron", "budget": 150},
            {"use": "budget-perceptron", "budget": 3},
        )
    )
    assert roomy == pytest.approx(whole) and tight != pytest.approx(whole)


def test_a_round_never_meets_more_examples_than_the_budget():
    sizes = []

    class Counting(RBF):
        def gram(self, a, b):
            sizes.append(len(a) if len(b) == 1 else 0)
            return super().gram(a, b)

    learner = {"use": "budget-perceptron", "budget": 7, "kernel": Counting()}
    assert play(learner, DATA).mistakes > 20 and max(sizes) == 7


def test_the_budgets_bound_is_its_derivations():
    # Four orthogonal examples need ‖u‖ = 2, so with a budget of 25, ρ = 0.4.
    data = RecordedClasses(np.tile(np.eye(4), (100, 1)), np.ones(400))
    found = play({"use": "budget-perceptron", "budget": 25, "kernel": "linear"}, data)
    assert found.bound == pytest.approx(0.4 * 25 / 0.6, rel=1e-6)


def test_the_second_order_bound_keeps_its_digits_on_a_tiny_example():
    outcome = play("second-order-perceptron", RecordedClasses([[1e-4]], [1]))
    assert outcome.verdict == "holds" and outcome.bound == pytest.approx(1, abs=1e-8)
