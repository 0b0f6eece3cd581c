"""A setting with no experts, no `loss` and no `regret`: the one that `--plain-game` writes."""

import json
import re
import tomllib

import numpy as np
import pandas as pd
import pytest

from bench_core import compare, load_results, play, refute, run_suite
from bench_core.report.answer import answer
from bench_core.report.gallery import Gallery
from bench_core.report.tables import contest_grid, notes
from bench_core.scaffold.package import write_package
from bench_core.standings.overview import Overview
from bench_core.testing import check
from tests.support import bench_process

NAMES = {"excess_cost": "mistakes", "best_cost": "gap", "shortfall": "regret", "cost": "objective"}
"""Each new name is one that the built-in settings use for something else."""


def written(folder, **edits):
    """The package, not installed, with each edit made wherever its pattern occurs."""
    write_package(folder / "shop", "setting", plain_game=True)
    source = folder / "shop" / "src" / "shop"
    for file in source.glob("*.py"):
        text = file.read_text().replace("compiled = True", "compiled = False")
        for pattern, new in edits.items():
            text = re.sub(pattern, new, text)
        file.write_text(text)
    return f"{source / 'learner.py'}:Careful", f"{source / 'setting.py'}:Seasons"


def suite_of(learner, sequence, **keys):
    learners = [{"use": learner, "spare": [0, 0.1], "as": "careful"}]
    sequences = [{"use": sequence, "as": "seasons"}]
    return run_suite(
        {"learners": learners, "sequences": sequences, "horizon": 50, "repeats": 8} | keys
    )


def test_its_game_is_scored_as_a_plain_loop_scores_it(tmp_path):
    learner, sequence = written(tmp_path)
    outcome = play(learner, sequence, 30, record=True)
    orders = outcome.history["plays"]
    demands = np.diff(orders[1:] * np.arange(1, 30), prepend=0)  # each order is the mean so far
    before = play(learner, sequence, 29)
    assert before.cost == pytest.approx(np.sum((orders[:29] - demands) ** 2))
    assert before.best_cost == pytest.approx(29 * demands.var())
    assert (outcome.bounded_quantity, outcome.verdict) == ("excess_cost", "holds")


@pytest.mark.parametrize("question", ["against", "experts"])
def test_the_search_keeps_to_the_one_size_that_it_has(tmp_path, question):
    learner, _ = written(tmp_path)
    asked = {"against": learner} if question == "against" else {"experts": 3}
    found = refute({"use": learner, "spare": 0.2}, games=40, **asked)
    assert not found.is_fault and found.where.startswith("1 product and")


def test_it_passes_its_checks(tmp_path, monkeypatch):
    monkeypatch.setattr("bench_core.checks.theorems.SEARCH_WORK", 1e5)
    findings = [finding for component in written(tmp_path) for finding in check(component)]
    assert [each.check for each in findings if each.status != "passed"] == [
        "compiled-agrees",
        "blockwise-bound",
    ]


@pytest.mark.usefixtures("in_process")
def test_two_objectives_get_intervals_a_figure_and_a_leader_each(tmp_path):
    overview = Overview(suite_of(*written(tmp_path), horizon=500))
    (contest,) = overview.contests
    row = contest_grid(contest).rows[0]
    assert ["±" in row[name] for name in ("cost", "excess cost", "shortfall")] == [
        False,
        True,
        True,
    ]
    (drawing,) = Gallery(overview).of_contest(contest)[:1]
    (panel,) = (each for each in drawing.panels if each.x.label.startswith("final shortfall"))
    points = [(mark.x[0], mark.y[0]) for mark in panel.marks if mark.kind == "points"]
    assert points == [(p.mean("shortfall"), p.mean("excess_cost")) for p in contest.pairs]
    assert (
        "By shortfall, better than all the others in most games: careful(spare=0.1) on seasons."
        in answer(overview)
    )


@pytest.mark.usefixtures("in_process")
def test_compare_shows_whichever_objective_got_worse(tmp_path):
    results = suite_of(*written(tmp_path))
    old = type(results)(**vars(results) | {"runs": results.runs.copy()})
    old.runs["shortfall"] /= 2
    assert (
        compare(old, results)[["metric", "regression"]].to_numpy().tolist()
        == [["shortfall", True]] * 2
    )


