"""A bound is plain numpy over the whole game, however the game is cut into blocks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench_core import NotApplicable, RecordedLosses, play, run_suite
from bench_core.game.blocks import blocks_of_at_most
from bench_plugins.learners.batch.gradient_descent import GradientDescent
from bench_plugins.learners.classification.perceptron import Perceptron
from bench_plugins.learners.convex.ogd import OnlineGradientDescent
from bench_plugins.learners.experts.fixed_share import FixedShare
from bench_plugins.learners.experts.hedge import Hedge
from bench_plugins.learners.experts.uniform import Uniform
from bench_plugins.learners.regression.vovk_azoury_warmuth import VovkAzouryWarmuth

FORMS = {
    "cumsum": lambda t: np.cumsum(1 / np.sqrt(t)),
    "diff": lambda t: np.diff(t**2, prepend=0),
    "accumulate": lambda t: np.maximum.accumulate(2 + np.sin(t)),
    "last": lambda t: t[-1],
    "length": lambda t: np.arange(len(t)),
    "rare increments": lambda t: np.cumsum(t % 4096 == 0),
}
GAMES = {
    "experts": (Hedge, {"use": "iid-losses", "experts": 32}, 13_000),
    "forecast": (type("Any", (Hedge,), {"loss_range": None}), "simple-forecasters", 100),
    "linear": (OnlineGradientDescent, {"use": "drifting-gradients", "dimension": 32}, 9_000),
    "short convex": (OnlineGradientDescent, "noisy-median", 100),
    "long convex": (OnlineGradientDescent, {"use": "linear-targets", "dimension": 32}, 9_000),
    "regression": (VovkAzouryWarmuth, {"use": "linear-targets", "dimension": 1}, 17_000),
    "passes": (Perceptron, {"use": "label-noise", "passes": 3}, 50),
    "solver": (GradientDescent, "label-noise", 50),
}


def stating(base, formula):
    return type("Claim", (base,), {"compiled": False, "bound": lambda _, trace: formula(trace)})


@pytest.mark.parametrize(
    ("game", "form"), [*((game, "cumsum") for game in GAMES), *(("experts", f) for f in FORMS)]
)
def test_the_bound_is_that_of_the_formula_over_all_the_rounds(game, form):
    base, sequence, horizon = GAMES[game]
    outcome = play(stating(base, lambda trace: FORMS[form](trace.rounds)), sequence, horizon)
    assert outcome.status == "ok", outcome.reason
    rounds = np.arange(1.0, outcome.curve["round"][-1] + 1)
    expected = np.broadcast_to(FORMS[form](rounds), rounds.shape)
    assert outcome.curve["bound"] == pytest.approx(expected[outcome.curve["round"].astype(int) - 1])


def test_an_array_made_for_the_horizon_meets_all_the_rounds():
    weights = np.linspace(1, 2, 20_000)
    claim = stating(Hedge, lambda trace: weights * trace.rounds)
    assert play(claim, RecordedLosses(np.zeros((20_000, 2)))).bound == 40_000


def test_a_game_too_long_to_hold_is_refused_at_once_and_says_why():
    outcome = play(stating(Hedge, lambda trace: np.cumsum(trace.rounds)), "iid-losses", 10**10)
    assert outcome.status == "failed"
    assert "looks at other rounds" in outcome.reason
    assert "above the limit of 320,000,000" in outcome.reason


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("in_expectation", [False, True])
def test_an_undeclared_bound_too_large_to_hold_runs_and_says_what_was_assumed(
    in_expectation, monkeypatch
):
    claim = stating(Hedge, lambda trace: trace.rounds)
    claim.in_expectation = in_expectation
    suite = {"learners": [claim, "follow-the-leader"], "sequences": ["iid-losses"], "repeats": 30}
    monkeypatch.setattr("bench_core.limits.WHOLE_GAME_VALUES", 100)
    with blocks_of_at_most(20):
        runs = run_suite(suite, horizon=50).runs
    assert set(runs["verdict"]) == {"holds"}
    assert runs["reason"].str.contains("a block at a time").tolist() == [True] * 30 + [False] * 30


def test_a_false_declaration_that_shows_fails_the_run():
    claim = stating(Hedge, lambda trace: np.cumsum(trace.rounds))
    claim.blockwise_bound = True
    assert "declares `blockwise_bound`" in play(claim, "iid-losses", 20_000).reason


def test_a_subclass_does_not_inherit_the_declaration():
    class Summed(FixedShare):
        def complexity(self, rounds):
            return np.maximum(np.cumsum(rounds**0), 40)

    with blocks_of_at_most(10):
        assert (
            play(Summed, "iid-losses", 90).bound
            == play(Summed, "iid-losses", 90, record=True).bound
        )


def test_finding_the_names_to_hold_costs_no_second_game():
    updates = []

    class Counted(Hedge):
        compiled = False

        def update(self, losses):
            updates.append(1)

        def bound(self, trace):
            return trace.squared_range + trace.losses.sum() + trace.expert_variance.max(axis=1)

    with blocks_of_at_most(10):
        assert play(Counted, "iid-losses", 100).status == "ok"
    assert len(updates) == 100


LOSSES = np.random.default_rng(0).random((120, 3)) * [1, 1, 0.5]
SOURCES = st.sampled_from(
    [lambda losses: np.ptp(losses, axis=1), lambda losses: losses[:, 0], lambda x: x[:, 0] ** 0]
)
ACROSS_ROUNDS = st.sampled_from(
    [
        np.cumsum,
        np.maximum.accumulate,
        lambda x: np.cumsum(np.abs(np.diff(x, prepend=0))),
        lambda x: np.full(len(x), x.sum()),
        lambda x: np.cumsum(x[::-1])[::-1],
        lambda x: x,
    ]
)
DISGUISES = st.sampled_from(
    [
        lambda x, c: np.minimum(x, c),
        lambda x, c: np.maximum(x, c),
        lambda x, c: np.where(np.arange(len(x)) >= c, x, np.inf),
        lambda x, c: np.minimum(c, 100 / np.sqrt(x + 1)),
        lambda x, c: x / c,
    ]
)
HYPOTHESES = st.sampled_from(
    [lambda x: True, lambda x: len(x) >= 100, lambda x: x.sum() < 100, lambda x: x[-1, 0] > 0.5]
)


@given(SOURCES, ACROSS_ROUNDS, DISGUISES, st.floats(1, 40), HYPOTHESES, st.integers(4, 130))
def test_no_verdict_depends_on_the_block_size(source, across, disguise, constant, applies, block):
    def bound(trace):
        if not applies(trace.losses):
            raise NotApplicable("not here")
        return disguise(across(source(trace.losses)), constant)

    with blocks_of_at_most(block):
        outcome = play(stating(Uniform, bound), RecordedLosses(LOSSES))
    limit = disguise(across(source(LOSSES)), constant)
    regret = np.cumsum(LOSSES.mean(axis=1)) - np.cumsum(LOSSES, axis=0).min(axis=1)
    above = np.flatnonzero(regret > limit + 1e-7)
    if not applies(LOSSES):
        assert outcome.verdict == "not-applicable"
    else:
        assert outcome.verdict == ("violated" if len(above) else "holds")
        assert outcome.first_violation == (above[0] + 1 if len(above) else None)
        assert outcome.bound == pytest.approx(limit[-1])
