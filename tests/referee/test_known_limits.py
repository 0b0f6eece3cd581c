"""A bound in expectation is refuted only against a limit that was known before the games."""

import numpy as np
import pytest
from scipy.stats import binom

from bench_core import (
    Ball,
    BanditLearner,
    BanditSequence,
    ConvexLearner,
    ExpertsLearner,
    ExpertsSequence,
    GradientSequence,
    Learner,
    RecordedLosses,
    Sequence,
    Setting,
    claim,
    game,
    play,
    run_suite,
)
from bench_core.referee.repeats import judged_curve, verdict_of

RARE = 0.02


class RareLoss(ExpertsSequence):
    """Both experts lose 0.02 on average, but the second loses it all in one game of fifty."""

    dimension = 2

    def __init__(self, setup, draws: str = "own"):
        chance = {
            "own": setup.rng.random,
            "spawned": lambda: setup.rng.spawn(1)[0].random(),
            "global": np.random.random,
        }[draws]()
        self.row = [RARE, float(chance < RARE)]

    def block(self, start, stop):
        return np.tile(self.row, (stop - start, 1))


class RareReward(BanditSequence):
    dimension, __init__ = 2, RareLoss.__init__

    def block(self, start, stop):
        return 1 - RareLoss.block(self, start, stop)


class RareGradient(GradientSequence):
    dimension, domain, lipschitz = 1, Ball(1), 1.0

    def __init__(self, setup):
        self.gradient = RARE - float(setup.rng.random() < RARE)

    def block(self, start, stop):
        return np.full((stop - start, 1), self.gradient)


class First(ExpertsLearner):
    """True on `RareLoss`, where its expected regret to each expert is 0."""

    in_expectation = True

    def predict(self):
        return np.array([1.0, 0.0])

    def update(self, losses):
        pass

    def bound(self, trace):
        return np.column_stack([0.002 * trace.rounds] * 2)


class OwnQuantity(First):
    """Its name is no reason to think that it is never negative."""

    bounded_quantity = "gap"

    def gap(self, trace):
        return trace.loss - trace.expert_loss[:, 1]

    def bound(self, trace):
        return 0.002 * trace.rounds


class RareBound(First):
    """The quantity never varies. It is the bound that is huge in the rare game."""

    bounded_quantity = "loss"

    def bound(self, trace):
        return trace.expert_loss[:, 1] + 0.002 * trace.rounds


class FirstArm(BanditLearner):
    in_expectation, bounded_quantity, bound = True, "expert_regret", First.bound

    def predict(self):
        return 0

    def update(self, arm, reward):
        pass


class Edge(ConvexLearner):
    in_expectation, bounded_quantity, bound = True, "loss", OwnQuantity.bound

    def predict(self):
        return np.ones(1)

    def update(self, gradient):
        pass


def repeats(learner, sequence, count, horizon=5):
    games = (play(learner, sequence, horizon, repeat=each) for each in range(count))
    return [each.rulings[0] for each in games]


@pytest.mark.parametrize(
    ("learner", "sequence"),
    [
        (First, RareLoss),
        (First, {"use": RareLoss, "draws": "spawned"}),
        (First, {"use": RareLoss, "draws": "global"}),
        (OwnQuantity, RareLoss),
        (RareBound, RareLoss),
        (FirstArm, RareLoss),
        (FirstArm, RareReward),
        (Edge, RareGradient),
    ],
)
def test_a_true_bound_that_rests_on_a_rare_game_raises_no_more_than_one_alarm_in_a_hundred(
    learner, sequence
):
    np.random.seed(0)  # noqa: NPY002
    played = repeats(learner, sequence, 150)
    excess = [judged_curve(tables) for _, tables in played]
    excess = [np.min(c.get("each_measured", c["measured"])[-1] - c["bound"][-1]) for c in excess]
    lucky, usual = played[np.argmin(excess)], played[np.argmax(excess)]
    assert min(excess) < -4 < max(excess)
    # Only the number of lucky games matters, so the chance of an alarm is a binomial sum.
    for count in (10, 30, 100):
        alarms = [
            verdict_of([usual] * (count - k) + [lucky] * k, 0)["verdict"] == "violated"
            for k in range(4)
        ]
        assert not alarms[-1]
        assert binom.pmf(range(4), count, RARE) @ alarms <= 0.01
    unlucky = verdict_of([usual] * 30, 0)
    assert unlucky["verdict"] == "undecided"
    assert "lies above the bound" in unlucky["reason"]


class Guess(ExpertsLearner):
    """Follows an expert drawn once. Its bound of 0.05 t is false."""

    in_expectation = True

    def __init__(self, problem):
        self.weights = np.eye(problem.dimension)[problem.rng.integers(problem.dimension)]

    def predict(self):
        return self.weights

    def update(self, losses):
        pass

    def bound(self, trace):
        return 0.05 * trace.rounds


class OwnGuess(Guess):
    bounded_quantity = "excess"

    def excess(self, trace):
        return trace.regret


