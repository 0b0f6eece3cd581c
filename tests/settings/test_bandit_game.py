import numpy as np
import pytest

from bench_core import (
    BanditLearner,
    BenchWarning,
    ContextualLearner,
    ExpertsAdversary,
    RecordedContexts,
    RecordedLosses,
    RecordedRewards,
    play,
)
from bench_core.maths import softmin
from bench_core.referee.outcomes import Outcomes
from bench_core.referee.rulings import judged_together
from bench_core.registry.pairing import setting_named
from bench_plugins.learners.bandit.exp3 import Exp3
from tests.bandit_helpers import judged, repeated

REWARDS = np.random.default_rng(0).random((200, 3))
CHANCES = np.array([0.2, 0.0, 0.8])


def showing(move, **attributes):
    """A learner that always makes this move, and the list of all that its `update` is given."""
    seen = []

    class Steady(BanditLearner):
        def predict(self):
            return move

        def update(self, *arguments):
            seen.append(arguments)

    for name, value in attributes.items():
        setattr(Steady, name, value)
    return Steady, seen


def test_a_learner_sees_only_the_reward_of_its_arm():
    learner, seen = showing(CHANCES)
    play(learner, RecordedRewards(REWARDS))
    assert seen == [(arm, row[arm]) for (arm, _), row in zip(seen, REWARDS, strict=True)]
    assert all(np.isscalar(reward) for _, reward in seen)


def test_the_draw_follows_the_distribution():
    learner, seen = showing(CHANCES)
    outcome = play(learner, "bernoulli-arms", 5000)
    pulls = np.bincount([arm for arm, _ in seen])
    assert pulls / 5000 == pytest.approx(CHANCES, abs=0.02)
    assert pulls[1] == 0
    assert outcome.tables["pulls"]["pulls"].tolist() == pulls.tolist()


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (3, "arm 3, and the arms are 0 to 2"),
        (-1, "arm -1"),
        (1.0, "expected an integer arm"),
        (True, "expected an integer arm"),
        (None, "expected an integer arm"),
        (np.array([0.5, 0.5]), "expected 3 numbers"),
        (np.array([0.5, 0.5, 0.5]), "sum to 1.5"),
        (np.array([1.5, -0.5, 0]), "negative weight"),
        (np.array([np.nan, 0.5, 0.5]), "NaN"),
    ],
)
@pytest.mark.parametrize("sequence", ["bernoulli-arms", {"use": "hit-heaviest", "experts": 3}])
def test_a_foul_move_fails_the_run(move, reason, sequence):
    outcome = play(showing(move)[0], sequence, 5)
    assert outcome.status == "failed"
    assert outcome.reason.startswith("round 1")
    assert reason in outcome.reason


def test_a_reward_out_of_range_makes_the_theorem_not_applicable():
    rewards = REWARDS.copy()
    rewards[6, 1] = 1.5
    outcome = play("exp3", RecordedRewards(rewards), compiled=False)
    assert (outcome.status, outcome.verdict) == ("ok", "not-applicable")
    assert "round 7" in outcome.reason


@pytest.mark.parametrize("sequence", [RecordedRewards(REWARDS), RecordedLosses(1 - REWARDS)])
def test_the_scores_are_those_of_a_plain_loop(sequence):
    moves = []

    class Watched(Exp3):
        def update(self, arm, reward):
            moves.append((self.predict().copy(), arm))
            super().update(arm, reward)

    outcome, expected, received = play(Watched, sequence, compiled=False), 0.0, 0.0
    for (chances, arm), row in zip(moves, REWARDS, strict=True):
        expected, received = expected + chances @ row, received + row[arm]
    best = REWARDS.sum(axis=0).max()
    assert outcome.regret == pytest.approx(best - expected)
    assert outcome.realised_regret == pytest.approx(best - received)
    assert (outcome.reward, outcome.loss) == pytest.approx((received, 200 - expected))


def test_on_iid_arms_regret_sums_the_gaps_of_the_arms_pulled():
    learner, seen = showing(CHANCES)
    outcome = play(learner, "bernoulli-arms", 200)
    assert outcome.regret == pytest.approx(0.4 * sum(arm == 0 for arm, _ in seen))
    equal = play("ucb1", {"use": "bernoulli-arms", "means": [0.5] * 10}, 200, compiled=False)
    assert equal.regret == 0 < equal.realised_regret


def test_on_linear_arms_regret_is_to_each_rounds_best_mean():
    class First(ContextualLearner):
        def predict(self, contexts):
            return 0

        def update(self, contexts, arm, reward):
            pass

    contexts = np.random.default_rng(1).random((200, 3, 2))
    arms = RecordedContexts(contexts, REWARDS)
    arms.weights = np.array([0.7, 0.2])
    outcome, means = play(First, arms), contexts @ arms.weights
    assert outcome.regret == pytest.approx(np.sum(means.max(axis=1) - means[:, 0]))
    best = REWARDS[np.arange(200), means.argmax(axis=1)]
    assert outcome.realised_regret == pytest.approx(np.sum(best - REWARDS[:, 0]))


