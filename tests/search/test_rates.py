"""A rate's verdict: from the numbers of a ladder, and from whole searches."""

import json

import numpy as np
import pandas as pd
import pytest

from bench_core import ExpertsLearner, claim, refute, run_suite
from bench_core.search import request
from bench_core.search.growth import Ladder
from bench_plugins.learners.experts.adahedge import AdaHedge
from tests.search.false_claims import claims
from tests.search.false_claims.like_papers.first.rates import FallingRateClaimsSmallLosses
from tests.support import plugin

ln = np.log


def ladder(regret, rate, top=9, **others):
    sizes = 4.0 ** np.arange(4, top + 1)
    constants = regret(sizes) / rate(sizes)
    known = {"errors": 0 * sizes, "needed_elsewhere": constants[-3], **others}
    return Ladder("horizon", sizes.tolist(), constants.tolist(), rate(sizes).tolist(), **known)


@pytest.mark.parametrize(
    ("regret", "rate", "verdict"),
    [
        (lambda t: t ** (2 / 3), np.sqrt, "doubtful"),
        (lambda t: ln(t) ** 2, ln, "doubtful"),
        (ln, np.ones_like, "doubtful"),
        (lambda t: t / (1 + t / 2e6), ln, "undecided"),  # linear until the last rung
        (np.ones_like, lambda t: t**-0.5, "doubtful"),
        (lambda t: t**-0.5 - 5 / t, lambda t: t**-0.5, "not-refuted"),
        (lambda t: np.sqrt(t * ln(t)), np.sqrt, "doubtful"),
        (lambda t: np.sqrt(t * ln(ln(t))), np.sqrt, "not-refuted"),
        (lambda t: np.sqrt(t) * (1 - 4 / ln(t)), np.sqrt, "undecided"),
        (lambda t: np.sqrt(t) * (1 - 3 / t**0.25), np.sqrt, "not-refuted"),
        (lambda t: np.sqrt(t) - 5, np.sqrt, "not-refuted"),
        (lambda t: 450 * ln(t) - 3_000, ln, "not-refuted"),  # its constant has the slope 0.4
        (lambda t: np.sqrt(t) * (1 + (t == t.max())), np.sqrt, "undecided"),
        (lambda t: ln(t) * t / (np.sqrt(t) + 200) ** 2, ln, "undecided"),  # the end of a burn-in
    ],
)
def test_a_ladder_tells_growth_from_a_slow_rise_to_a_limit(regret, rate, verdict):
    assert ladder(regret, rate).verdict == verdict


@pytest.mark.parametrize(
    ("doubt", "words"),
    [
        ({"top": 6}, "games this small"),
        ({"burn_in": 4096}, "4,096 rounds even for the easiest game"),
        ({"needed_elsewhere": 300}, "smaller games need 300"),
        ({"errors": [100] * 6}, "chance"),
    ],
)
def test_linear_regret_is_not_enough_by_itself(doubt, words):
    sure, unsure = (ladder(lambda t: t, np.sqrt, **each) for each in ({}, doubt))
    assert (sure.verdict, sure.exponent, sure.slope) == ("doubtful", 1, 0.5)
    assert "from 128 at 16,384 to 512 at 262,144" in str(sure)
    assert "T^1.00 and not T^0.50" in str(sure)
    assert unsure.verdict == "undecided" and words in str(unsure)


def test_a_family_that_stays_below_the_smaller_games_is_no_growth():
    assert ladder(lambda t: t, np.sqrt, needed_elsewhere=512).verdict == "not-refuted"
    falling = ladder(lambda t: t**0.4, np.sqrt)
    assert falling.verdict == "not-refuted" and "rises" not in str(falling)


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr("bench_core.search.request.USUAL_WORK", 4e6)


