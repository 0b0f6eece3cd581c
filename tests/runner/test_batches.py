"""Runs that are played together give what they give alone."""

import os
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd
import pytest

from bench_core import ExpertsLearner, NotApplicable, RecordedClasses, claim, play
from bench_core.game.blocks import blocks_of_at_most
from bench_core.referee.collector import RepeatCollector
from bench_core.referee.outcomes import Outcomes
from bench_core.referee.remembered import remembering
from bench_core.registry import hooks
from bench_core.runner.batching import Batching
from bench_core.runner.in_child import play_in
from bench_core.runner.one_run import Playing, execute, execute_together
from bench_core.runner.pool import Pool
from bench_core.runner.single import single_run
from bench_core.seeding import generator_for
from bench_core.store.frames import build_frames
from bench_core.store.packed import packed, unpacked
from bench_plugins.learners.experts.hedge import Hedge


def timeless(outcome):
    return packed(Outcomes(replace(outcome, row={**outcome.row, "seconds": 0})))


def together(learner, sequence):
    """Some repeats as a batch, and each by itself."""
    runs = [single_run(learner, sequence, 30, repeat=n) for n in range(1, 9)]
    with remembering():
        batch = list(chain(*Batching().batches(runs, Playing(allow_compiling=False), cells=1)))
    return batch, [execute(run, allow_compiling=False) for run in runs]


PAIRS = [
    ("anytime-hedge", "iid-losses"),
    ("squint", "iid-losses"),
    ("exp3", "bernoulli-arms"),
    ("exp3-ix", "bernoulli-arms"),
    ("ogd", "noisy-linear"),
    ("perceptron", "separable"),
]


@pytest.mark.parametrize("block", [16, 2**14])
@pytest.mark.parametrize(("learner", "sequence"), PAIRS)
def test_repeats_are_judged_as_one_and_get_what_they_get_alone(learner, sequence, block):
    runs = [single_run(learner, sequence, 30, repeat=n) for n in range(1, 4)]
    with remembering(), blocks_of_at_most(block):
        alone = [execute(run, allow_compiling=False) for run in runs]
        batch = execute_together(runs, Playing(allow_compiling=False))
    assert [*map(timeless, batch)] == [*map(timeless, alone)]
    assert [*map(timeless, unpacked(*packed(batch)))] == [*map(timeless, alone)]
    assert len({each.curve["regret"].tobytes() for each in batch}) == 3


class Equal(ExpertsLearner):
    """Weighs ten experts equally."""

    def __init__(self, problem):
        self.rng, self.seen, self.allowance = problem.rng, [], 0.0

    def predict(self):
        return np.full(10, 0.1)

    def update(self, losses):
        pass


class Lucky(Equal):
    """Its heirs do something else in about half of the repeats."""

    def __init__(self, problem):
        self.is_odd = problem.rng.random() < 0.5


class SometimesFalse(Lucky):
    def bound(self, trace):
        return -1.0 if self.is_odd else 100.0


class SometimesSilent(Lucky):
    def bound(self, trace):
        if self.is_odd:
            raise NotApplicable("it is odd")
        return 100.0


class SometimesFails(Lucky):
    def predict(self):
        return np.full(10, np.nan if self.is_odd else 0.1)


class SometimesWarns(Lucky):
    def update(self, losses):
        self.logarithms = np.log(losses + (not self.is_odd))


class SometimesAsks(Lucky):
    def bound(self, trace):
        return 100 + (trace.interval_regret if self.is_odd else trace.rounds)


@pytest.mark.parametrize(
    "learner", [SometimesFalse, SometimesSilent, SometimesFails, SometimesWarns, SometimesAsks]
)
def test_games_that_differ_in_more_than_their_numbers_are_played_apart(learner):
    batch, alone = together(learner, "iid-losses")
    assert [*map(timeless, batch)] == [*map(timeless, alone)]
    assert len({(e.status, e.verdict, e.warnings, len(e.row)) for e in batch}) == 2


def test_a_draw_from_a_global_generator_is_seen_in_a_batch():
    class Careless(Hedge):
        def update(self, losses):
            self.total += losses + np.random.random(2)  # noqa: NPY002

    batch, _ = together(Careless, "leader-trap")
    assert not any(each.is_deterministic for each in batch)
    assert all(each.is_deterministic for each in together(Hedge, "leader-trap")[0])


def test_moves_that_a_claim_reads_cost_one_replay_for_the_whole_batch():
    built = []

    class ReadsPlays(Hedge):
        def __init__(self, problem):
            super().__init__(problem)
            built.append(self)

        def bound(self, trace):
            return 100 + trace.plays[:, 0]

    runs = [single_run(ReadsPlays, "iid-losses", 30, repeat=n) for n in range(10)]
    with remembering():
        outcomes = list(chain(*Batching().batches(runs, Playing(allow_compiling=False))))
    assert {each.verdict for each in outcomes} == {"holds"}
    assert len(built) == 2 * (10 + 1)  # a learner and a twin for each game


