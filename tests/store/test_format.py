"""The stores in fixtures/format_1* must open, whole, in every later release. Never rewrite them."""

import json
import shutil
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from bench_core import InputError, compare, load_results, run_suite, write_report
from tests.support import FIXTURES


@pytest.fixture(params=sorted(each.name for each in FIXTURES.glob("format_1*")))
def original(request):
    return FIXTURES / request.param


@pytest.fixture
def store(original, tmp_path):
    return shutil.copytree(original, tmp_path / "store")


def test_format_1_opens_whole(store):
    results = load_results(store)
    assert results.manifest["format_version"] == 1
    for name, frame in {"runs": results.runs, "curves": results.curves, **results.tables}.items():
        pd.testing.assert_frame_equal(frame, pd.read_parquet(store / f"{name}.parquet"))
    assert set(results.runs["status"]) == {"ok", "skipped"}


def test_the_store_of_claims_holds_each_verdict_its_tuning_many_classes_and_a_log():
    results = load_results(folder := FIXTURES / "format_1_claims")
    pd.testing.assert_frame_equal(results.claims, pd.read_parquet(folder / "claims.parquet"))
    own = results.claims.merge(results.runs.query("learner == 'lemma.py:Hedge'")[["run_id"]])
    assert dict(own[["claim", "verdict"]].to_numpy()) == {
        "bound": "holds",
        "never_loses": "violated",
        "rate": "undecided",
        "on_average": "undecided",
    }
    assert {"multiclass", "logged"} <= set(results.runs["setting"])
    assert [each["learner"] for each in results.manifest["tuning"]] == ["hedge(eta=0.1)"]
    assert len(load_results(folder / "tuning").runs) == 12


def test_the_stores_hold_known_numbers_and_seven_settings():
    runs = load_results(FIXTURES / "format_1").runs
    trapped = runs.query("learner == 'follow-the-leader' and sequence == 'leader-trap'")
    assert trapped["regret"].tolist() == [4.75, 4.75]
    results = load_results(FIXTURES / "format_1_settings")
    assert results.runs["setting"].nunique() == 7
    assert set(results.tables) == {"surfaces", "points"}


def test_the_later_store_holds_the_four_other_settings_and_each_kind_of_bound():
    results = load_results(FIXTURES / "format_1_later_settings")
    assert {"bandit", "contextual", "coverage", "matrix-game"} <= set(results.runs["setting"])
    assert results.runs["in_expectation"].any() and results.runs["failure_probability"].any()
    assert "pulls" in results.tables


def test_a_killed_commands_journal_of_format_1_opens_whole(store):
    finished = load_results(store)
    (store / "manifest.json").write_text(json.dumps(finished.manifest | {"running": True}))
    (store / "runs.parquet").unlink()
    # The verdict on all the repeats is given now, and in today's words.
    runs, is_sure = load_results(store).runs, finished.runs["bound"].isna()
    is_sure |= ~finished.runs["in_expectation"] & runs["failure_probability"].isna()
    judged_now = ["verdict", "reason"]
    pd.testing.assert_frame_equal(
        runs.loc[is_sure, judged_now], finished.runs.loc[is_sure, judged_now]
    )
    others = finished.runs.columns.drop(judged_now)
    pd.testing.assert_frame_equal(runs[others], finished.runs[others])


def test_format_1_is_reported(store):
    learners = set(write_report(store).runs["learner"])
    assert all(name in (store / "report.html").read_text("utf-8") for name in learners)


@pytest.mark.usefixtures("in_process")
def test_its_suite_still_runs_to_the_same_numbers_and_columns(store, original):
    again = run_suite(store / "suite.toml", out=store)
    changes = compare(original, again)
    # Where a dual solver stops, within its tolerance, depends on the processor's rounding.
    changes = changes[changes["old_verdict"] != "skipped"]  # some of those pairs can play now
    assert set(changes.query("learner != 'svm'")["change"]) == {"none"}
    # A bound that no learner can exceed used to be left undecided.
    decided = changes[changes["old_verdict"] != changes["new_verdict"]]
    # Banditron's reads random data, and so was trivial only in the games that were seen.
    decided = decided[decided["learner"] != "banditron"]
    assert {*decided["old_verdict"]} <= {"undecided"} and {*decided["new_verdict"]} <= {"holds"}
    assert len(decided) <= again.runs["reason"].str.startswith("the bound is trivial").sum()
    assert set(load_results(original).runs) <= set(again.runs)


def test_a_newer_format_is_refused_by_name_and_left_alone(store):
    manifest = json.loads((store / "manifest.json").read_bytes())
    (store / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    before = {path: path.read_bytes() for path in store.rglob("*.*")}
    for action in (load_results, write_report, lambda out: run_suite(out, out=out, fresh=True)):
        with pytest.raises(InputError, match="format version 99"):
            action(store)
    assert {path: path.read_bytes() for path in store.rglob("*.*")} == before


def test_the_store_of_batches_holds_runs_that_were_stored_together(tmp_path):
    store = shutil.copytree(FIXTURES / "format_1_batches", tmp_path / "store")
    with closing(sqlite3.connect(store / "journal.sqlite")) as database:
        batches = [name for (name,) in database.execute("SELECT batch FROM members")]
    assert len(set(batches)) < len(batches) == len(load_results(store).runs)
