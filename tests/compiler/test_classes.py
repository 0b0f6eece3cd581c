"""A compiled class does what its Python does, or runs interpreted and says why."""

import inspect
import linecache
import math
import runpy

import numpy as np
import psutil
import pytest

from bench_core import BenchWarning, ExpertsLearner, RecordedLosses, play, run_suite
from bench_core.compiler.inheritance import without_super
from bench_plugins.learners.experts.hedge import Hedge

LOSSES = RecordedLosses(np.random.default_rng(0).random((30, 2)))


class Base(ExpertsLearner):
    compiled = True

    def __init__(self, problem):
        self.weights = np.array([0.5, 0.5])
        self.count, self.flag, self.last = 0, False, np.zeros(2)

    def predict(self):
        return self.weights


class Truncates(Base):
    def update(self, losses):
        self.count += 0.5  # refused
        self.weights[0], self.weights[1] = 1 / (1 + self.count), self.count / (1 + self.count)


class WidensABool(Base):
    def update(self, losses):
        self.flag = losses[0]  # refused


class KeepsTheLosses(Base):
    def update(self, losses):
        self.last = losses  # refused


class WritesTheLosses(Base):
    def update(self, losses):
        losses[0] = 0.0  # refused


class InventsAnAttribute(Base):
    def update(self, losses):
        self.new = 1.0  # refused


def describe(losses):
    return np.array2string(losses)  # refused


class CallsPython(Base):
    def update(self, losses):
        describe(losses)


def refused_line(owner):
    lines, first = inspect.getsourcelines(owner)
    return first + next(i for i, line in enumerate(lines) if "# refused" in line)


@pytest.mark.parametrize(
    ("learner", "culprit", "cause"),
    [
        (Truncates, Truncates, "count starts as an integer"),
        (WidensABool, WidensABool, "flag starts as a bool"),
        (KeepsTheLosses, KeepsTheLosses, "store a copy"),
        (WritesTheLosses, WritesTheLosses, "readonly"),
        (InventsAnAttribute, InventsAnAttribute, "new"),
        (CallsPython, describe, "array2string"),
    ],
)
def test_a_refused_class_runs_interpreted_with_one_warning_at_the_line(learner, culprit, cause):
    with pytest.warns(BenchWarning) as caught:
        outcome = play(learner, LOSSES)
    (warning,) = caught
    assert f"test_classes.py, line {refused_line(culprit)}:" in str(warning.message)
    assert cause in str(warning.message)
    assert not outcome.compiled
    assert outcome.loss == play(learner, LOSSES, compiled=False).loss
    assert outcome.comparator_loss == pytest.approx(LOSSES.losses.sum(axis=0).min())


def test_a_suite_warns_once_for_all_the_runs_of_a_refused_class(tmp_path):
    file = tmp_path / "halves.py"
    file.write_text(
        "import numpy as np\nfrom bench_core import ExpertsLearner\n"
        + inspect.getsource(Base)
        + inspect.getsource(Truncates)
    )
    suite = {"learners": [f"{file}:Truncates"], "sequences": ["leader-trap"], "repeats": 3}
    with pytest.warns(BenchWarning, match="halves.py, line") as caught:
        runs = run_suite(suite, jobs=1).runs
    assert len(caught) == 1
    assert list(runs.status) == ["ok"] * 3


class StartsAsAsked(Truncates):
    def __init__(self, problem, whole: bool = True):
        super().__init__(problem)
        self.count = 0 if whole else 0.0


def test_a_refusal_does_not_spread_to_parameters_that_compile():
    with pytest.warns(BenchWarning):
        play(StartsAsAsked, LOSSES)
    assert play({"use": StartsAsAsked, "whole": False}, LOSSES).compiled


class Tally:
    def __init__(self):
        self.total = 0.0

    def add(self, amount):
        self.total += amount


def wobble(x, speed=3):
    return math.sin(speed * x)


