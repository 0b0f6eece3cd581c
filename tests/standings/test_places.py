"""The report, the review and tuning take their mean ranks from one place."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from bench_core import review, run_suite
from bench_core.report.tables import ranking_grid
from bench_core.standings.overview import Overview
from bench_core.standings.places import places_in
from bench_core.store.recovery import open_results


def test_mean_ranks_are_scipys_and_a_missing_rank_is_last():
    table = pd.DataFrame(np.random.default_rng(0).integers(3, size=(6, 5)), dtype=float)
    table.iloc[0, 1] = np.nan
    expected = rankdata(table.fillna(np.inf), axis=1).mean(axis=0)
    assert places_in(table)["mean_rank"].tolist() == expected.tolist()
    assert places_in(table)["place"].tolist() == rankdata(expected, "min").tolist()


@pytest.mark.usefixtures("in_process")
def test_ties_share_their_ranks_and_an_adversary_does_not_count():
    twins = [{"use": "hedge", "as": "one"}, {"use": "hedge", "as": "other", "eta": 1e-15}]
    suite = {"learners": ["uniform", *twins], "sequences": ["iid-losses", "spare-one"]}
    places = Overview(run_suite(suite, horizon=200)).places
    assert places["mean_rank"].to_dict() == {"one": 1, "other": 2.5, "uniform": 2.5}
    assert set(places["played"]) == {1}


@pytest.mark.usefixtures("in_process")
def test_a_folder_has_the_same_mean_ranks_in_its_review_and_its_report(tmp_path, monkeypatch):
    monkeypatch.setattr("bench_core.reviewing.steps.USUAL_WORK", 1e5)
    monkeypatch.setattr("bench_core.reviewing.steps.cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr("bench_core.reviewing.field._REPEATS", 1)
    names = ("leader-trap", "iid-losses", "spare-one")
    sequences = [{"use": name, "horizon": 12} for name in names]
    found = review("uniform", sequences=sequences, out=tmp_path / "out", jobs=1)
    rows = ranking_grid(Overview(open_results(tmp_path / "out"))).rows
    in_report = {row["learner"]: row["mean rank"].value for row in rows if row["mean rank"]}
    assert len(in_report) > 10 and in_report == found.standing.overall["mean_rank"].to_dict()
