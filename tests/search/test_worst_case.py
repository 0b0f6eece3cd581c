import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from bench_core import BenchWarning, refute, run_suite
from bench_core.registry.pairing import setting_named
from bench_core.registry.specifying import specify
from bench_core.search.families import Candidate, Family
from bench_core.search.judge import Budget, Judge
from bench_plugins.learners.experts.hedge import Hedge
from tests.support import ROOT, plugin


@pytest.mark.parametrize(
    "claim",
    ["HorizonBoundAtEveryRound", "MultipliesWeights", "MajorityWithoutTheFactorTwo", "ScaledBound"],
)
def test_a_false_theorem_is_refuted_and_the_file_replays(claim, bench, tmp_path):
    done = bench("worst-case", plugin("claims", claim), "--games", 2000, "--out", "w.csv")
    assert done.returncode == 1
    assert len(pd.read_csv("w.csv")) < 40
    assert (tmp_path / "w.replay.png").read_bytes().startswith(b"\x89PNG")
    (tmp_path / "printed.toml").write_text(done.stdout.partition("in this folder:")[2])
    for suite in ("printed.toml", "w.replay.toml"):
        (replayed,) = run_suite(suite).runs.itertuples()
        assert replayed.verdict == "violated"
        assert replayed.reason in " ".join(done.stdout.split())


@pytest.mark.parametrize("name", ["halving", "hedge", "randomized-weighted-majority"])
@pytest.mark.slow
def test_a_tight_bound_is_nearly_reached_and_never_passed(name):
    found = refute(name, experts=4, horizon=200, games=200)
    assert not found.is_fault
    assert 0.9 <= found.outcome.bound_ratio <= 1 + 1e-9
    assert "not a proof" in str(found)
    assert "Local search" in str(found)


def test_a_small_game_is_searched_whole_and_matches_brute_force():
    def regret(losses):
        before = np.cumsum(losses, axis=0) - losses
        weights = np.exp(-before) / np.exp(-before).sum(axis=1, keepdims=True)
        return (weights * losses).sum() - losses.sum(axis=0).min()

    found = refute({"use": plugin("claims", "Hedge"), "eta": 1}, experts=2, horizon=3, budget=600)
    every = (np.reshape(cells, (3, 2)) for cells in product((0, 0.5, 1), repeat=6))
    assert found.outcome.regret == pytest.approx(max(map(regret, every)))
    assert "Exhaustive" in str(found)


@pytest.mark.slow
def test_climbing_improves_on_the_starts_and_a_seed_fixes_it():
    def ratio(games):
        return refute("doubling-hedge", experts=3, horizon=30, games=games, seed=1).ratio

    climbed = ratio(600)
    assert ratio(600) == climbed > ratio(10)


def test_a_learner_that_fails_is_a_finding():
    with pytest.warns(BenchWarning, match="invalid value"):
        found = refute(plugin("faulty", "DividesByRange"), experts=3, horizon=50, budget=10)
    assert found.is_fault
    assert found.outcome.status == "failed"
    assert len(found.sequence) == 2


def test_another_file_is_never_replaced(bench, tmp_path):
    (tmp_path / "mine.csv").write_text("precious")
    assert bench("worst-case", "hedge", "--out", "mine.csv").returncode == 2
    assert (tmp_path / "mine.csv").read_text() == "precious"


def test_json_has_the_verdict_the_ratio_and_where(bench):
    done = bench("worst-case", "hedge", "--games", 60, "--setting", "advice", "--format", "json")
    found = json.loads(done.stdout)
    assert (found["verdict"], found["setting"]) == ("not-refuted", "advice")
    assert 0.5 < found["ratio"] <= 1
    assert "round" in found["where"]


def test_the_default_budget_counts_work_and_not_seconds(monkeypatch):
    monkeypatch.setattr("bench_core.search.request.USUAL_WORK", 3e5)
    usual = refute("hedge")
    hours = iter(range(0, 10**12, 3600))
    monkeypatch.setattr("bench_core.clock.now", lambda: next(hours))
    slow = refute("hedge")
    assert (slow.tried, slow.ratio) == (usual.tried, usual.ratio)


def test_a_long_ratio_is_a_ratio_even_where_the_bound_is_within_rounding_of_0():
    family = Family(setting := setting_named("experts"), setting.searches[0])
    tied = Candidate(family, {}, np.full((400, 7), 0.1), 400)
    trial = Judge(specify("learners", "regret-matching-plus"), 0, Budget(), "bound")(tied)
    assert trial.outcome.verdict == "holds"
    assert max(trial.score, trial.long_ratio) <= 1
    assert (pd.read_csv(ROOT / "docs" / "best_ratios.csv")["long_ratio"].dropna() <= 1).all()


def test_a_game_is_not_played_twice_and_the_search_ends_as_if_it_were(monkeypatch):
    built = []

    class Counted(Hedge):
        compiled = False

        def __init__(self, problem):
            super().__init__(problem)
            built.append(self)

    def searched():
        built.clear()
        found = refute(Counted, experts=3, horizon=20, claim="bound", games=400)
        return found.ratio, found.tried, found.sequence.to_numpy().tolist(), len(built)

    *remembering, fewer = searched()
    monkeypatch.setattr("bench_core.search.known_games._MOST_KEPT", 0)
    *forgetting, more = searched()
    assert remembering == forgetting and fewer < 0.9 * more