def test_a_batch_shares_only_the_limits_that_are_the_same():
    arms = [{"means": [0.1, 0.9]}, {"means": [0.4, 0.5]}, {"arms": 2}]
    sequences = [*({"use": "bernoulli-arms", **each} for each in arms), "iid-losses"]
    runs = [single_run("exp3", each, 30, repeat=n) for n in range(2) for each in sequences]
    alone = [*map(execute, runs)]
    with remembering():
        assert [timeless(execute(run)) for run in runs] == [*map(timeless, alone)]
    assert [each.most_regret for each in alone[:2]] == pytest.approx([30 * 0.8, 30 * 0.1])


def test_a_crash_in_a_batch_costs_only_its_own_run():
    def crashing(run):
        return os._exit(9) if run.repeat == 2 else Outcomes(execute(run, allow_compiling=False))

    runs = [single_run("hedge", "iid-losses", 10, repeat=n) for n in range(4)]
    with Pool() as pool:
        outcomes = [outcome for (outcome,), _ in play_in(pool, runs, partial(map, crashing))]
    assert [each.status for each in outcomes] == ["ok", "ok", "failed", "ok"]
    assert timeless(outcomes[3]) == timeless(execute(runs[3], allow_compiling=False))


@pytest.mark.parametrize("words", [(1, 2, 3), (7, 0, 2**40)])
def test_a_generator_and_its_children_are_numpys(words):
    for _ in range(2):
        ours, theirs = generator_for(*words), np.random.default_rng(words)
        for mine, numpys in zip([ours, *ours.spawn(2)], [theirs, *theirs.spawn(2)], strict=True):
            assert mine.random() == numpys.random()


def test_a_quantity_may_say_that_its_claim_does_not_apply():
    class WithALemma(Hedge):
        @claim("unknown")
        def bound(self, trace):
            return 1.0

        def unknown(self, trace):
            raise NotApplicable("it needs another game")

    outcome = play(WithALemma, "iid-losses", 10, compiled=False)
    assert (outcome.verdict, outcome.reason) == ("not-applicable", "it needs another game")


def test_a_solvers_repeats_are_batched_although_its_game_gives_its_own_rounds():
    points = RecordedClasses([[-1.0], [1.0]], [-1, 1])
    runs = [single_run("libsvm-svm", points, 2, repeat=n) for n in range(4)]
    batches = list(Batching().batches(runs, cells=1))
    assert max(map(len, batches)) > 1
    assert [*map(timeless, chain(*batches))] == [timeless(execute(run)) for run in runs]


def test_interleaved_batches_make_the_tables_that_their_runs_make_alone():
    runs = [single_run("exp3", "hit-heaviest", 20, repeat=n) for n in range(1, 7)]
    runs += [single_run("hedge", "iid-losses", 10, repeat=n) for n in range(1, 5)]

    def frames(groups):
        collector = RepeatCollector({})
        for group in groups:
            collector.add(execute_together(group, Playing(allow_compiling=False)))
        collector.close()
        tables = build_frames(collector.batches, [run.id for run in runs])
        return tables | {"runs": tables["runs"].drop(columns="seconds")}

    alone = frames([run] for run in runs)
    found = frames([runs[7::2], runs[5::-2], runs[6::2], runs[:6:2]])
    assert [*found] == [*alone] == ["runs", "curves", "pulls", "claims"]
    for name, table in alone.items():
        pd.testing.assert_frame_equal(found[name], table, check_exact=True)
        assert [*table["run_id"].unique()] == [run.id for run in runs][: table["run_id"].nunique()]
    last = found["curves"].groupby("run_id", observed=True, sort=False)["regret"].last()
    assert last.tolist() == [execute(run, allow_compiling=False).regret for run in runs]


def test_a_metric_that_only_some_runs_of_a_batch_get_is_kept_for_those(monkeypatch):
    def metrics(hook, run, curve):
        return [{"last": curve["regret"][-1]}] if run["repeat"] % 2 else []

    monkeypatch.setattr(hooks, "call", metrics)
    runs = [single_run("hedge", "iid-losses", 10, repeat=n) for n in range(2, 6)]
    batch = execute_together(runs, Playing(allow_compiling=False))
    complete = list(chain(*RepeatCollector({}).add(batch)))
    assert [e.row.get("last") for e in complete] == [None, batch[1].regret, None, batch[3].regret]
