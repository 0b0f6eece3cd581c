"""The coverage game's columns against plain sums, and what it refuses."""

import math

import numpy as np
import pytest

from bench_core import (
    BenchWarning,
    CoverageAdversary,
    CoverageLearner,
    CoverageSequence,
    InputError,
    RecordedScores,
    load_learner,
    load_loss,
    play,
    refute,
)
from bench_core.testing import check


def showing(thresholds, **members):
    """A learner that shows these thresholds in turn, whatever the scores."""

    class Scripted(CoverageLearner):
        seen = 0

        def predict(self):
            return thresholds[self.seen % len(thresholds)]

        def update(self, score):
            self.seen += 1

    return type("Scripted", (Scripted,), members)


def test_a_small_game_has_its_exact_columns():
    learner = showing([math.inf, 2, 2, 5, -math.inf])
    outcome = play(learner, RecordedScores([9, 2, 3, 1, 0], alpha=0.25), record=True)
    assert outcome.history["paid"].tolist() == [0, 0, 1, 0, 1]
    expected = {
        "loss": 2,
        "miss_rate": 0.4,
        "coverage_gap": 0.15,
        "width": 3,
        "pinball_loss": (0 + 0.75 * 1 + 0.25 * 4) / 3,
        "infinite_share": 0.2,
        "empty_share": 0.2,
        "target_miss_rate": 0.25,
    }
    assert {name: outcome.row[name] for name in expected} == pytest.approx(expected)


def test_sums_and_extremes_carry_from_block_to_block():
    scores = np.r_[9, -9, np.random.default_rng(0).normal(size=17_000)]
    claim = {"bound": lambda self, trace: trace.highest_score - trace.lowest_score}
    outcome = play(showing([1.0, math.inf], **claim), RecordedScores(scores))
    pinball, finite = load_loss("pinball", tau=0.9), scores[::2]
    assert outcome.miss_rate == (finite > 1).sum() / len(scores)
    assert outcome.pinball_loss == pytest.approx(np.mean([pinball.value(1, s) for s in finite]))
    assert (outcome.width, outcome.infinite_share, outcome.bound) == (1, 0.5, 18)


def test_infinite_sets_alone_have_no_width():
    row = play(showing([math.inf] * 9 + [-math.inf]), "iid-scores", 100).row
    assert (row["coverage_gap"], row["width"], row["pinball_loss"]) == (0, None, None)


@pytest.mark.parametrize(("limit", "verdict"), [(0.9, "holds"), (0.9 - 1e-8, "violated")])
def test_many_misses_do_not_widen_the_tolerance(limit, verdict):
    claim = {"bound": lambda self, trace: np.where(trace.rounds < 1000, np.inf, limit)}
    outcome = play(showing([-1.0], **claim), "iid-scores", 1000)
    assert outcome.verdict == verdict


def test_a_delay_holds_each_score_back_and_voids_a_theorem_that_ignores_it():
    class Echo(CoverageLearner):
        last = 0.0

        def predict(self):
            return self.last

        def update(self, score):
            self.last = score

        def bound(self, trace):
            return 1.0

    outcome = play(Echo, {"use": "rising-scores", "delay": 2}, 8, record=True)
    assert (8 * outcome.history["plays"]).tolist() == [0, 0, 0, 1, 2, 3, 4, 5]
    assert outcome.verdict == "not-applicable"


class Copies(CoverageAdversary):
    def respond(self, threshold):
        return threshold


class BreaksItsLimit(CoverageSequence):
    score_limit = 1.0

    def block(self, start, stop):
        return np.full((stop - start, 1), 2.0)


@pytest.mark.parametrize(
    ("thresholds", "sequence", "reason"),
    [
        ([1.0, math.nan], "iid-scores", "round 2: predict returned NaN"),
        ([None], "iid-scores", "round 1: expected a number"),
        ([1.0, math.inf], Copies, "round 2: the sequence gave NaN or infinity"),
    ],
)
def test_a_foul_names_its_round(thresholds, sequence, reason):
    assert play(showing(thresholds), sequence, 5).reason.startswith(reason)


def test_a_broken_limit_is_caught_and_refutes_no_theorem():
    assert [f.check for f in check(BreaksItsLimit) if f.status == "failed"] == ["within-range"]
    assert play("quantile-tracking", BreaksItsLimit, 400, compiled=False).verdict == "holds"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RecordedScores([1, math.nan]), "round 2 is nan"),
        (lambda: RecordedScores([[1, 2]]), "one per round"),
        (lambda: RecordedScores([]), "a row per round"),
        (lambda: RecordedScores([1], alpha=90), "'alpha' must be"),
        (lambda: RecordedScores([1, 3], score_limit=2), "round 2 is 3"),
        (lambda: load_learner("aci", alpha=0), "'alpha' must be"),
        (lambda: load_learner("aci", delay=-1), "'delay' must be"),
        (lambda: load_learner("aci").update(math.nan), "finite"),
        (lambda: load_learner({"use": "aci", "calibration": []}), "at least one"),
        (lambda: load_learner("hedge"), "needs `dimension`"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_table_is_played_in_time_order(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("date,a,b\n2024-01-03,0.3,7\n2024-01-02,0.1,5\n2024-01-01,0.2,9\n")
    table = {"use": "score-table", "path": path, "alpha": 0.5}
    with pytest.raises(InputError, match="Name one in `score`"):
        play(showing([0.0]), table)
    with pytest.warns(BenchWarning, match="oldest first"):
        outcome = play(showing([0.0]), table | {"score": "B"}, record=True)
    assert (outcome.history["scores"].tolist(), outcome.target_miss_rate) == ([9, 5, 7], 0.5)


def test_the_search_refutes_a_false_bound_and_its_witness_replays(tmp_path):
    learner = showing([0.5], bound=lambda self, trace: 2 / trace.rounds)
    found = refute(learner, experts=1, horizon=4, budget=10)
    found.save(tmp_path / "witness.csv")
    replayed = play(learner, {**found.replay, "path": tmp_path / "witness.csv"})
    assert found.outcome.verdict == replayed.verdict == "violated"