@pytest.mark.parametrize(
    ("move", "may_draw", "views"),
    [
        (np.array([0.25, 0.75]), True, [[0.25, 0.75]] * 2),
        (1, False, [[0, 1], [0, 1]]),
        (1, True, [[0.5, 0.5], [0, 1]]),
    ],
)
def test_an_adversary_never_sees_this_rounds_draw(move, may_draw, views):
    seen = []

    class Spy(ExpertsAdversary):
        dimension = 2

        def respond(self, weights):
            seen.append(weights.tolist())
            return np.zeros(2)

    play(showing(move, may_draw=may_draw)[0], Spy, 2)
    assert seen[-2:] == views


class TunedExp3(BanditLearner):
    in_expectation = True

    def __init__(self, problem):
        self.costs, self.chances = np.zeros(2), np.full(2, 0.5)
        self.eta = float(np.sqrt(np.log(2) / problem.horizon))

    def predict(self):
        return self.chances

    def update(self, arm, reward):
        self.costs[arm] += (1 - reward) / self.chances[arm]
        softmin(self.costs, self.eta, self.chances)

    def bound(self, trace):
        return np.log(2) / self.eta + self.eta * trace.rounds


class RewardsNeglect(ExpertsAdversary):
    """The first arm pays only while the learner has all but given it up."""

    dimension = 2

    def respond(self, weights):
        return np.array([0.0, 1.0] if weights[0] < 0.001 else [1.0, 0.0])


def test_against_an_adversary_each_arms_regret_is_averaged_before_the_worst_is_taken():
    """The mean regret to each game's best arm is about twice the bound, which is still true."""
    outcomes = repeated(TunedExp3, RewardsNeglect, 2000, repeats=12)
    assert np.mean([each.regret for each in outcomes]) > 1.3 * outcomes[0].bound
    assert outcomes[0].bounded_quantity == "expert_regret"
    rows = [each[0].row for each in judged_together([*map(Outcomes, outcomes)], [])]
    assert np.mean([row["measured"] for row in rows]) < outcomes[0].bound
    assert rows[0]["verdict"] != "violated"


@pytest.mark.parametrize(
    ("claim", "sequence"),
    [
        ({"in_expectation": True}, {"use": "bernoulli-arms", "means": [0, 1]}),
        ({"in_expectation": True}, {"use": "hit-heaviest", "experts": 2}),
        ({"failure_probability": 0.05, "bounded_quantity": "realised_regret"}, "hit-heaviest"),
        ({"failure_probability": 0.05, "all_rounds_at_once": True}, "hit-heaviest"),
    ],
    ids=["sum of gaps", "worst arm", "at one round", "at all rounds"],
)
@pytest.mark.parametrize(("share", "verdict"), [(0.2, "violated"), (1.0, "holds")])
def test_a_false_claim_of_each_kind_is_violated(claim, sequence, share, verdict):
    sequence = {"use": sequence, "experts": 2} if isinstance(sequence, str) else sequence
    claim = claim | {"bound": lambda self, trace: 2 + share * trace.rounds}
    learner, _ = showing(np.array([0.8, 0.2]), **claim)
    assert judged(repeated(learner, sequence, 30))["verdict"] == verdict


def test_the_table_of_pulls_ranks_the_arms():
    outcome = play("ucb1", {"use": "bernoulli-arms", "means": [0.2, 0.9, 0.5]}, 20, compiled=False)
    assert outcome.tables["pulls"]["rank"].tolist() == [3, 1, 2]


class LateFraction(BanditLearner):
    compiled = True

    def __init__(self, problem):
        self.t = 0

    def predict(self):
        return 1 if self.t < 250 else 1.7

    def update(self, arm, reward):
        self.t += 1


def test_a_compiled_fraction_is_never_cut_to_an_arm():
    with pytest.warns(BenchWarning, match="can return a fraction"):
        outcome = play(LateFraction, "bernoulli-arms", 300)
    assert outcome.reason == "round 251: expected an integer arm or 3 chances but got 1.7"


def test_the_realised_regret_is_to_the_luckiest_arm_as_its_definition_says():
    arms = {"use": "bernoulli-arms", "means": [0.5, 0.51, 0.49]}
    outcome = play("exp3", arms, 100, seed=1, compiled=False, record=True)
    each = (1 - outcome.history["losses"]).sum(axis=0) - outcome.reward
    assert outcome.realised_regret == each.max() > each[1]
    assert "arm that paid most" in setting_named("bandit").quantities["realised_regret"].meaning
