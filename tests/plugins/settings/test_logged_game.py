"""Off-policy values against the truth, and against Open Bandit Pipeline."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from bench_core import BanditLearner, BenchWarning, InputError, play, run_suite
from bench_core.report.answer import answer
from bench_core.standings.overview import Overview
from bench_plugins.settings.logged import RecordedLog
from bench_plugins.settings.logged.intervals import Evidence, least_mean
from tests.support import some_slow

WINES, KINDS = load_wine(return_X_y=True)
WINES = (WINES - WINES.mean(axis=0)) / WINES.std(axis=0)


def wine_log(rng, rows, least, by_context=True):
    """The logger seldom tries kind 0, and least of all where that is right."""
    drawn = rng.integers(len(KINDS), size=rows)
    rare = np.where(KINDS[drawn] == 0, least, 0.3) if by_context else np.full(rows, least)
    chances = np.column_stack([rare, (1 - rare) / 2, (1 - rare) / 2])
    actions = (chances.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1)
    taken = chances[np.arange(rows), actions]
    return RecordedLog(actions, actions == KINDS[drawn], taken, WINES[drawn, :3], arms=3)


CASES = [(least, rows, c) for least in (0.3, 0.02, 0.001) for rows in (300, 5000) for c in (1, 0)]


@pytest.mark.filterwarnings("ignore:.*do not average near 1")
@pytest.mark.parametrize("case", some_slow(CASES, lambda c: c[1] > 300 and c[0] > 0.001), ids=str)
def test_the_interval_covers_the_true_value(case):
    least, rows, by_context = case
    rng, truth, covered = np.random.default_rng(0), (KINDS == 0).mean(), []
    for _ in range(150):
        found = play({"use": "fixed-policy", "arm": 0}, wine_log(rng, rows, least, by_context))
        covered.append(found.value_lower <= truth <= found.value_upper)
    assert np.mean(covered) >= 0.95


def test_the_interval_covers_a_policy_that_changes():
    rng, means, covered = np.random.default_rng(0), np.array([0.1, 0.9]), []

    class Switches(BanditLearner):
        def __init__(self, problem):
            self.updates = 0

        def predict(self):
            shown.append(int(self.updates > 40))
            return shown[-1]

        def update(self, arm, reward):
            self.updates += 1

    for _ in range(40):
        actions, shown = rng.integers(2, size=400), []
        found = play(Switches, RecordedLog(actions, rng.random(400) < means[actions], [0.5] * 400))
        covered.append(found.value_lower <= means[shown].mean() <= found.value_upper)
    assert np.mean(covered) >= 0.95 and found.value_upper - found.value_lower < 0.25


def test_the_lower_end_is_where_the_bets_have_grown_fortyfold():
    surprises = np.random.default_rng(0).exponential(0.3, 500) - 0.2
    (least,) = least_mean([Evidence(surprises, np.full(500, 0.2), 1.0)], np.array([500]))
    stakes = 0.9 / 2.5 ** np.arange(6)[:, None]
    wealth = ((1 + stakes * surprises) * np.exp(-stakes * (least - 0.2))).prod(axis=1)
    assert wealth.mean() == pytest.approx(40)


@pytest.mark.parametrize("file", ["obd_random_men.csv.gz", "obd_bts_men.csv.gz"])
@pytest.mark.parametrize(("policy", "keys"), [("uniform_policy", {}), ("always_arm_0", {"arm": 0})])
def test_open_bandit_pipelines_estimates(file, policy, keys, reference_data):
    known = json.loads((reference_data / "logs_reference.json").read_text())[file]
    log = {"use": "logged-arms", "path": reference_data / file, "reward_model": 0.005}
    log |= {"action": "item_id", "reward": "click", "propensity": "propensity_score"}
    found, own = play({"use": "fixed-policy", **keys}, log), known[policy]
    names = ("ips", "snips", "doubly_robust_with_constant_model_0.005", "effective_sample_size")
    assert (found.value_ips, found.value_snips, found.value_dr, found.effective_rows) == (
        pytest.approx([own[name] for name in names], rel=1e-9)
    )
    assert found.logged_value == pytest.approx(known["logged_mean_reward"])
    assert found.mean_weight == pytest.approx(own["mean_weight"])


def test_a_learner_sees_the_game_that_it_would_have_played():
    seen = []

    class Steady(BanditLearner):
        def predict(self):
            return np.array([0.7, 0.3, 0.0])

        def update(self, arm, reward):
            seen.append((arm, reward))

    found = play(Steady, wine_log(np.random.default_rng(0), 20_000, 0.05))
    arms, rewards = np.transpose(seen)
    assert found.rounds_learned == len(seen) == pytest.approx(1000, rel=0.1)
    assert np.bincount(arms.astype(int)) / len(seen) == pytest.approx([0.7, 0.3], abs=0.04)
    assert rewards[arms == 0].mean() == pytest.approx((KINDS == 0).mean(), abs=0.05)


@pytest.mark.parametrize("learner", some_slow(["thompson", "linucb", "exp4"], "exp4".__eq__))
def test_a_replay_is_alike_compiled(learner):
    log = wine_log(np.random.default_rng(0), 400, 0.3)
    fast, slow = (play(learner, log, compiled=each) for each in (True, False))
    assert fast.compiled and fast.value == pytest.approx(slow.value)


def test_a_contextual_learner_is_worth_what_it_earns_online():
    found = play("linucb", wine_log(np.random.default_rng(0), 6000, 1 / 3, by_context=False))
    assert found.value_lower > 0.65 > found.logged_upper


@pytest.fixture
def log_file(tmp_path):
    def entry(text, **keys):
        (tmp_path / "log.csv").write_text(f"offer,sale,chance,shop\n{text}")
        usual = {"action": "offer", "reward": "sale", "propensity": "chance"}
        given = {key: value for key, value in (usual | keys).items() if value is not None}
        return {"use": "logged-arms", "path": str(tmp_path / "log.csv"), **given}

    return entry


@pytest.mark.parametrize("cell", ["", "0", "1.5"])
def test_a_bad_propensity_names_its_cell(cell, log_file):
    with pytest.raises(InputError, match="row 3, column 'chance'"):
        play("fixed-policy", log_file(f"tin,1,0.5,a\ngold,0,{cell},a\n"))


def test_a_log_is_never_assumed_to_be_uniform(log_file):
    text = "tin,1,0.5,a\ngold,0,0.5,b\n" * 30
    with pytest.raises(InputError, match="equally likely"):
        play("fixed-policy", log_file(text, propensity=None))
    found = play({"use": "fixed-policy", "arm": "Tin"}, log_file(text, propensity="uniform"))
    assert found.value_ips == 1 and "2 arms (gold and tin)" in found.read_as
    with pytest.warns(BenchWarning, match="a uniform policy would hardly"):
        play("fixed-policy", log_file(text + "tin,1,0.5,a\n" * 99, propensity="uniform"))


def test_wrong_propensities_and_unseen_arms_are_pointed_out(log_file):
    with pytest.warns(BenchWarning, match="The propensities are too small"):
        play("fixed-policy", log_file("tin,1,0.2,a\ngold,0,0.2,b\n" * 30))
    unseen = log_file("tin,1,0.5,a\ngold,0,0.5,b\n" * 30, arms=["tin", "gold", "lead"])
    with pytest.warns(BenchWarning, match="rarely tried"):
        found = play({"use": "fixed-policy", "arm": "lead"}, unseen)
    assert (found.value, found.value_lower, found.value_upper) == (None, 0, 1)


def test_money_needs_its_range_and_stays_money(log_file):
    text = "tin,30,0.5,a\ngold,10,0.5,b\ngold,20,0.5,b\ntin,40,0.5,b\n" * 20
    with pytest.raises(InputError, match="set `reward_range`"):
        play("fixed-policy", log_file(text))
    found = play({"use": "fixed-policy", "arm": "tin"}, log_file(text, reward_range=[5, 50]))
    assert (found.value, found.value_ips, found.logged_value) == pytest.approx((35, 35, 25))


def test_words_in_the_context_are_categories(log_file):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"offer": rng.choice(["a", "b"], 900), "shop": rng.choice(["a", "b"], 900)})
    rows = rows.assign(sale=1 * (rows.offer == rows.shop), chance=0.5)
    text = rows[["offer", "sale", "chance", "shop"]].to_csv(header=False, index=False)
    assert play("linucb", log_file(text), compiled=False).value > 0.9


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(("rows", "ranks"), [(3, [1, 1]), (200, [1, 2])])
def test_repeats_of_one_log_add_no_certainty(rows, ranks, log_file):
    log = log_file("tin,1,0.5,a\ngold,1,0.5,a\ntin,1,0.5,a\ngold,0,0.5,a\n" * rows)
    learners = [{"use": "fixed-policy", "arm": ["gold", "tin"]}]
    overview = Overview(run_suite({"learners": learners, "sequences": [log], "repeats": 8}))
    (contest,), said = overview.contests, " ".join(answer(overview))
    assert list(contest.ranks.values()) == ranks and contest.ranked[0].learner.endswith("tin)")
    assert ("cannot tell which is best" in said) == (rows == 3) == (not contest.leaders)
