"""What a search varies beside the game's table: parameters, length, and the adversary's sight."""

import json
from typing import Annotated

import numpy as np
import pytest
from annotated_types import Ge, Gt, Le

from bench_core import (
    Candidates,
    ConvexLearner,
    Count,
    ExpertsAdversary,
    ExpertsLearner,
    Fraction,
    NotApplicable,
    Positive,
    claim,
    play,
    refute,
    run_suite,
)
from bench_core.registry import pairing
from bench_core.registry.parameters import Parameter
from bench_core.registry.specifying import specify
from bench_core.search import saving
from bench_core.search.breakdowns import breakdown_in, broken_nearby
from bench_core.search.costs import Costs
from bench_core.search.families import Candidate, families_of
from bench_core.search.judge import Budget, Judge
from bench_core.search.parameter_values import values_of
from bench_core.search.request import Request
from bench_core.settings.advice.contradicting import Contradicting
from bench_plugins.learners.convex.ogd import OnlineGradientDescent
from tests.search.false_claims import claims
from tests.search.false_claims.like_papers.fourth.adaptive import VoteAgainstOneRandomThreshold

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.mark.parametrize(
    ("annotation", "default", "least", "most"),
    [
        (Fraction, 0.5, 0.001, 0.999),
        (Annotated[float, Ge(0.05), Le(4)], 3, 0.05, 4),
        (Positive, 0.1, 1e-4, 100),
        (Positive | None, None, 1e-3, 1e3),
        (Annotated[Positive, Candidates(0.5, 7e5)] | None, None, 5e-4, 7e5),
        (Annotated[float, Gt(1)], 2, 1.001, 1001),
        (Annotated[float, Candidates(-1.0, 3.0)], 1, -1, 3),
        (Count, 5, 1, 300),
    ],
)
def test_a_range_is_covered_to_its_ends(annotation, default, least, most):
    values = values_of(Parameter("x", annotation, default))
    assert (min(values), max(values)) == (least, most) and default not in values


class Weights(ExpertsLearner):
    """Hedge, with a bound that is true only while η ≤ 1."""

    compiled = False

    def __init__(self, problem, eta: Positive = 0.1, slack: float = 0.0):
        self.eta, self.slack, self.total = eta, slack, np.zeros(problem.dimension)

    def predict(self):
        weights = np.exp(-self.eta * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, losses):
        self.total += losses

    def bound(self, trace):
        return np.log(len(self.total)) / self.eta + min(self.eta, 1) * trace.rounds / 8 + self.slack


def test_a_claim_that_fails_at_some_values_is_refuted_at_one_and_replays(tmp_path):
    found = refute(Weights, games=400)
    assert found.verdict == "violated" and found.parameters["eta"] > 1
    assert found.held_parameters == ["slack"]
    assert "varies eta (0.0001 to 100)" in str(found) and "holds slack, for want" in str(found)
    files = saving.save(found, tmp_path / "game.csv")
    (run,) = run_suite(files["suite"]).runs.itertuples()
    assert (run.verdict, json.loads(run.learner_params)) == ("violated", found.parameters)


@pytest.mark.parametrize(("experts", "rounds"), [(3, 1), (5, 1), (2, 100)])
def test_parameters_are_varied_for_a_claim_that_leaves_out_small_games(experts, rounds):
    class ForLargerGames(Weights):
        def __init__(self, problem, eta: Positive = 0.1):
            super().__init__(problem, eta)
            self.applies = problem.dimension >= experts and problem.horizon >= rounds

        def bound(self, trace):
            if not self.applies:
                raise NotApplicable("the game is too small")
            return super().bound(trace)

    found = refute(ForLargerGames, games=600)
    assert found.verdict == "violated" and found.parameters["eta"] > 1


class WithAHarmlessUnderflow(Weights):
    """Its bound is false for every η above 1, and only the largest underflow."""

    def predict(self):
        self.unused = np.exp(-np.float64(self.eta) * 20)
        return super().predict()


def test_a_claim_that_breaks_beside_an_underflow_is_refuted_at_values_without_one():
    request = Request(specify("learners", WithAHarmlessUnderflow), Budget(1e6))
    judge = Judge(request.learner, 0, request.budget, "bound")
    family = next(iter(families_of(request.learner, pairing.setting_named("experts"), "bound")))
    family.choices = {**family.choices, "learner.eta": [0.1]}
    table = np.array([[0.5, 0.0], *[[0.0, 1.0], [1.0, 0.0]] * 10])
    fault = judge(Candidate(family, {**family.plainest, "learner.eta": 100.0}, table, len(table)))
    assert fault.is_fault and breakdown_in(fault, judge)
    other = broken_nearby(fault, judge, request)
    assert other.is_fault and 1 < other.candidate.parameters["eta"] < 37


def test_a_witness_keeps_the_number_of_experts_that_was_asked_for():
    found = refute({"use": Weights, "eta": 50}, experts=5, games=200)
    assert found.verdict == "violated" and found.sequence.shape[1] == 5


