import re

import numpy as np
import pytest

from bench_core import CannotPlay
from bench_core.checks.cases import CHECKS, cases_for, installed_cases
from bench_core.testing import check
from bench_plugins.learners.experts.hedge import Hedge
from bench_plugins.learners.experts.uniform import Uniform
from tests.support import plugin, some_slow

CAUGHT = [
    ("Unnormalised", "valid-predictions", "round 1"),
    ("LearnsInPredict", "predict-is-pure", "more than once"),
    ("ChangesLosses", "inputs-unchanged", "`update` changes"),
    ("KeepsLosses", "inputs-not-kept", r"\.copy\(\)"),
    ("KeepsExample", "inputs-not-kept", "round 2"),
    ("GlobalRandomness", "reproducible", "global state"),
    ("SeedsGlobally", "reproducible", "global state"),
    ("Unseeded", "reproducible", "with one seed differ"),
    ("OverflowsWhenCompiled", "compiled-agrees", "an integer that overflows"),
    ("CannotCompile", "compiled-agrees", r"faulty\.py, line \d+"),
    ("Underflows", "stays-finite", "50,000 rounds"),
    ("DividesByRange", "stays-finite", "one expert"),
    ("FalseBound", "bound-holds", "exceeds the bound"),
    ("HiddenSum", "blockwise-bound", r"on the whole game and .* in blocks"),
    ("FalseBound", "survives-search", "violates its bound"),
    ("Asymmetric", "symmetric", r"but k\(b, a\)"),
    ("Sigmoid", "positive-semidefinite", "witness"),
    ("ScaledByItsSample", "consistent-blocks", "parts of a sample"),
    ("WrongDiagonal", "consistent-blocks", "diagonal"),
    ("UnseededLosses", "reproducible", "setup.rng"),
    ("GaussianLosses", "within-range", "loss_range"),
    ("GreedyAdversary", "within-range", "loss_range"),
    ("NobodyIsPerfect", "realizable", "every expert has erred"),
    ("NeedsABias", "realizable", "no hyperplane"),
    ("HingeThatNeverRests", "subgradient", "promises a loss"),
    ("SquareThatClaimsSlopeOne", "declared-constants", "lipschitz"),
]
NO_ROUNDS_TO_CHECK = ("misclassification (loss)", "matrix-game (sequence)")
INSTALLED = {}
for case in installed_cases():
    INSTALLED.setdefault(case.component, []).append(case)


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr("bench_core.checks.theorems.SEARCH_WORK", 1e5)


def finding(component, name):
    return next(case for case in cases_for(component) if case.check == name).run()


@pytest.mark.parametrize(("faulty", "name", "explanation"), CAUGHT)
def test_a_faulty_plugin_is_caught(faulty, name, explanation):
    found = finding(plugin("faulty", faulty), name)
    assert found.status == "failed"
    assert re.search(explanation, found.message), found.message


def test_every_check_has_a_plugin_that_it_catches():
    names = {each.__name__.replace("_", "-") for checks in CHECKS.values() for each in checks}
    assert names | {
        "realizable",
    } == {name for _, name, _ in CAUGHT}


@pytest.mark.slow
def test_a_sound_plain_learner_passes_all_that_apply():
    statuses = {each.check: each.status for each in check(plugin("faulty", "Sound"))}
    assert [name for name in statuses if statuses[name] != "passed"] == [
        "compiled-agrees",
        "bound-holds",
        "blockwise-bound",
        "survives-search",
    ]
    assert "failed" not in statuses.values()


QUICK = (
    "hedge", "halving", "exp3", "exp4", "ogd", "ridge", "perceptron", "vovk-azoury-warmuth", "svm",
    "quantile-tracking",
)  # fmt: skip
"""A learner of each setting. Hedge plays the matrix games."""


@pytest.mark.parametrize(
    "component", some_slow(INSTALLED, lambda c: "(learner)" in c and c.split()[0] not in QUICK)
)
def test_every_built_in_passes(component):
    """This plays each learner on every generated or bundled sequence that it can play."""
    findings = [case.run() for case in INSTALLED[component]]
    assert [each for each in findings if each.status == "failed"] == []
    is_exempt = findings[0].check == "all" or component in NO_ROUNDS_TO_CHECK
    assert findings[0].status == ("skipped" if is_exempt else "passed")


def test_the_witness_refutes_the_kernel():
    message = finding(plugin("faulty", "Sigmoid"), "positive-semidefinite").message
    weights, *points = (
        np.array(each.split(","), float) for each in re.findall(r"\[(.*?)\]", message)
    )
    assert weights @ np.tanh(np.inner(points, points) - 1) @ weights < 0


def test_the_hamming_distance_is_not_a_kernel(bench):
    done = bench("check", "path-hamming", "--set", "similarity=distance")
    assert done.returncode == 1
    assert "witness" in done.stdout


def test_the_command_passes_a_sound_learner(bench):
    done = bench("check", "hedge", "--set", "eta=0.5")
    assert done.returncode == 0
    assert "hedge(eta=0.5)" in done.stdout
    assert "10 passed, 0 failed" in done.stdout


class SkipsEverything(Hedge):
    def __init__(self, problem):
        raise CannotPlay("never")


class TightInExpectation(Uniform):
    """Its bound is a hair above its regret in some games, and a hair below in others."""

    in_expectation = True

    def __init__(self, problem):
        super().__init__(problem)
        if problem.setting != "experts" or problem.dimension != 10:
            raise CannotPlay("needs ten experts")
        self.hair = problem.rng.choice([-0.01, 0.01])

    def bound(self, trace):
        return trace.regret + self.hair


def test_a_check_that_played_nothing_or_could_not_decide_has_not_passed():
    assert {each.status for each in check(SkipsEverything)} == {"skipped"}
    assert finding(TightInExpectation, "bound-holds").status == "undecided"