@pytest.mark.usefixtures("brief")
def test_a_true_rate_gets_the_constant_that_it_needs():
    found = refute("hedge", theorem=plugin("paper", "TrueRate"))
    assert found.verdict == "not-refuted" and not found.rungs
    assert [each.along for each in found.ladders][:2] == ["horizon", "size"]
    # Hedge's constant is √(ln N / 2), or 7.07 in these units.
    assert 5 < found.ladders[0].constants[-1] <= found.ratio < 10
    assert f"a constant of at least {found.ratio:.3g}" in found.finding


@pytest.mark.usefixtures("brief")
def test_a_doubtful_rate_comes_with_its_family(bench, tmp_path):
    flags = "--theorem", plugin("paper", "LogarithmicRate"), "--experts", 2, "--format", "json"
    done = bench("worst-case", "hedge", *flags, "--out", "rate.csv", "-j", 1)
    found = json.loads(done.stdout)
    assert (done.returncode, found["verdict"]) == (1, "doubtful")
    assert found["ladders"][0]["exponent"] == pytest.approx(0.5, abs=0.05)
    assert (tmp_path / "rate.replay.png").read_bytes().startswith(b"\x89PNG")
    table, runs = (
        pd.read_csv("rate.csv").query("along == 'horizon'"),
        run_suite(found["suite"]).runs,
    )
    assert runs.rounds.tolist() == table.rung.tolist()
    np.testing.assert_allclose(runs.measured / runs.bound, table.constant, rtol=1e-9)


class OmitsTheScale(AdaHedge):
    def __init__(self, problem):
        super().__init__(problem)

    @claim(up_to_constant=True)
    def bound(self, trace):
        return 1 + np.sqrt(np.maximum(trace.highest_loss - trace.lowest_loss, 0))


class SquaresTheScale(OmitsTheScale):
    @claim(up_to_constant=True)
    def bound(self, trace):
        return trace.largest_range * (1 + trace.largest_range) * np.sqrt(trace.rounds)


class IgnoresTheScale(ExpertsLearner):
    """On tiny losses it never moves, so its regret is as large as the horizon allows."""

    compiled = True

    def __init__(self, problem):
        self.lead, self.eta = 0.0, problem.horizon**-0.5

    def predict(self):
        first = 1 / (1 + np.exp(min(self.eta * self.lead, 700.0)))
        return np.array([first, 1 - first])

    def update(self, losses):
        self.lead += losses[0] - losses[1]

    @claim(up_to_constant=True)
    def bound(self, trace):
        return trace.largest_range * np.sqrt(trace.rounds)


class AddsTheDelay(IgnoresTheScale):
    """Its regret is of the order √(d T)."""

    handles_delay = True

    def __init__(self, problem):
        self.lead, self.limit = 0.0, np.sqrt(problem.horizon) + problem.delay
        self.eta = ((1 + problem.delay) * problem.horizon) ** -0.5

    @claim(up_to_constant=True)
    def bound(self, trace):
        return self.limit


@pytest.mark.filterwarnings("ignore::bench_core.BenchWarning")
@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize(
    ("learner", "along"),
    [
        (OmitsTheScale, "scale"),
        (IgnoresTheScale, "small scale"),
        (AddsTheDelay, "delay"),
        (SquaresTheScale, None),
    ],
)
def test_a_rate_must_hold_at_every_scale_and_delay(learner, along, monkeypatch):
    monkeypatch.setattr("bench_core.search.request._OF_RATES", {"scales": 2})
    found = refute(learner, experts=2)
    assert (found.doubtful_ladder and found.doubtful_ladder.along) == along


class WithABlindSpot(AdaHedge):
    """It ignores the losses (0.9375, 0.0625), which no game of the search's own has."""

    loss_range = (0.0, 1.0)

    def __init__(self, problem):
        super().__init__(problem)

    def update(self, losses):
        if losses[0] != 0.9375:
            self.learn(losses)

    learn = AdaHedge.update

    @claim(up_to_constant=True)
    def bound(self, trace):
        return np.sqrt(trace.rounds)