def test_a_parameter_that_is_given_is_held():
    found = refute({"use": Weights, "eta": 0.5}, games=150)
    assert found.verdict == "not-refuted" and "holds eta as given" in str(found)
    assert (found.as_dict()["parameters"], found.held_parameters) == ({}, ["eta", "slack"])


class NarrowedByItsClaim(Weights):
    def bound(self, trace):
        if self.eta > 1:
            raise NotApplicable("it needs η ≤ 1")
        return super().bound(trace)


class NarrowedByItsConstructor(Weights):
    def __init__(self, problem, eta: Positive = 0.1):
        if eta > 1:
            raise ValueError("it needs η ≤ 1")
        super().__init__(problem, eta)


@pytest.mark.parametrize("learner", [NarrowedByItsClaim, NarrowedByItsConstructor])
def test_a_range_can_be_narrowed(learner):
    assert refute(learner, games=400).verdict == "not-refuted"


class OnlyAwayFromItsDefault(Weights):
    def bound(self, trace):
        return super().bound(trace) if self.eta > 1 else None


def test_a_claim_that_leaves_out_the_default_is_searched_where_it_is_made():
    assert refute(OnlyAwayFromItsDefault, games=400).verdict == "violated"


class Underflows(Weights):
    """Its theorem is true. All its weights become 0 once η times the least loss passes 745."""

    def __init__(self, problem, eta: Annotated[float, Candidates(1e3)] = 0.01):
        super().__init__(problem, eta)

    def predict(self):
        weights = np.exp(-self.eta * self.total)
        return weights / weights.sum()

    def bound(self, trace):
        return np.log(len(self.total)) / self.eta + self.eta * trace.rounds / 8


class TakesANegativeRoot(Underflows):
    def predict(self):
        return super().predict() if self.eta < 1 else np.sqrt(-1 - self.total)


def test_a_failure_that_only_floating_point_causes_is_called_that():
    found = refute(Underflows, games=200)
    assert found.verdict == "not-refuted" and found.breakdowns[0].values == {"eta": 1e3}
    assert "At eta = 1000 it fails" in str(found) and "floating point" in str(found)
    genuine = refute(TakesANegativeRoot, games=200)
    assert (genuine.verdict, genuine.parameters) == ("failed", {"eta": 1e3})


class DropsItsLinearTerm(ExpertsLearner):
    """Hedge's regret on alternating losses is η t / 8, and passes this bound in round 32,000."""

    compiled = True

    def __init__(self, problem):
        self.total = np.zeros(problem.dimension)

    def predict(self):
        weights = np.exp(-0.5 * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, losses):
        self.total += losses

    def bound(self, trace):
        return 2_000.0


def test_a_game_whose_ratio_still_rises_is_made_longer(monkeypatch):
    monkeypatch.setattr("bench_core.search.request.USUAL_WORK", 4e6)
    found = refute(DropsItsLinearTerm, experts=2)
    assert found.verdict == "violated" and found.outcome.first_violation > 31_000


class ATenthTooSmall(OnlineGradientDescent):
    def __init__(self, problem):
        super().__init__(problem)

    def bound(self, trace):
        return 0.9 * super().bound(trace)


@pytest.mark.slow
def test_a_bound_on_gradient_descent_that_is_a_tenth_too_small_is_refuted():
    assert refute(ATenthTooSmall).verdict == "violated"


class DrawsOnce(ExpertsLearner):
    """It follows the leader under Gumbel noise, so on a fixed sequence its mean is Hedge's."""

    compiled, in_expectation = False, True

    def __init__(self, problem):
        self.eta = np.sqrt(8 * np.log(problem.dimension) / problem.horizon)
        self.total = -problem.rng.gumbel(size=problem.dimension) / self.eta

    def predict(self):
        return np.eye(len(self.total))[self.total.argmin()]

    def update(self, losses):
        self.total += losses

    def bound(self, trace):
        return np.log(len(self.total)) / self.eta + self.eta * trace.rounds / 8


class DrawsOnceForAnyAdversary(DrawsOnce):
    against_adaptive = True


class Echo(ExpertsAdversary):
    is_one_round_behind, dimension = True, 2

    def __init__(self, setup):
        pass

    def respond(self, weights):
        return weights


def test_a_late_adversary_is_shown_only_the_round_before():
    covered, other = (play(e, Echo, 50, record=True) for e in (DrawsOnceForAnyAdversary, DrawsOnce))
    shown, plays = covered.history["losses"], covered.history["plays"]
    np.testing.assert_array_equal(shown, [[0.5, 0.5], *plays[:-1]])
    assert covered.verdict == "undecided" and covered.in_expectation
    assert other.verdict == "not-applicable" and "against_adaptive" in other.reason


