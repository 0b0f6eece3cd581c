"""Memory does not grow with the horizon, nor with the number of runs."""

import gc
import time
import tracemalloc
import weakref

import numpy as np
import pytest

from bench_core import RecordedLosses, play, run_suite
from bench_plugins.learners.experts.hedge import Hedge


class Hoarder(Hedge):
    """Keeps each block's round numbers: the fault that the measurement must be able to see."""

    def bound(self, trace):
        vars(self).setdefault("kept", []).append(trace.rounds)
        return super().bound(trace)


class Looped(Hedge):
    """Refers to itself, so only the collector frees it, and fails once several are alive."""

    def __init__(self, problem):
        super().__init__(problem)
        self.itself = self
        time.sleep(0.06)  # quick runs travel together, and are freed together
        assert sum(type(each) is Looped for each in gc.get_objects()) < 8


def growth(learner, sequence, verdict="holds"):
    """The peak of the bytes allocated in a game of a million rounds, over that in 100,000."""
    play(learner, sequence, 40_000)
    peaks = []
    for horizon in (10**5, 10**6):
        tracemalloc.start()
        try:
            assert play(learner, sequence, horizon).verdict == verdict
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    return peaks[1] / peaks[0]


@pytest.mark.parametrize(
    ("learner", "sequence"),
    [
        ("hedge", "iid-losses"),
        ("prod", {"use": "hit-heaviest", "experts": 4}),
        ("weighted-majority", "flip"),
        ("ogd", "orthogonal"),
        ("vovk-azoury-warmuth", "linear-targets"),
    ],
    ids=str,
)
def test_ten_times_the_rounds_take_no_more_memory(learner, sequence):
    assert growth(learner, sequence) < 1.1


@pytest.mark.parametrize("learner", ["ucb1", "exp3"])
def test_a_bandit_takes_no_more_memory_either(learner):
    assert growth(learner, "bernoulli-arms", verdict="undecided") < 1.1


def test_eight_bytes_kept_in_each_round_are_seen():
    assert growth(Hoarder, "iid-losses") > 1.5


def test_a_played_array_is_let_go_without_the_collector():
    play("hedge", RecordedLosses(np.eye(3)))
    losses = np.eye(3)
    held = weakref.ref(losses)
    gc.disable()
    try:
        play("hedge", RecordedLosses(losses))
        del losses
        assert held() is None
    finally:
        gc.enable()


def test_a_worker_frees_each_run_before_the_next():
    suite = {"learners": [Looped], "sequences": ["iid-losses"], "horizon": 10, "repeats": 12}
    assert set(run_suite(suite, jobs=1).runs.verdict) == {"holds"}
