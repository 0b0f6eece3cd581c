"""Where numba would differ from a plugin's Python, the Python decides."""

import subprocess
import sys

import numpy as np
import pytest

from bench_core import BenchWarning, ExpertsLearner, play

RATE = 0.1


class Base(ExpertsLearner):
    compiled = True

    def __init__(self, problem):
        self.total, self.round = np.zeros(problem.dimension), 0
        self.history = np.zeros(300)

    def predict(self):
        weights = np.exp(-self.rate() * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, losses):
        self.total += losses
        self.round += 1


class NegativePower(Base):
    def rate(self):
        return 1.0 * (self.round + 1) ** -1


class OverwritesLater(Base):
    def __init__(self, problem):
        super().__init__(problem)
        self.steps = np.ones(3)

    def rate(self):
        if self.round < 300:
            return 1.0
        self.steps[:] = 1.0
        self.steps[1:] += self.steps[:-1]  # 1, 2, 2 in numpy, and 1, 2, 3 compiled
        return 3.0 - self.steps[2]

    def bound(self, trace):
        return 20.0


class OverflowsLater(Base):
    def rate(self):
        return np.log(1.0 * 2 ** (self.round // 4)) / 100


class OutgrowsItsBuffer(Base):
    def rate(self):
        return self.history[self.round] + float(self.round > 5)


class ReadsAGlobal(Base):
    def rate(self):
        return RATE


@pytest.mark.parametrize(
    ("learner", "words"),
    [
        (NegativePower, "a short trial"),
        (OverwritesLater, "only its compiled code violates"),
        (OverflowsLater, "only its compiled code fails"),
    ],
)
def test_a_silent_difference_gives_the_pythons_numbers(learner, words):
    with pytest.warns(BenchWarning, match=words):
        outcome = play(learner, "iid-losses", 1000)
    expected = play(learner, "iid-losses", 1000, compiled=False)
    assert (outcome.loss, outcome.verdict) == (expected.loss, expected.verdict)
    assert not outcome.compiled


def test_an_index_out_of_range_fails_its_run():
    assert play(OutgrowsItsBuffer, "iid-losses", 300).compiled
    for horizon in (5000, 10**6):
        assert "round 301: IndexError" in play(OutgrowsItsBuffer, "iid-losses", horizon).reason


def test_a_global_that_only_shares_an_attributes_name_may_change(monkeypatch):
    class Counts(ExpertsLearner):
        compiled = True

        def __init__(self, problem):
            self.weights = np.full(2, 0.5)

        def predict(self):
            return self.weights

        def update(self, losses):
            pass

    for value in (1.0, 2.0):
        monkeypatch.setitem(globals(), "weights", value)
        assert play(Counts, "leader-trap").compiled


def test_a_changed_global_is_never_played_with_its_old_value(monkeypatch):
    assert play(ReadsAGlobal, "leader-trap").compiled
    monkeypatch.setitem(globals(), "RATE", 1.0)
    with pytest.warns(BenchWarning, match="change to a global"):
        assert play(ReadsAGlobal, "leader-trap").regret == pytest.approx(122.587, abs=1e-3)


SCRIPT = """
import sys
import numpy as np
from bench_core import ExpertsLearner, run_suite

SHARE = float(sys.argv[1])

class Mine(ExpertsLearner):
    compiled = True
    def predict(self): return np.array([SHARE, 1 - SHARE])
    def update(self, losses): pass

runs = run_suite({"learners": [Mine], "sequences": ["leader-trap"]}, horizon=1, out="o").runs
print(runs["loss"].item(), runs["compiled"].item())
"""


@pytest.mark.slow
def test_a_class_in_a_script_compiles_in_a_worker_and_is_never_reused(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    for share, loss in (("1", "0.5"), ("0.5", "0.25")):
        printed = subprocess.check_output([sys.executable, "script.py", share], cwd=tmp_path)
        assert printed.decode().split() == [loss, "True"]