def test_only_a_claim_that_covers_adaptive_adversaries_meets_one(tmp_path):
    size = {"experts": 2, "horizon": 150, "games": 300}
    assert refute(DrawsOnce, **size).verdict != "violated"
    found = refute(DrawsOnceForAnyAdversary, **size)
    assert found.verdict == "violated" and "sees its earlier moves" in found.finding
    files = saving.save(found, tmp_path / "game.csv")
    assert set(run_suite(files["suite"]).runs.verdict) == {"violated"}


def test_a_vote_that_is_drawn_once_falls_to_an_adversary_with_advice(tmp_path):
    found = refute(VoteAgainstOneRandomThreshold, experts=2, horizon=150, games=300)
    assert found.verdict == "violated" and "sees its earlier moves" in found.finding
    files = saving.save(found, tmp_path / "game.csv")
    assert set(run_suite(files["suite"]).runs.verdict) == {"violated"}


@pytest.mark.parametrize("compiled", [False, True])
def test_an_adversary_with_advice_is_shown_only_the_round_before(compiled):
    table = np.tile([0.0, 1.0, 1.0], (50, 1))
    played = play("weighted-majority", Contradicting(table), record=True, compiled=compiled)
    answers, labels = played.history["plays"], played.history["targets"]
    assert played.compiled == compiled and len(set(answers)) == 2
    np.testing.assert_array_equal(labels[1:], 1 - answers[:-1])


class RandomPoint(ConvexLearner):
    in_expectation = against_adaptive = True

    def __init__(self, problem):
        self.point = problem.domain.project(problem.rng.normal(size=problem.dimension))

    def predict(self):
        return self.point

    def update(self, gradient):
        pass

    def bound(self, trace):
        return 1e30


def test_a_setting_with_no_adaptive_adversary_says_so():
    assert "Only fixed sequences were tried" in refute(RandomPoint, horizon=5, games=60).finding


@pytest.mark.parametrize(("name", "grows"), [("universal-portfolio", True), ("metagrad", False)])
def test_a_learner_that_holds_every_round_is_known_not_to_afford_the_longest_games(name, grows):
    learner = specify("learners", name)
    market = families_of(learner, pairing.setting_named("convex"))[-1]
    assert Costs(learner, market, market.plainest).grows_with_horizon(2) == grows


class OnMatrixGames(Weights):
    def __init__(self, problem):
        super().__init__(problem)

    @claim
    def bound(self, trace):
        return trace.rounds if "opponent_plays" in trace else None


def test_a_claim_that_applies_to_no_game_names_the_setting_that_tests_it():
    elsewhere, unasked = (refute(OnMatrixGames, games=60, setting=e) for e in ("experts", None))
    assert "give --setting matrix-game" in elsewhere.finding
    assert (unasked.setting, unasked.verdict) == ("matrix-game", "not-refuted")
    assert "--setting matrix-game" in unasked.finding


class WithAWeakSpot(Weights):
    """It stops learning once it has seen a loss of 0.3125."""

    def __init__(self, problem):
        super().__init__(problem)

    def update(self, losses):
        self.total = self.total + losses * (self.slack == 0)
        self.slack = self.slack or float(0.3125 in losses)

    def bound(self, trace):
        return np.log(len(self.total)) / self.eta + self.eta * trace.rounds / 8


def test_the_search_climbs_from_a_table_of_the_users(bench, tmp_path):
    (tmp_path / "mine.csv").write_text("a,b\n0.3125,0.5\n" + "0,0.5\n" * 9)
    assert play(WithAWeakSpot, {"use": "loss-table", "path": "mine.csv"}).verdict == "holds"
    assert refute(WithAWeakSpot, games=300).verdict == "not-refuted"
    assert refute(WithAWeakSpot, games=300, start_from="mine.csv").verdict == "violated"


def false_claim(name):
    return next(c for s in ("like_papers", "held_out") for c in claims(s) if c.__name__ == name)


def only_in_lane(part, monkeypatch):
    lanes = Request.lanes
    monkeypatch.setattr(
        Request, "lanes", lambda *given: [e for e in lanes(*given) if e.part == part]
    )


@pytest.mark.parametrize("seed", [0, 1])
def test_parameters_are_varied_although_the_claim_leaves_most_random_games_out(seed, monkeypatch):
    """On seed 1, the first game that can be separated has three examples and no margin."""
    only_in_lane("extremes", monkeypatch)
    found = refute(false_claim("PerceptronWithAnyMargin"), seed=seed)
    assert found.verdict == "violated" and found.parameters["margin"] > 1


@pytest.mark.parametrize("name", ["PerceptronClipsItsFeatures", "PerceptronWithAnyInterceptScale"])
def test_two_close_examples_break_a_perceptron_that_cannot_tell_them_apart(name, monkeypatch):
    only_in_lane("extremes", monkeypatch)
    assert refute(false_claim(name)).verdict == "violated"


def test_arms_with_no_range_may_have_means_far_from_zero(monkeypatch):
    only_in_lane("horizons", monkeypatch)
    found = refute(false_claim("UcbWithAStandardPriorOnAnyMeans"))
    assert found.verdict == "doubtful" and min(map(abs, found.replay["means"])) > 50