@pytest.mark.usefixtures("in_process")
def test_renaming_every_quantity_changes_no_verdict_rank_comparison_or_sentence(tmp_path):
    def everything(folder, names):
        edits = {f'(?<=["\\.]){old}\\b': new for old, new in names.items()}
        too_tight = {r"self.capacity\*\*2 \*": "(0.01 if s else 1) *"}
        learner, sequence = written(folder, **edits, **too_tight)
        suite = {"learners": [{"use": learner, "spare": [0, 0.1], "as": "careful"}], "repeats": 4}
        suite["sequences"] = [{"use": sequence, "as": "seasons"}]
        run_suite(suite, horizon=50, out=folder / "old")
        old, new = load_results(folder / "old"), run_suite(suite, horizon=50, seed=1)
        overview = Overview(old)
        (contest,) = overview.contests
        text = repr([contest_grid(contest, True).rows, notes(contest), answer(overview)])
        text += compare(old, new).filter(regex="^(?!.*seconds)").to_csv()
        text += repr(
            [p.x.label + p.y.label for p in Gallery(overview).of_contest(contest)[0].panels]
        )
        text += refute({"use": learner, "spare": 0.1}, games=50).finding
        return re.sub(r"'time': '.*?'", "", text).lower()

    usual, renamed = everything(tmp_path / "a", {}), everything(tmp_path / "b", NAMES)
    assert "violated" in usual and "holds" in usual
    for old, new in NAMES.items():
        usual = re.sub(rf"{old.replace('_', '[ _]')}", new, usual)
    assert renamed.replace(" are ", " is ") == usual.replace(" are ", " is ")


def test_a_witness_has_its_conditions_replays_in_a_worker_and_is_replaced(tmp_path):
    learner, _ = written(tmp_path, **{r"self.capacity\*\*2 \*": "self.capacity *"})
    for _ in range(2):
        done = bench_process("worst-case", learner, "--out", "w.csv", "--format=json", cwd=tmp_path)
        assert done.returncode == 1, done.stderr
    found, suite = json.loads(done.stdout), tomllib.loads((tmp_path / "w.replay.toml").read_text())
    assert "capacity = 100" in found["where"]
    assert suite["sequences"][0]["conditions"] == {"capacity": 100}
    assert run_suite(tmp_path / "w.replay.toml", jobs=1).runs["reason"].item() == found["reason"]
    pd.DataFrame({"x_1": [7]}).to_csv(tmp_path / "w.csv")
    assert bench_process("worst-case", learner, "--out", "w.csv", cwd=tmp_path).returncode == 2


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({r"match.rounds": "match.horizon"}, r"TypeError: .* \(setting.py, line \d+\)\.$"),
        ({r'"rounds": rounds, ': ""}, r"\(setting.py, line \d+\) yields .* `rounds`\.$"),
        ({r'"cost": paid': '"cost": paid[-1]'}, r"\(setting.py, line \d+\) yields a curve 'cost'"),
    ],
)
def test_a_mistake_in_a_setting_gets_its_file_and_line(mistake, words, tmp_path, monkeypatch):
    monkeypatch.setattr("bench_core.checks.theorems.SEARCH_WORK", 1e4)
    learner, _ = written(tmp_path, **mistake)
    (finding,) = (each for each in check(learner) if each.check == "stays-finite")
    assert re.search(words, finding.message), finding.message


@pytest.mark.usefixtures("in_process")
def test_an_edit_to_the_uninstalled_settings_file_computes_its_runs_again(tmp_path):
    learner, sequence = written(tmp_path)
    suite = {"learners": [learner], "sequences": [sequence], "horizon": 9}
    before = run_suite(suite, out=tmp_path / "out").runs["shortfall"].item()
    file = tmp_path / "shop" / "src" / "shop" / "setting.py"
    file.write_text(file.read_text().replace("shortfall(np.max", "2 * shortfall(np.max"))
    assert run_suite(suite, out=tmp_path / "out").runs["shortfall"].item() == 2 * before
