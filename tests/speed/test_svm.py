import subprocess
import sys
from time import perf_counter

import pytest
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from bench_core import RecordedClasses, play
from tests.support import peak_megabytes

FIRST_SOLVE = """
from timeit import timeit
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from bench_core import RecordedClasses, play

features, classes = make_classification(10_000, 20, n_informative=10, flip_y=0.1, random_state=0)
features, labels = scale(features), 2 * classes - 1
"""
LARGE_PROBLEM = """
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale
from bench_core import RecordedClasses, play

features, classes = make_classification(50_000, 20, n_informative=10, flip_y=0.1, random_state=0)
assert play("svm", RecordedClasses(scale(features), 2 * classes - 1)).verdict == "holds"
"""


@pytest.mark.parametrize(("dimension", "C", "target"), [(20, 1, 5), (100, 1, 5), (20, 10, 3)])
def test_svm_against_svc(race, dimension, C, target):
    features, classes = make_classification(
        10_000, dimension, n_informative=dimension // 2, flip_y=0.1, random_state=0
    )
    features, labels = scale(features), 2 * classes - 1

    def ours():
        outcome = play({"use": "svm", "C": C}, RecordedClasses(features, labels))
        assert outcome.verdict == "holds"
        return outcome.seconds

    def peer():
        model = SVC(C=C, gamma="auto", tol=1e-3, cache_size=1000)  # room for the whole matrix
        start = perf_counter()
        model.fit(features, labels)
        return perf_counter() - start

    race(f"svm against SVC, 10,000 x {dimension}, C = {C}", ours, peer, target, rounds=7)


def test_the_first_solve_of_a_process(race, monkeypatch):
    """It pays for touching fresh memory, which a best time after a warm-up hides."""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def seconds(solve):
        return float(subprocess.check_output([sys.executable, "-c", FIRST_SOLVE + solve]))

    ours = "print(play('svm', RecordedClasses(features, labels)).seconds)"
    peer = (
        "print(timeit(lambda: SVC(gamma='auto', cache_size=1000).fit(features, labels), number=1))"
    )
    name = "svm against SVC, 10,000 x 20, in a new process"
    race(name, lambda: seconds(ours), lambda: seconds(peer), target=4.6, rounds=3)


def test_memory_of_fifty_thousand_examples(measure, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def peak():
        return peak_megabytes(LARGE_PROBLEM) / 1000

    measure("svm and its certificate, 50,000 x 20: peak memory", peak, "GB", 2)
