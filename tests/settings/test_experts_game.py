"""The referee's score and verdicts in the experts and advice games."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from bench_core import (
    AdviceLearner,
    ExpertsAdversary,
    ExpertsLearner,
    RecordedAdvice,
    RecordedLosses,
    play,
)
from bench_core.game.ledger import Ledger
from bench_plugins.learners.experts.hedge import Hedge
from bench_plugins.learners.experts.uniform import Uniform
from tests.experts_helpers import interpreted

BOTH_MODES = pytest.mark.parametrize("compiled", [True, False], ids=["compiled", "interpreted"])
LATE = 20_000
"""A round past the first block."""


def run_from(first_round, rounds):
    """No losses until a round, and from then on the second of two experts loses."""
    return RecordedLosses(np.outer(np.arange(1, rounds + 1) >= first_round, [0, 1]))


class HedgeThatForgets(Hedge):
    def update(self, losses):
        return


@BOTH_MODES
def test_a_wrong_learner_is_violated_at_the_first_round_past_the_bound(compiled):
    # Its regret is t/2, which passes 10 ln 2 + t/80 between rounds 14 and 15.
    outcome = play({"use": HedgeThatForgets, "eta": 0.1}, run_from(1, 100), compiled=compiled)
    assert (outcome.verdict, outcome.first_violation) == ("violated", 15)
    assert outcome.reason.startswith("round 15: regret 7.5 exceeds the bound 7.11")


class ClaimsThree(Uniform):
    def bound(self, trace):
        return 3.0


@pytest.mark.parametrize("start", [1, 16_378, 16_379, LATE])
def test_a_wrong_bound_is_violated_at_the_first_round_past_it(start):
    outcome = play(ClaimsThree, run_from(start, start + 9))
    assert (outcome.verdict, outcome.first_violation) == ("violated", start + 6)
    assert (outcome.measured, outcome.bound, outcome.bound_ratio) == (5, 3, 5 / 3)


def test_a_bound_that_is_met_exactly_holds():
    assert play(ClaimsThree, run_from(1, 6)).verdict == "holds"


def test_a_violation_of_one_round_between_checkpoints_is_found():
    losses = np.zeros((LATE, 2))
    losses[12_340:12_347, 1] = losses[12_347:12_354, 0] = 1
    outcome = play(ClaimsThree, RecordedLosses(losses))
    assert (outcome.regret, outcome.first_violation) == (0, 12_347)


class ClaimsByExpert(ClaimsThree):
    compiled = False

    def bound(self, trace):
        return np.outer(np.ones(len(trace.rounds)), [100, 1])


def test_a_bound_for_each_expert_is_checked_against_one_that_is_not_the_best():
    outcome = play(ClaimsByExpert, RecordedLosses([[0, 1]] * 4 + [[1, 0]] * 7 + [[0, 1]] * 9))
    assert (outcome.bounded_quantity, outcome.first_violation) == ("expert_regret", 11)


class ReadsLate(ClaimsByExpert):
    def bound(self, trace):
        return trace.highest_loss if trace.rounds[-1] == LATE else np.inf


def test_a_measurement_first_read_late_still_counts_from_round_one():
    assert play(ReadsLate, run_from(1, LATE)).bound == LATE


class ClaimsNaN(ClaimsByExpert):
    def bound(self, trace):
        return np.where(trace.rounds < 5, 100, np.nan)


def test_a_bound_that_is_not_a_number_fails_the_run():
    outcome = play(ClaimsNaN, run_from(1, 9))
    assert (outcome.status, outcome.reason) == ("failed", "round 5: the bound is not a number")


class Fouls(ExpertsLearner):
    compiled = True

    def __init__(self, problem, foul: str = "", at: int = 7):
        self.fair, self.foul = np.array([0.5, 0.5]), np.array(foul.split(), dtype=float)
        self.remaining = at - 1

    def predict(self):
        return self.fair if self.remaining else self.foul

    def update(self, losses):
        self.remaining -= 1


@BOTH_MODES
@pytest.mark.parametrize("sequence", ["leader-trap", {"use": "spare-one", "experts": 2}, "flip"])
@pytest.mark.parametrize(
    ("foul", "complaint"),
    [
        ("nan 0.5", "NaN"),
        ("inf 0", "NaN or infinity"),
        ("1.5 -0.5", "negative weight"),
        ("0.5 0.4", "sum to 0.9"),
        ("0 0", "sum to 0"),
        ("0.5 0.25 0.25", "expected 2 numbers but got 3"),
    ],
)
def test_weights_that_are_not_a_distribution_fail_the_run(sequence, foul, complaint, compiled):
    outcome = play({"use": Fouls, "foul": foul}, sequence, 10, compiled=compiled)
    assert outcome.status == "failed"
    assert outcome.reason.startswith("round 7: ")
    assert complaint in outcome.reason


def test_a_foul_in_a_later_block_names_its_round():
    outcome = play({"use": Fouls, "foul": "nan 1", "at": LATE}, "leader-trap", LATE + 5)
    assert outcome.reason.startswith(f"round {LATE}: ")


class Says(AdviceLearner):
    compiled = True

    def __init__(self, problem, text: str = "0"):
        self.chance = float(text)

    def predict(self, advice):
        return self.chance

    def update(self, advice, label):
        return


@BOTH_MODES
@pytest.mark.parametrize("text", ["nan", "1.01", "-1"])
def test_a_prediction_that_is_not_a_probability_fails_the_run(text, compiled):
    outcome = play({"use": Says, "text": text}, "thresholds", 5, compiled=compiled)
    assert (outcome.status, outcome.reason[:16]) == ("failed", "round 1: predict")


def test_advice_and_labels_must_be_bits():
    assert "round 2" in play("halving", RecordedAdvice([[0, 1], [0, 2]], [0, 0])).reason
    assert "round 2" in play("halving", RecordedAdvice([[0, 1], [0, 1]], [0, -1])).reason


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_loss_that_is_not_finite_is_blamed_on_the_sequence(bad):
    outcome = play("hedge", RecordedLosses([[0, 1], [0, 1], [bad, 0], [0, 1]]))
    assert outcome.reason == "round 3: the sequence gave NaN or infinity"


class Scribbles(ExpertsAdversary):
    dimension = 2

    def respond(self, weights):
        weights[:] = [1, 0]
        return [0, 1]


def test_an_adversary_cannot_change_what_the_learner_played():
    assert play("uniform", Scribbles, 10).loss == 5


@pytest.mark.parametrize(("where", "loss"), [(1, 1.5), (LATE, -1e-9), (LATE, 1 + 1e-9)])
def test_a_loss_outside_the_unit_interval_runs_but_voids_the_theorem(where, loss):
    sequence = run_from(1, LATE + 1)
    sequence.losses[where - 1, 0] = loss
    outcome = play("hedge", sequence)
    assert (outcome.status, outcome.verdict, outcome.bound) == ("ok", "not-applicable", None)
    assert f"[0, 1], and round {where} has {loss:.12g}" in outcome.reason
    assert "minimax_regret" not in outcome.row
    assert play("adahedge", sequence).verdict == "holds"


def test_a_table_of_large_losses_runs_and_names_the_hypothesis(tmp_path):
    path = tmp_path / "losses.csv"
    path.write_text("date,a,b\n2020-01-01,0.5,1\n2020-01-02,3,9e5\n2020-01-03,0,8\n")
    outcome = play("hedge", {"use": "loss-table", "path": path})
    assert (outcome.dimension, outcome.comparator_loss) == (2, 3.5)
    assert "round 2 has 3" in outcome.reason


@given(
    arrays(float, st.tuples(st.integers(1, 6), st.integers(1, 3)), elements=st.floats(-1, 1)),
    st.integers(0, 7),
)
def test_the_shifting_comparator_matches_brute_force(losses, switches):
    rounds, experts = losses.shape
    paths = np.array(list(itertools.product(range(experts), repeat=rounds)))
    allowed = paths[(np.diff(paths) != 0).sum(axis=1) <= switches]
    best = losses[np.arange(rounds), allowed].cumsum(axis=1).min(axis=0)
    outcome = interpreted("fixed-share", RecordedLosses(losses, switches))
    np.testing.assert_allclose(outcome.curve["best_shifting_loss"], best, atol=1e-12)
    assert outcome.measured == pytest.approx(outcome.loss - best[-1], abs=1e-12)


def test_each_measurement_matches_its_definition_across_blocks():
    rng = np.random.default_rng(0)
    losses, paid = rng.integers(-2, 3, (50, 3)) / 2, rng.random(50)
    instant, totals = paid[:, None] - losses, np.vstack([np.zeros(3), losses]).cumsum(axis=0)
    leading = totals == totals.min(axis=1, keepdims=True)
    increments = {
        "loss": paid,
        "expert_loss": losses,
        "expert_regret": instant,
        "expert_variance": instant**2,
        "expert_absolute_regret": abs(instant),
        "expert_squared_loss": losses**2,
        "highest_loss": losses.max(axis=1),
        "lowest_loss": losses.min(axis=1),
        "squared_range": np.ptp(losses, axis=1) ** 2,
        "squared_change_range": np.ptp(np.diff(losses, axis=0, prepend=0), axis=1) ** 2,
        "leader_changes": (leading[:-1] & ~leading[1:]).any(axis=1),
    }
    expected = {name: values.cumsum(axis=0) for name, values in increments.items()}
    expected["comparator_loss"] = expected["shifting_loss"] = totals[1:].min(axis=1)
    expected["largest_range"] = np.maximum.accumulate(np.ptp(losses, axis=1))
    ledger = Ledger(3)
    for block in (slice(0, 1), slice(1, 20), slice(20, 50)):
        trace = ledger.enter(losses[block], paid[block])
        for name, values in expected.items():
            np.testing.assert_allclose(trace.read(name), values[block], atol=1e-12, err_msg=name)