class UsesEverything(ExpertsLearner):
    compiled = True
    shrink = 0.9

    def __init__(self, problem):
        self.rng, self.mode, self.nothing = problem.rng, "noisy", None
        self.tally = self.same_tally = Tally()
        self.total, self.table = np.zeros(2), np.arange(6).reshape(2, 3)
        self.level, self.rounds, self.odd = 0.5, -3, False

    def predict(self):
        weights = np.exp(-self.total - self.level * self.same_tally.total * self.table[:, 1] / 50)
        return weights / weights.sum()

    def update(self, losses):
        self.total = self.shrink * self.total + losses
        self.rounds += 1
        self.odd = not self.odd
        self.level = self.rounds if self.odd else wobble(self.rounds)
        if self.mode == "noisy" and self.nothing is None:
            self.tally.add(self.rng.random())


def test_attributes_of_every_kind_behave_as_in_python():
    compiled, interpreted = (play(UsesEverything, LOSSES, compiled=mode) for mode in (True, False))
    assert compiled.compiled
    np.testing.assert_allclose(compiled.curve["loss"], interpreted.curve["loss"], rtol=1e-12)


class Allocates(Base):
    def predict(self):
        return np.full(len(self.last), 1 / len(self.last))

    def update(self, losses):
        self.last = losses.copy()

    def __init__(self, problem):
        self.last = np.zeros(problem.dimension)


def test_arrays_made_each_round_are_freed():
    sequence = {"use": "iid-losses", "experts": 1000}
    assert play(Allocates, sequence, 500).compiled
    before = psutil.Process().memory_info().rss
    play(Allocates, sequence, 20_000)  # each kind of array comes to 160 MB
    assert psutil.Process().memory_info().rss - before < 50e6


class Raises(Base):
    def update(self, losses):
        self.count += 1
        if self.count == 7:
            raise ValueError("seven")


def test_an_exception_in_compiled_code_fails_the_run_at_its_round():
    assert play(Raises, LOSSES, 6).compiled
    outcome = play(Raises, LOSSES)
    assert outcome.status == "failed"
    assert outcome.reason.startswith("round 7: ValueError: seven")


class Spaced(Hedge):
    def __init__(self, problem, distance: int):
        super().__init__(problem)
        # Each wraps its own bytes, as separate allocations would.
        memory, size = memoryview(bytearray(8000)), 8 * problem.dimension
        self.total = np.frombuffer(memory[:size])
        self.weights = np.frombuffer(memory[distance : distance + size])


@pytest.mark.parametrize("experts", [10, 16])
def test_where_the_arrays_lie_changes_no_bit(experts):
    sequence = {"use": "iid-losses", "experts": experts}
    for seed in range(5):
        near, far = (
            play({"use": Spaced, "distance": distance}, sequence, 30, seed=seed)
            for distance in (8 * experts, 4000)
        )
        assert near.compiled
        assert near.curve["loss"].tolist() == far.curve["loss"].tolist()


class Follows(Base):
    def update(self, losses):
        self.last += losses
        self.weights[:] = np.exp(-self.last) / np.exp(-self.last).sum()


class Halves(Follows):
    def update(self, losses):
        super().update(losses / 2)

    def predict(self):
        return 0.9 * super().predict() + 0.05


class Squares(Follows):
    def update(self, losses):
        super().update(losses**2)


class HalvesThenSquares(Halves, Squares):
    def update(self, losses):
        super().update(1 - losses)


@pytest.mark.parametrize(
    ("learner", "seen"),
    [(Halves, lambda x: x / 2), (HalvesThenSquares, lambda x: (1 - x) ** 2 / 4)],
)
def test_a_method_that_calls_super_compiles(learner, seen):
    totals = seen(LOSSES.losses).cumsum(axis=0) - seen(LOSSES.losses)
    weights = 0.9 * np.exp(-totals) / np.exp(-totals).sum(axis=1, keepdims=True) + 0.05
    outcome = play(learner, LOSSES)
    assert outcome.compiled
    assert outcome.loss == pytest.approx((weights * LOSSES.losses).sum())


def test_a_method_whose_file_was_edited_is_not_rewritten_from_it(tmp_path):
    source = "class A:\n def f(self): return 1\nclass B(A):\n def f(self): return super().f() + 1\n"
    (file := tmp_path / "edited.py").write_text(source)
    cls = runpy.run_path(str(file))["B"]
    assert len(without_super("f", cls.f, cls)) == 2
    file.write_text(source.replace("+ 1", "+ 22"))
    linecache.checkcache()
    assert without_super("f", cls.f, cls) == {"f": cls.f}
