"""A setting that the core has never heard of: the one that `bench new-plugin` writes."""

import json
from functools import partial

import numpy as np
import pytest

from bench_core import InputError, Learner, RecordedLosses, play, refute, run_suite
from bench_core.registry import catalogue, pairing
from bench_core.scaffold.package import write_package
from bench_core.testing import check
from tests.support import bench_process, install

BUILT_IN = {
    e.name: e.load() for e in catalogue.entries("settings") if e.distribution == "regret-bench"
}


@pytest.fixture
def source(tmp_path):
    write_package(tmp_path / "moving", "setting")
    return tmp_path / "moving" / "src"


@pytest.fixture
def learner(source):
    """The same package, not installed: its files are named by their paths."""
    text = (source / "moving" / "learner.py").read_text().replace("moving.setting", "setting")
    (source / "moving" / "mine.py").write_text(text.replace("compiled = True", "compiled = False"))
    return f"{source / 'moving' / 'mine.py'}:Careful"


def test_its_game_is_scored_and_judged(learner):
    losses = np.random.default_rng(0).random((40, 3))
    weights = np.exp(-0.1 * (np.cumsum(losses, axis=0) - losses))
    weights /= weights.sum(axis=1, keepdims=True)
    movement = np.abs(np.diff(weights, axis=0)).sum() / 2
    outcome = play(learner, RecordedLosses(losses))
    assert (outcome.setting, outcome.verdict) == ("moving", "holds")
    assert outcome.movement == pytest.approx(movement)
    assert outcome.loss == pytest.approx((weights * losses).sum() + movement)


def test_it_is_checked_and_searched(learner):
    statuses = {finding.check: finding.status for finding in check(learner)}
    assert statuses.pop("compiled-agrees") == statuses.pop("blockwise-bound") == "skipped"
    assert set(statuses.values()) == {"passed"}
    assert 0 < refute(learner, experts=2, horizon=2, budget=10).outcome.bound_ratio < 1


@pytest.mark.usefixtures("in_process")
def test_a_suite_ranks_by_its_column(learner):
    suite = {"learners": [learner], "sequences": ["leader-trap"], "horizon": 9}
    assert run_suite(suite | {"rank_by": "movement"}).ok
    with pytest.raises(InputError, match="Did you mean 'movement'"):
        run_suite(suite | {"rank_by": "movment"})


def test_installed_it_is_compiled_tracked_and_recomputed_when_its_game_is_edited(source, tmp_path):
    install(
        source,
        "moving",
        {
            "settings": "moving = moving.setting:SETTING",
            "learners": "careful = moving.learner:Careful",
        },
    )
    # The game moves to a file that no learner imports, and is named by its path.
    setting = source / "moving" / "setting.py"
    setting.write_text(setting.read_text().replace(", MovingGame)]", ', "moving.game:Game")]'))
    (tmp_path / "s.toml").write_text('learners = ["careful"]\nsequences = ["leader-trap"]')
    run = partial(bench_process, cwd=tmp_path, PYTHONPATH=str(source))
    for value in (1, 2):
        (source / "moving" / "game.py").write_text(
            "from moving.setting import MovingGame\n"
            f"class Game(MovingGame):\n    def totals(self): return {{'movement': {value}}}"
        )
        (row,) = json.loads(run("run", "s.toml", "--format=json", "--no-report").stdout)
        assert (row["movement"], row["compiled"], row["verdict"]) == (value, True, "holds")


def test_a_learner_of_a_setting_that_is_not_installed_is_told_so():
    stray = type("Stray", (Learner,), {"setting": "duelling"})
    assert "'duelling', which no installed package provides" in play(stray, "iid-losses").reason


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_new_learner_of_any_setting_starts_as_one_that_plays(name, tmp_path, in_process):
    write_package(tmp_path / "my-own", "learner", name)
    package = tmp_path / "my-own" / "src" / "my_own"
    suite = (package / "suite.toml").read_text().replace('"my-own"', '"learner.py:MyOwn"')
    (package / "suite.toml").write_text(suite)
    runs = run_suite(package, horizon=20, repeats=1).runs
    assert "ok" in set(runs["status"]) and "failed" not in set(runs["status"])


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_setting_lists_all_that_its_traces_hold(name):
    setting, held = BUILT_IN[name], set()
    starter = catalogue.find("learners", setting.starter or "hedge").load()

    def bound(self, trace):
        held.update(trace._values, trace._lazy)

    spy = type("Spy", (starter,), {"bound": bound})
    for sequence, cls in pairing.standard("sequences").items():
        found = pairing.pairing_of(starter, cls)
        if found and found.setting is setting:
            play(spy, sequence, 5, compiled=False)
    assert held
    assert held - {*setting.trace, "outstanding", "total_outstanding"} == set()
