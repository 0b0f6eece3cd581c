"""Conclusions about luck, on results whose exact means are known."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from bench_core import compare, run_suite
from bench_core.referee.expectation import judge
from bench_core.standings.duels import Costs, conclusions, evidence_against, holm

REPEATS = [5, 10, 30, 300]
TRIALS = 2000
MEAN_20 = {
    "a disaster in 13": lambda rng, shape: np.where(rng.random(shape) < 1 / 13, 236.0, 2.0),
    "a disaster in 100": lambda rng, shape: np.where(rng.random(shape) < 0.01, 1000.0, 1000 / 99),
    "a lucky game in 20": lambda rng, shape: np.where(rng.random(shape) < 0.05, 0.0, 400 / 19),
    "coins": lambda rng, shape: 40.0 * (rng.random(shape) < 0.5),
}
MOST = {"a disaster in 13": 236, "a disaster in 100": 1000, "a lucky game in 20": 22, "coins": 40}


def at_most(level, trials=TRIALS):
    return binom.ppf(0.999, trials, level)


@pytest.mark.parametrize("repeats", REPEATS)
@pytest.mark.parametrize("kind", MEAN_20)
def test_of_two_equal_means_one_is_called_better_on_average_once_in_twenty_at_most(kind, repeats):
    """The limits are as tight as they can be, which is the hardest case."""
    draws = MEAN_20[kind](np.random.default_rng(0), (TRIALS, repeats))
    steady, skewed = Costs(np.full(repeats, 20.0), 20, 20), [Costs(e, 0, MOST[kind]) for e in draws]
    ahead = evidence_against(steady, skewed, 0).on_average
    behind = [evidence_against(each, [steady], 0).on_average[0] for each in skewed]
    assert (np.minimum(ahead, behind) <= 0.025).sum() <= at_most(0.05)


@pytest.mark.parametrize("repeats", REPEATS)
@pytest.mark.parametrize("kind", MEAN_20)
def test_a_bound_just_below_the_mean_holds_once_in_a_hundred_at_most(kind, repeats):
    trials = TRIALS if repeats < 30 else 6000 // repeats
    draws = MEAN_20[kind](np.random.default_rng(0), (trials, repeats, 1))
    known = {"round": np.ones(1), "bound": np.full(1, 19.99), "most": np.full(1, MOST[kind])}
    found = [judge([known | {"measured": e} for e in each], 0)["verdict"] for each in draws]
    assert found.count("holds") <= at_most(0.01, trials)


def test_the_count_of_wins_is_the_exact_binomial_test_and_a_tie_is_no_win():
    worse, better = Costs(np.r_[np.ones(14), np.zeros(6)]), Costs(np.r_[np.zeros(17), np.ones(3)])
    found = evidence_against(worse, [better], 0)
    assert found.wins.tolist() == [14] and found.on_average.tolist() == pytest.approx([1])
    assert found.usually[0] == pytest.approx(binomtest(14, 20, alternative="greater").pvalue)


def test_the_level_is_shared_among_the_rivals():
    assert conclusions([0.025], [0.025]) == ["on-average"]
    assert conclusions([0.026], [0.025]) == ["usually"]
    assert conclusions([0.02, 1], [0.0125, 1]) == ["usually", "none"]


def test_holm_scales_by_rank_and_passes_over_what_was_not_tested():
    corrected = holm([0.04, np.nan, 0.01, 0.03, 0.9])
    assert corrected == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True)


ARMS = {"use": "bernoulli-arms", "means": [0.4, 0.6]}
HASTY = {"use": "explore-then-commit", "pulls": 30}
"""On those arms it commits to the wrong one in a game of 13, so its mean regret is 79.7."""


@pytest.mark.parametrize(
    ("repeats", "expected"),
    [
        (5, ["explore-then-commit(pulls=30)", 5, "none"]),
        (10, ["explore-then-commit(pulls=30)", 10, "usually"]),
        (300, ["moss", "on-average"]),
    ],
)
def test_a_learner_with_rare_disasters_wins_most_games_and_loses_on_average(repeats, expected):
    suite = {"learners": [HASTY, "moss"], "sequences": [ARMS], "horizon": 5000, "checkpoints": 2}
    duels = run_suite(suite, repeats=repeats, jobs=1).duels
    assert [*duels] == ["sequence", "learner", "rival", "wins", "repeats", "conclusion"]
    shown = ["learner", "conclusion"] if repeats > 10 else ["learner", "wins", "conclusion"]
    assert duels[shown].to_numpy().tolist() == [expected]


@pytest.mark.usefixtures("in_process")
def test_only_a_game_without_chance_is_exact():
    sequences = ["leader-trap", "iid-losses"]
    duels = run_suite({"learners": ["hedge", "uniform"], "sequences": sequences}, horizon=50).duels
    assert duels.conclusion.tolist() == ["exact", "none"]


COMMITS = """
from bench_plugins.learners.bandit.explore_then_commit import ExploreThenCommit

class Mine(ExploreThenCommit):
    def __init__(self, problem):
        super().__init__(problem, pulls={})
"""


def test_compare_catches_a_change_that_wins_most_games_and_adds_rare_disasters(tmp_path):
    def results(pulls, seed=0):
        (tmp_path / "mine.py").write_text(COMMITS.format(pulls))
        suite = {"learners": [f"{tmp_path}/mine.py:Mine"], "sequences": [ARMS], "checkpoints": 2}
        return run_suite(suite, horizon=5000, repeats=400, seed=seed, jobs=1)

    careful, hasty = results(100), results(30)
    assert (hasty.runs.regret < careful.runs.regret).mean() > 0.85
    for old in (careful, results(100, seed=1)):
        (row,) = compare(old, hasty).itertuples()
        assert (row.change, row.conclusion, row.regression) == ("worse", "on-average", True)
    assert not compare(hasty, careful).regression.any()
