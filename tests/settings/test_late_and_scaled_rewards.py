import numpy as np
import pandas as pd
import pytest

from bench_core import (
    BanditLearner,
    ContextualLearner,
    InputError,
    RecordedRewards,
    play,
)
from tests.support import some_slow

REWARDS = np.random.default_rng(0).random((200, 3)) * [0.4, 0.6, 1]


def test_each_reward_comes_late_with_its_own_arm_and_context():
    seen, shown = [], []

    class InTurn(BanditLearner):
        def predict(self):
            shown.append(len(seen))
            return (len(shown) - 1) % 3

        def update(self, arm, reward):
            seen.append((arm, reward))

    play(InTurn, {"use": RecordedRewards(REWARDS), "delay": 4})
    assert seen == [(t % 3, REWARDS[t, t % 3]) for t in range(196)]
    assert shown[:7] == [0, 0, 0, 0, 0, 1, 2]

    class Watches(ContextualLearner):
        def predict(self, contexts):
            shown.append(contexts.tolist())
            return 0

        def update(self, contexts, arm, reward):
            seen.append(contexts.tolist())

    del seen[:], shown[:]
    play(Watches, {"use": "linear-arms", "delay": 4}, 20)
    assert seen == shown[:16]


@pytest.mark.parametrize("compiled", [False, True])
def test_a_late_reward_is_weighed_by_the_chance_that_its_arm_had_then(compiled):
    sequence = {"use": RecordedRewards(REWARDS), "delay": 5}
    found = play({"use": "exp3-ix", "eta": 0.2}, sequence, compiled=compiled, record=True)
    plays, arms, costs = found.history["plays"], found.history["arms"], np.zeros(3)
    for t, arm in enumerate(arms[:-6]):
        costs[arm] += (1 - REWARDS[t, arm]) / (plays[t, arm] + 0.1)
    assert plays[-1] == pytest.approx(np.exp(-0.2 * costs) / np.exp(-0.2 * costs).sum())
    assert (found.compiled, found.verdict) == (compiled, "not-applicable")


LEARNERS = ["explore-then-commit", "successive-elimination", "ucb1", "thompson", "kl-ucb", "moss"]
LEARNERS += ["epsilon-greedy", "exp3", "exp3-s", "tsallis-inf", "river-bandit"]


@pytest.mark.parametrize("learner", some_slow(LEARNERS, lambda name: name not in LEARNERS[:2]))
def test_a_delay_costs_little_and_does_not_favour_the_first_arm(learner):
    arms = {"use": "bernoulli-arms", "means": [0.5, 0.1, 0.9]}
    found = play(learner, arms | {"delay": 150}, 4000, record=True)
    assert (found.history["arms"][-500:] == 2).mean() > 0.8


@pytest.mark.parametrize("learner", some_slow(["exp4", "linucb"], "linucb".__eq__))
def test_contextual_learners_are_late_alike_when_compiled(learner):
    sequence = {"use": "advised-arms", "delay": 3}
    fast, slow = (play(learner, sequence, 100, compiled=each) for each in (True, False))
    assert fast.compiled and fast.regret == pytest.approx(slow.regret)


def test_a_reward_range_scales_what_learners_see_and_not_the_results(tmp_path):
    pd.DataFrame(10 + 60 * REWARDS, columns=[*"abc"]).to_csv(tmp_path / "t.csv", index=False)
    table = {"use": "reward-table", "path": tmp_path / "t.csv"}
    with pytest.raises(InputError, match="Set `reward_range`"):
        play("kl-ucb", table, compiled=False)
    found = play("kl-ucb", table | {"reward_range": [10, 70]}, compiled=False, record=True)
    unit = play("kl-ucb", RecordedRewards(REWARDS), compiled=False, record=True)
    assert (found.history["arms"] == unit.history["arms"]).all() and not found.warnings
    earned = (10 + 60 * REWARDS)[np.arange(200), unit.history["arms"]].sum()
    best = (10 + 60 * REWARDS).sum(axis=0).max()
    expected = earned, best - earned, 200 - earned, 200 - best
    assert (found.reward, found.regret, found.loss, found.comparator_loss) == pytest.approx(
        expected
    )
    judged = play("exp3", table | {"reward_range": [10, 70]}, compiled=False)
    assert judged.bounded_quantity == "scaled_regret"
    assert 60 * judged.measured == pytest.approx(judged.regret)
    with pytest.raises(InputError, match="is outside `reward_range`"):
        play("kl-ucb", table | {"reward_range": [10, 50]})


def test_rivers_beta_prior_refuses_other_rewards_and_its_advice_works():
    thompson = {"use": "river-bandit", "model": "river.bandit.ThompsonSampling"}
    refused = play(thompson, RecordedRewards(REWARDS))
    assert refused.status == "failed" and "Beta prior" in refused.reason
    assert play(thompson, RecordedRewards(REWARDS.round())).status == "ok"
    advised = play(thompson | {"reward_obj": "river.proba.Gaussian"}, RecordedRewards(REWARDS))
    assert advised.status == "ok" and not advised.warnings
