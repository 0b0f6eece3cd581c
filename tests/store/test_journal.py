"""The journal holds batches, and gives back runs."""

from contextlib import closing
from itertools import chain

import numpy as np
import pytest

from bench_core.referee.outcome import Outcome
from bench_core.referee.outcomes import Outcomes
from bench_core.stacking import Each
from bench_core.store.journal import Journal, Record
from bench_core.store.packed import packed, unpacked


def batch(names, regrets, **columns):
    row = {"run_id": Each(names), "regret": Each(regrets), **columns}
    curves = {"round": np.array([1.0, 2.0]), "regret": np.outer(regrets, [0.5, 1])}
    return Outcomes(Outcome(row, {"curves": curves}), len(names))


@pytest.fixture
def journal(tmp_path):
    with closing(Journal(tmp_path)) as log:
        log.add([Record(batch("abc", [1.0, 2.0, 3.0]), "first", True)])
        yield log


def regrets(batches):
    return {each.run_id: (each.regret, each.curve["regret"][-1]) for each in chain(*batches)}


def test_part_of_a_batch_is_reused(journal):
    wanted = {"a": "first", "b": "edited", "c": "first", "d": "first"}
    assert regrets(journal.reusable(wanted)) == {"a": (1, 1), "c": (3, 3)}


def test_a_run_that_is_forgotten_or_replaced_leaves_the_rest_of_its_batch(journal):
    journal.forget("ab")
    journal.add([Record(batch("db", [4.0, 5.0]), "first", True)])
    journal.plan((name, "first") for name in "dcba")
    assert [*journal.planned()] == [*"dcba"]
    assert regrets(journal.stored(journal.planned())) == {"d": (4, 4), "c": (3, 3), "b": (5, 5)}


def test_a_batch_goes_with_its_last_run(journal):
    for names, left in [("ab", 1), ("c", 0)]:
        journal.forget(names)
        assert journal._database.execute("SELECT count(*) FROM batches").fetchone() == (left,)


@pytest.mark.parametrize("values", [[0.0, -0.0], [1, 1.0], [True, 1], [[1, 2], [1, 2]], [None, 2]])
def test_a_runs_values_are_its_own_whatever_is_stored_beside_them(values):
    stored = unpacked(*packed(batch("ab", [1.0, 2.0], own=Each(values), shared=[7, 8])))
    assert repr([each.own for each in stored]) == repr(values)
    assert [each.shared for each in stored] == [[7, 8]] * 2
