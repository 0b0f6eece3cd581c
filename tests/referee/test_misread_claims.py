"""A claim that cannot mean what its author wrote neither holds nor is violated."""

import numpy as np
import pytest

from bench_core import BanditLearner, ConvexLearner, ExpertsLearner, InputError, claim, play, refute
from bench_core.testing import check


class Falling(ExpertsLearner):
    def __init__(self, problem):
        self.eta, self.rounds, self.total = 1e-9, 0, np.zeros(problem.dimension)

    def predict(self):
        weights = np.exp(-self.eta * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, losses):
        self.total = self.total + losses
        self.rounds += 1
        self.eta = 1 / np.sqrt(self.rounds)

    def bound(self, trace):
        return 0.01 / self.eta

    @claim("loss")
    def from_an_array(self, trace):
        return self.total.max()

    @claim("own_count")
    def in_its_quantity(self, trace):
        return 5.0

    def own_count(self, trace):
        return self.rounds + 0 * trace.rounds

    @claim("loss")
    def sound(self, trace):
        return len(self.total) * trace.rounds


class CompiledFalling(Falling):
    compiled = True


@pytest.mark.parametrize("learner", [Falling, CompiledFalling])
@pytest.mark.parametrize("sequence", ["iid-losses", "noisy-advice"], ids=str)
def test_a_claim_on_attributes_that_play_changes_is_undecided_and_names_them(learner, sequence):
    outcome = play(learner, sequence, 50)
    claims = outcome.claims.set_index("claim")
    assert outcome.compiled == learner.compiled and outcome.regret is not None
    assert claims.verdict.tolist() == ["undecided"] * 3 + ["holds"]
    for reason, name in zip(claims.reason, ["eta", "total", "rounds"], strict=False):
        assert f"reads `{name}`, which playing changes" in reason and "reads=[...]" in reason


class ChangesLate(Falling):
    from_an_array = in_its_quantity = sound = None

    def update(self, losses):
        self.rounds += 1
        self.eta = 1e-9 if self.rounds < 100 else 1.0


def test_the_search_and_the_checks_say_so_too_although_short_games_change_nothing():
    found = refute(ChangesLate, games=600)
    assert found.verdict == "undecided" and "reads=[...]" in str(found)
    statuses = {each.check: each.status for each in check(ChangesLate)}
    assert statuses["bound-holds"] == statuses["survives-search"] == "undecided"


class Uniform(ExpertsLearner):
    def predict(self):
        return np.full(self.problem.dimension, 1 / self.problem.dimension)

    def update(self, losses):
        pass


class Clash(Uniform):
    @claim("loss")
    def one_round(self, trace):
        return 1.0

    def loss(self, trace):
        return trace.paid


class Agrees(Clash):
    def loss(self, trace):
        return np.cumsum(trace.paid)


class Circular(Uniform):
    @claim("gap")
    def gap(self, trace):
        return trace.rounds


def test_a_method_with_a_name_of_the_trace_is_an_error_unless_it_means_the_same():
    outcome = play(Clash, "iid-losses")
    assert outcome.status == "failed"
    assert "`loss`, which is a name in the trace, and also a method" in outcome.reason
    assert play(Agrees, "iid-losses").verdict == "violated"


def test_a_claim_is_not_its_own_quantity():
    assert "would be compared with itself" in play(Circular, "iid-losses").reason


class Still(ConvexLearner):
    bounded_quantity = "loss"

    def predict(self):
        return self.problem.domain.start()

    def update(self, gradient):
        pass

    def bound(self, trace):
        return np.where(trace.rounds == 33, -1.0, 1e6)

    @claim("loss")
    def again(self, trace):
        return self.bound(trace)


@pytest.mark.parametrize("delay", [0, 2])
def test_one_formula_has_one_verdict_as_bound_and_as_claim(delay):
    claims = play(Still, {"use": "linear-targets", "delay": delay}, 60).claims
    assert claims.drop(columns=["claim", "reason"]).drop_duplicates().verdict.tolist() == [
        "not-applicable" if delay else "violated"
    ]


def test_an_attribute_that_ends_as_it_began_is_noticed_too():
    class Epochs(Falling):
        def update(self, losses):
            self._count()

        def _count(self):
            self.rounds = (self.rounds + 1) % 10

        def bound(self, trace):
            return self.rounds + 0 * trace.rounds

    found = play(Epochs, "leader-trap", 20).claims.set_index("claim").loc["bound"]
    assert found.verdict == "undecided" and "reads `rounds`" in found.reason


def test_a_bandit_cannot_state_its_range_as_losses_by_mistake():
    with pytest.raises(InputError, match="`reward_range`"):
        type("Mine", (BanditLearner,), {"loss_range": None})
