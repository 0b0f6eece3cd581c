"""The search gives a verdict, whichever games a learner refuses."""

import zlib

import numpy as np
import pytest

from bench_core import (
    BanditLearner,
    Box,
    CannotPlay,
    ConvexLearner,
    ExpertsLearner,
    InputError,
    NotApplicable,
    claim,
    refute,
)
from bench_core.search.last_game import LastGame
from tests.support import some_slow

RULES = {
    "only a box": lambda problem, lot: not isinstance(problem.domain, Box | None),
    "only short games": lambda problem, lot: problem.horizon > 30,
    "only one size": lambda problem, lot: problem.dimension != 3,
    "only odd horizons": lambda problem, lot: problem.horizon % 2 == 0,
    "not 256 rounds": lambda problem, lot: problem.horizon == 256,
    "one game in two": lambda problem, lot: lot % 2,
    "one game in five": lambda problem, lot: lot % 5,
}
MOVES = {
    ConvexLearner: lambda problem: problem.domain.start(),
    ExpertsLearner: lambda problem: np.full(problem.dimension, 1 / problem.dimension),
    BanditLearner: lambda problem: np.full(problem.dimension, 1 / problem.dimension),
}
CLAIMS = {"rate": {"up_to_constant": True}, "mean": {"in_expectation": True}, "sure": {}}


def picky(base, rule, kind, refusal):
    """It refuses in its constructor or in its claim. The claim is true, and far from tight."""

    def check(problem, error):
        lot = zlib.crc32(f"{problem.dimension} {problem.horizon}".encode())
        if error is refusal and RULES[rule](problem, lot):
            raise error("not this game")

    class Picky(base):
        compiled = False

        def __init__(self, problem):
            check(problem, CannotPlay)
            self.problem, self.move = problem, MOVES[base](problem)

        def predict(self):
            return self.move

        def update(self, *feedback):
            pass

        @claim(**CLAIMS[kind])
        def limit(self, trace):
            check(self.problem, NotApplicable)
            return 1e9 * self.problem.dimension**2 * trace.rounds

    return Picky


CASES = [
    (base, rule, kind, refusal)
    for base in MOVES
    for rule in RULES
    for kind in CLAIMS
    for refusal in (CannotPlay, NotApplicable)
]


@pytest.mark.parametrize(
    "case",
    some_slow(CASES, lambda case: CASES.index(case) % 13 > 0),
    ids=lambda case: f"{case[0].__name__}, {case[1]}, {case[2]}, {case[3].__name__}",
)
def test_it_ends_in_a_verdict_or_says_that_nothing_could_be_played(case):
    try:
        found = refute(picky(*case), games=150)
    except InputError as error:
        assert "not this game" in str(error)
    else:
        assert found.verdict in ("not-refuted", "undecided", "not-applicable"), str(found)
        assert found.as_dict()["verdict"] and str(found)


def test_a_game_of_any_size_is_kept_for_a_crash_report(tmp_path):
    reader, table = LastGame(tmp_path / "game"), np.ones((16_384, 513))
    LastGame(tmp_path / "game").write("wide", table)
    assert np.array_equal(reader.read().table, table)


@pytest.mark.parametrize("error", [CannotPlay, NotApplicable])
@pytest.mark.parametrize(("experts", "rounds"), [(10, 1), (1, 100)])
def test_a_false_claim_for_large_games_only_is_refuted(error, experts, rounds):
    class Large(ExpertsLearner):
        def __init__(self, problem):
            self.size = problem.dimension
            self.is_small = problem.dimension < experts or problem.horizon < rounds
            if self.is_small and error is CannotPlay:
                raise error("too small")

        def predict(self):
            return np.full(self.size, 1 / self.size)

        def update(self, losses):
            pass

        def bound(self, trace):
            if self.is_small:
                raise NotApplicable("too small")
            return np.sqrt(trace.rounds)

    assert refute(Large, games=500).verdict == "violated"
