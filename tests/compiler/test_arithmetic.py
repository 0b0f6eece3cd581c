"""Compiled arithmetic gives Python's value, or stops."""

import math

import numpy as np
import pytest

from bench_core import BenchWarning, ExpertsLearner, accelerated, claim, play, refute


def stored_among_integers(value):
    counts = np.zeros(1, np.int64)
    counts[0] = value
    return counts[0]


def doubled(count):
    total = 1
    for _ in range(count):
        total *= 2
    return total


@pytest.mark.parametrize(
    ("function", "usual", "differing"),
    [
        (lambda n: 2**n, 62, [-1, 63, 64]),
        (lambda n: n**-1, 2.0, [2]),
        (lambda n: pow(3, n), 4, [-2, 50]),
        (lambda n: 1 << n, 5, [63, 70]),
        (lambda n: n * n - n, 2**31, [2**32]),
        (doubled, 62, [63]),
        (lambda n: 7 // n + 7 % n, -2, [0]),
        (lambda x: 1 / x, 4.0, [0.0]),
        (lambda x: x**0.5, 4.0, [-4.0]),
        (lambda x: math.exp(x), 1.0, [1000.0]),
        (lambda x: math.log(x), math.inf, [0.0, -1.0]),
        (lambda x: int(x), -2.5, [1e30, math.nan]),
        (lambda x: math.floor(x), -2.5, [1e30]),
        (lambda x: (np.float64(x) > 0) + (np.float64(x) > 1), 0.5, [2.0]),
        (lambda n: np.int8(n) * np.int8(2), 60, [100]),
        (stored_among_integers, 3.0, [0.5]),
    ],
)
def test_it_agrees_with_python_or_raises(function, usual, differing):
    compiled = accelerated(function)
    assert compiled(usual) == function(usual)
    for value in differing:
        with pytest.raises(ArithmeticError, match="in line"):
            compiled(value)


class Late(ExpertsLearner):
    """Hedge whose rate jumps late, by a negative power of an integer. Its bound is false."""

    def __init__(self, problem, at: int = 400):
        self.eta, self.total, self.round, self.at = 0.05, np.zeros(problem.dimension), 0, at

    def predict(self):
        weights = np.exp(-self.eta * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, losses):
        self.total += losses
        self.round += 1
        if self.round == self.at:
            self.eta = 0.05 + 8 * 2 ** -(self.round // self.at)

    def bound(self, trace):
        return np.log(len(self.total)) / 0.05 + 0.05 * trace.rounds / 8


class CompiledLate(Late):
    compiled = True


def test_a_difference_late_in_a_long_game_changes_no_verdict():
    with pytest.warns(BenchWarning, match="round 101000: .* negative power of an integer"):
        outcome = play({"use": CompiledLate, "at": 101_000}, "leader-trap", 105_000)
    assert (outcome.verdict, outcome.compiled) == ("violated", False)


def test_a_learner_that_the_search_compiles_unasked_is_refuted_as_its_python_is():
    assert refute(Late, experts=2).verdict == "violated"


class Book(CompiledLate):
    """Only its books differ when compiled, where the sum overwrites what it reads."""

    def __init__(self, problem):
        super().__init__(problem, at=-1)
        self.books = np.array([[0.0, 1.0], [0.0, 0.0]])

    def update(self, losses):
        self.books += self.books.T
        self.books[:] = self.books / self.books.max()

    @claim("lead", reads=["books"])
    def lemma(self, trace):
        return np.where(trace.rounds > 1, -0.1, np.inf)

    def lead(self, trace):
        return trace.state["books"][:, 0, 1] - trace.state["books"][:, 1, 0]


def test_the_trial_covers_what_a_claim_reads():
    with pytest.warns(BenchWarning, match="quantity of `lemma` as 0 interpreted"):
        assert play(Book, "leader-trap", 20).verdict == "violated"
