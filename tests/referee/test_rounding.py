"""An excess that rounding explains is never a violation, and a plain one is never forgiven."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench_core import ExpertsLearner, RecordedTargets, Regressor, claim, play, refute


class Identities(ExpertsLearner):
    """Hedge with claims that are exact, or tight, in real numbers. Each limit is cut by `cut`."""

    loss_range = None

    def __init__(self, problem, eta: float = 1.0, cut: float = 0.0):
        self.eta, self.cut, self.total = eta, cut, np.zeros(problem.dimension)
        self.paid = 0.0

    def predict(self):
        weights = np.exp(-self.eta * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, losses):
        self.paid += self.predict() @ losses
        self.total += losses

    @claim("regret")
    def regret_is_a_sum(self, trace):
        instant = trace.paid[:, None] - trace.losses
        return np.cumsum(instant, axis=0).max(axis=1) - self.cut

    @claim("mixability_gap")
    def hoeffding(self, trace):
        return self.eta * np.ptp(trace.losses, axis=1) * np.ptp(trace.losses, axis=1) / 8

    def mixability_gap(self, trace):
        excess = trace.losses - trace.paid[:, None]
        return np.log((trace.plays * np.exp(-self.eta * excess)).sum(axis=1)) / self.eta

    @claim("mean_excess")
    def excess_is_centred(self, trace):
        return -self.cut

    def mean_excess(self, trace):
        return (trace.plays * (trace.losses - trace.paid[:, None])).sum(axis=1)

    @claim("soft_leader")
    def potential(self, trace):
        """It reads no weights, so only the steps of the formula itself can round."""
        return -trace.expert_loss.min(axis=1)

    def soft_leader(self, trace):
        least = trace.expert_loss.min(axis=1)
        shares = np.exp(-self.eta * (trace.expert_loss - least[:, None]))
        return np.log(shares.mean(axis=1)) / self.eta - least

    @claim("logarithm")
    def log_is_below_its_tangent(self, trace):
        return np.abs(trace.losses[:, 0])

    def logarithm(self, trace):
        return np.log(1 + np.abs(trace.losses[:, 0]))

    @claim("deviation")
    def deviation_within_range(self, trace):
        return np.ptp(trace.losses, axis=1) / 2

    def deviation(self, trace):
        """A root of a difference that may be pure rounding."""
        unit = np.abs(trace.losses).max() or 1
        squares = (trace.plays * (trace.losses / unit) ** 2).sum(axis=1)
        return unit * np.sqrt(np.abs(squares - (trace.paid / unit) ** 2))

    @claim("own_total", reads=["paid"])
    def its_books_agree(self, trace):
        return trace.loss - trace.paid - self.cut

    def own_total(self, trace):
        return trace.state["paid"]

    @claim("mix_by_loop")
    def jensen(self, trace):
        return trace.paid

    def mix_by_loop(self, trace):
        mixes = []
        for weights, losses in zip(trace.plays, trace.losses, strict=True):
            least = min(losses)
            shares = (w * math.exp(-self.eta * (x - least)) for w, x in zip(weights, losses))  # noqa: B905
            mixes.append(least - math.log(sum(shares)) / self.eta)
        return np.array(mixes)


UNITS = [0.0, 1e-300, 1e-17, 1e-16, 3e-13, 1e-8, 1.0, 1e6, 1e13, 1e100]


@st.composite
def games(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.sampled_from([1, 3, 40, 300])), draw(st.sampled_from([1, 2, 3, 7, 49]))
    pattern = draw(
        st.sampled_from(
            [rng.random(shape), rng.integers(2, size=shape) * 0.1, np.full(shape, 0.1) + 0.0]
        )
    )
    return draw(st.sampled_from(UNITS)), draw(st.sampled_from([0.0, 0.0, 1e9])) + pattern


def verdicts(unit, pattern, cut=0.0):
    learner = {"use": Identities, "eta": 1 / max(unit, 1), "cut": cut}
    outcome = play(learner, unit * pattern)
    assert outcome.status == "ok", outcome.reason
    return dict(outcome.claims[["claim", "verdict"]].to_numpy())


@given(games())
def test_no_identity_and_no_tight_inequality_is_violated(game):
    assert set(verdicts(*game).values()) == {"holds"}


@given(games())
def test_a_limit_that_is_cut_by_a_plain_amount_is_violated_in_any_units(game):
    unit, pattern = game
    found = verdicts(unit, pattern, cut=(unit or 1e-300) * (1e-2 if pattern.max() > 1 else 1e-8))
    cut = ("regret_is_a_sum", "excess_is_centred", "its_books_agree")
    assert [found[name] for name in cut] == ["violated"] * 3


class GrowingStep(Regressor):
    def __init__(self, problem):
        self.step = 0.0

    def predict(self, x):
        return 0.0

    def update(self, x, y):
        self.step += 0.3

    @claim("the_step", reads=["step"])
    def small_steps(self, trace):
        return 1.0

    def the_step(self, trace):
        return trace.state["step"]


@pytest.mark.parametrize("price", [1e-6, 1, 1e6, 1e12])
def test_a_quantity_of_its_own_is_forgiven_nothing_for_the_size_of_the_loss(price):
    assert play(GrowingStep, RecordedTargets(np.ones((9, 1)), [price] * 9)).first_violation == 5


class Counts(Identities):
    @claim("ties")
    def no_ties(self, trace):
        return 0.5

    def ties(self, trace):
        return 1.0 * (trace.plays[:, 0] == trace.plays[:, 1])

    @claim("leader_changes")
    def keeps_its_leader(self, trace):
        return 0 * trace.losses[:, 0]


def test_neither_a_count_of_ties_nor_a_count_in_the_trace_is_taken_for_rounding():
    losses = 1e15 * np.array([[0.1, 0.1, 0.3], [0.7, 0.7, 0.1]])
    found = play({"use": Counts, "eta": 1e-15}, losses).claims.set_index("claim").verdict
    assert (found["no_ties"], found["keeps_its_leader"]) == ("violated", "violated")


def test_the_search_goes_on_past_rounding():
    found = refute(Identities, claim="hoeffding", games=400)
    assert found.verdict == "not-refuted" and found.tried >= 400
    assert 0.9 < found.ratio <= 1


def test_a_formula_that_overflows_under_coarse_noise_is_still_forgiven_its_rounding():
    for seed in range(40):
        losses = 1e9 + 0.1 * np.random.default_rng(seed).integers(2, size=(20, 2))
        assert play(Identities, losses).verdict == "holds"


class Loops(Identities):
    """Lemmas that are computed one number at a time."""

    @claim("gap")
    def jensen(self, trace):
        return 0 * trace.rounds - self.cut

    def gap(self, trace):
        def one(weights, losses):
            mixed = sum(p * math.exp(-self.eta * x) for p, x in zip(weights, losses, strict=True))
            mean = sum(p * x for p, x in zip(weights, losses, strict=True))
            return -math.log(mixed) / self.eta - mean

        return np.array([*map(one, trace.plays.tolist(), trace.losses)])

    @claim("telescope")
    def of_the_rounds(self, trace):
        return 0 * trace.rounds - self.cut

    def telescope(self, trace):
        terms = [1 / (s * (s + 1)) for s in range(1, len(trace.rounds) + 1)]
        return np.cumsum(terms) - trace.rounds / (trace.rounds + 1)


@pytest.mark.parametrize(("cut", "verdict"), [(0, "holds"), (1e-9, "violated")])
def test_a_lemma_may_be_written_as_a_loop(cut, verdict):
    losses = np.random.default_rng(0).random((200, 1)).repeat(3, axis=1)
    claims = play({"use": Loops, "eta": 20, "cut": cut}, losses).claims.set_index("claim")
    assert set(claims.verdict[["jensen", "of_the_rounds"]]) == {verdict}


def test_a_search_on_a_limit_of_zero_says_that_nothing_was_found():
    found = refute(Loops, claim="jensen", games=60, horizon=8)
    assert found.verdict == "not-refuted" and "No violation was found" in found.finding