@pytest.mark.parametrize("is_given", [True, False])
def test_a_sequence_of_the_users_is_followed_up_the_ladder(is_given, monkeypatch):
    monkeypatch.setattr("bench_core.search.request.USUAL_WORK", 3e6)
    monkeypatch.setattr("bench_core.search.request._OF_RATES", {"horizons": 0.5})
    losses = np.resize([[0.9375, 0.0625], [0.25, 0.375], [0.375, 0.5]], (100, 2))
    found = refute(WithABlindSpot, experts=2, start_from=losses if is_given else None)
    assert found.verdict == ("doubtful" if is_given else "not-refuted")
    if is_given:
        np.testing.assert_array_equal(found.sequence.drop_duplicates(), losses[:3])
        assert len(found.sequence) >= 16_384


@pytest.mark.parametrize(
    ("constants", "verdict"),
    [([0.4, 1.8, 6.6, 18, 27], "doubtful"), ([0.4, 1.8, 6.6, 10, 11], "not-refuted")],
)
def test_a_rise_with_the_size_may_bend_as_the_regret_nears_its_most(constants, verdict):
    sizes = [2, 8, 32, 128, 512]
    found = Ladder("size", sizes, constants, [100.0] * 5, [0.0] * 5, needed_elsewhere=6.6)
    assert found.verdict == verdict


class InSmallGamesOnly(IgnoresTheScale):
    loss_range = (0.0, 1.0)

    def update(self, losses):
        pass

    @claim(up_to_constant=True, largest_game=40_000)
    def bound(self, trace):
        return np.sqrt(trace.rounds)


def test_a_ladder_ends_at_the_largest_game_that_the_claim_allows(monkeypatch):
    monkeypatch.setattr("bench_core.search.request.USUAL_WORK", 8e6)
    monkeypatch.setattr("bench_core.search.request._OF_RATES", {"horizons": 0.5})
    (found,) = refute(InSmallGamesOnly, experts=2).ladders
    assert found.is_rising
    assert (found.sizes[-1], found.exponent) == (16_384, pytest.approx(1, abs=0.01))


@pytest.mark.parametrize(
    ("name", "lane", "along", "words"),
    [
        ("HedgeClaimsQuantiles", "sizes", "size", "the root of a logarithm"),
        ("UcbPaysForDelayOnce", "scales", "delay and size", "rises with the delay and size"),
        ("VarianceHedgeWithoutTheRange", "scales", "scale", "rises with the scale"),
        ("SizeTunedHedgeClaimsRanges", "horizons", "horizon", "grows like T^"),
        ("ExploresEvenlyUntilSure", "horizons", "horizon", "3 arms"),
    ],
)
def test_a_rate_that_fails_in_one_corner_is_doubtful(name, lane, along, words, monkeypatch):
    monkeypatch.setattr(request, "_OF_RATES", {lane: request._OF_RATES[lane]})
    found = refute(next(each for each in claims("like_papers") if each.__name__ == name))
    assert found.doubtful_ladder.along == along and words in found.finding


def test_a_plain_game_that_no_textbook_has_is_followed_up_the_ladder(monkeypatch):
    """It needs a long silence, which gains nothing in the short games that are climbed."""
    monkeypatch.setattr(request, "_OF_RATES", {"horizons": 0.5})
    (ladder,) = refute(FallingRateClaimsSmallLosses).ladders
    assert ladder.slope == pytest.approx(0.5, abs=0.02)
    # A longer silence needs as much in a shorter game, and it is that game which is followed.
    assert ladder.verdict == "doubtful" and ladder.sizes[0] > 256


def test_a_bend_that_chance_explains_is_worth_more_repeats():
    """One repeat in 24 has recovered from a lock-in, which halves the mean on the top rung."""
    sizes = 4.0 ** np.arange(4, 10)
    regrets = sizes * [1, 1, 1, 1, 1, 0.5]
    bent = ladder(lambda _: regrets, ln, errors=0.7 * regrets / ln(sizes))
    assert bent.verdict == "undecided" and bent.looks_doubtful
    assert not ladder(lambda _: regrets, ln).looks_doubtful