class ToldGuess(OwnGuess):
    def least_measured(self, trace):
        return trace.lowest_loss - trace.comparator_loss


class PeekingGuess(OwnGuess):
    def least_measured(self, trace):
        return trace.regret


class SmallLossGuess(Guess):
    def bound(self, trace):
        return 0.05 * trace.rounds + trace.comparator_loss


FIXED = RecordedLosses(np.tile([0.0, 1, 1, 1], (5, 1)))
RANDOM = {"use": "iid-losses", "gap": 0.5}


@pytest.mark.parametrize(
    ("learner", "sequence", "least", "verdict"),
    [
        (Guess, FIXED, 0, "violated"),
        (Guess, RANDOM, -5, "violated"),
        (SmallLossGuess, FIXED, 0, "violated"),
        (SmallLossGuess, RANDOM, -np.inf, "undecided"),
        (OwnGuess, FIXED, -np.inf, "undecided"),
        (ToldGuess, FIXED, 0, "violated"),
        (ToldGuess, RANDOM, -np.inf, "undecided"),
        (PeekingGuess, FIXED, -np.inf, "undecided"),
    ],
)
def test_a_false_bound_is_refuted_just_where_a_limit_is_known(learner, sequence, least, verdict):
    played = repeats(learner, sequence, 60)
    assert {tables["curves"]["least"][-1] for _, tables in played} == {least}
    found = verdict_of(played, 0)
    assert found["verdict"] == verdict
    missing = "reads `comparator_loss`" if learner is SmallLossGuess else "a `lower_limit`"
    assert (missing in found["reason"]) == (verdict == "undecided")


class Unbounded(RareLoss):
    loss_range = None


class AnyLosses(Guess):
    loss_range = None


def test_the_reason_names_the_sequences_declaration_that_would_give_each_limit():
    found = repeats(AnyLosses, Unbounded, 1)[0].columns["_missing_limits"]
    assert ["give the sequence a `loss_range`" in found[side] for side in found] == [True, True]


class Capped(OwnGuess):
    @claim("excess", upper_limit=lambda trace: trace.rounds)
    def bound(self, trace):
        return 0.9 * trace.rounds


class Uncapped(OwnGuess):
    def bound(self, trace):
        return 0.9 * trace.rounds


def test_a_mean_of_ones_own_is_confirmed_only_with_an_upper_limit():
    assert verdict_of(repeats(Capped, FIXED, 250), 0)["verdict"] == "holds"
    assert "an `upper_limit`" in verdict_of(repeats(Uncapped, FIXED, 60), 0)["reason"]


class Drawer(Learner):
    setting, in_expectation = "drawn", True

    def predict(self): ...

    def bound(self, trace):
        return 0.05 * trace.rounds


class Table(Sequence):
    setting, dimension = "drawn", 2

    def block(self, start, stop):
        return np.tile([0.0, 3.0], (stop - start, 1))


class DrawnGame(game.LedgerGame):
    """Another author's game, which draws each move from the referee's generator."""

    def play_block(self, start, stop):
        arms = self.match.rng.integers(2, size=stop - start)
        losses = self.checked_losses(self.sequence.block(start, stop), start, stop)
        return {"losses": losses, "paid": losses[np.arange(len(arms)), arms]}


DRAWN = Setting("drawn", "Moves are drawn.", [(Drawer, Table, DrawnGame)])


def test_a_game_that_draws_moves_on_fixed_data_has_both_limits():
    played = repeats(Drawer, Table, 30)
    assert [played[0].tables["curves"][side][-1] for side in ("least", "most")] == [0, 15]
    assert verdict_of(played, 0)["verdict"] == "violated"


def test_repeats_that_failed_may_have_been_the_lucky_ones():
    played = repeats(Guess, FIXED, 30)
    assert verdict_of(played, 300, exempt=300)["verdict"] == "violated"
    assert verdict_of(played, 300)["verdict"] == "undecided"


def test_a_game_with_no_randomness_needs_no_limit():
    assert play(OwnQuantity, RecordedLosses([[1, 0]] * 5)).verdict == "violated"
    assert play(OwnQuantity, RecordedLosses([[0, 1]] * 5)).verdict == "holds"


@pytest.mark.usefixtures("in_process")
def test_every_checkpoint_of_many_arms_keeps_a_bounded_table_for_the_verdict(in_process):
    adversary = {"use": "hit-heaviest", "experts": 1000}
    outcome = play("exp3", adversary, 3_000, checkpoints="all")
    assert len(outcome.curve["regret"]) == 3_000
    assert len(outcome.tables["each_expert"]["each_bound"]) <= 2**18
    suite = {"learners": ["exp3"], "sequences": [adversary], "checkpoints": "all", "repeats": 2}
    runs = run_suite(suite, horizon=300).runs
    assert runs["bound"].tolist() == pytest.approx([2 * np.sqrt(1000 * np.log(1000) * 300)] * 2)
