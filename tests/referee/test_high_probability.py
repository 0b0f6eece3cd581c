import numpy as np
import pytest
from scipy.stats import binom

from bench_core.referee import expectation
from bench_core.referee.high_probability import FALSE_ALARMS, judge


def judged(exceeded, at_once=False, failed=0):
    """`exceeded` has a row for each repeat and a column for each checkpoint. δ is 0.05."""
    rounds = np.arange(1.0, exceeded.shape[1] + 1)
    claim = {"failure_probability": 0.05, "all_rounds_at_once": at_once}
    rows = [claim | {"exceeded_at": row.argmax() + 1 if row.any() else None} for row in exceeded]
    curves = [{"round": rounds, "bound": rounds, "exceeded": row} for row in exceeded]
    return judge(rows, curves, failed)


def some(count, repeats):
    return (np.arange(repeats) < count)[:, None]


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize(("count", "repeats"), [(3, 3), (6, 20), (14, 100), (74, 1000)])
def test_the_fewest_failures_that_refute_a_claim(count, repeats, at_once):
    assert judged(some(count, repeats), at_once)["verdict"] == "violated"
    assert judged(some(count - 1, repeats), at_once)["verdict"] == "undecided"


@pytest.mark.parametrize(
    ("count", "repeats", "failed", "verdict"),
    [
        (2, 2, 0, "undecided"),
        (0, 89, 0, "undecided"),
        (0, 90, 0, "holds"),
        (0, 90, 1, "undecided"),
        (34, 1000, 0, "holds"),
        (35, 1000, 0, "undecided"),
        (3, 3, 30, "undecided"),
    ],
)
def test_it_holds_only_with_enough_repeats_and_few_failures(count, repeats, failed, verdict):
    assert judged(some(count, repeats), failed=failed)["verdict"] == verdict


def test_failures_at_different_rounds_add_up_only_for_a_claim_about_all_rounds():
    exceeded = np.eye(140, dtype=bool)
    assert judged(exceeded)["verdict"] == "holds"
    assert judged(exceeded, at_once=True)["verdict"] == "violated"


def test_a_violation_names_its_first_checkpoint():
    assert judged(np.tile(np.arange(10) >= 6, (30, 1)))["first_violation"] == 7


def test_a_tight_claim_is_called_violated_about_once_in_a_thousand_at_most():
    """Independent checkpoints are the worst case for a test that shares its level among them."""
    trials = np.random.default_rng(0).random((2000, 20, 40)) < 0.05
    alarms = sum(judged(each)["verdict"] == "violated" for each in trials)
    assert alarms <= binom.ppf(0.99, len(trials), FALSE_ALARMS)


def per_arm_verdict(regrets):
    """`regrets` has a repeat, a checkpoint and an arm as its axes. Each arm's bound is 1."""
    ones = np.ones(regrets.shape[1])
    shared = {
        "round": np.cumsum(ones),
        "bound": ones,
        "least": 0 * ones,
        "each_bound": np.ones(regrets.shape[1:]),
    }
    curves = [shared | {"measured": each.max(axis=1), "each_measured": each} for each in regrets]
    return expectation.judge(curves, 0)["verdict"]


def test_a_tight_bound_on_each_arms_mean_is_called_violated_once_in_a_hundred_at_most():
    """Each arm's mean is exactly the bound, and the mean of each game's worst is above it."""
    trials = (np.random.default_rng(0).random((300, 30, 3, 4)) < 0.8) / 0.8
    assert sum(per_arm_verdict(each) == "violated" for each in trials) <= 3


def test_one_arm_above_the_bound_is_a_violation():
    regrets = np.zeros((30, 5, 8))
    regrets[:, :, 3] = 2
    assert per_arm_verdict(regrets) == "violated"
