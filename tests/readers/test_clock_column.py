"""Which of two columns of dates puts the rows in order."""

import pytest

from bench_core import BenchWarning, read_panel, read_table

ISSUED_AND_DUE = "issued,due,a,b,y\n2024-01-02,2024-03-01,1,1,1\n2024-01-01,2024-03-02,2,2,2\n"


def saved(tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    return tmp_path / "t.csv"


@pytest.mark.parametrize("first", ["issued", "date"])
def test_a_table_of_rounds_goes_by_the_first_of_two_that_vary_alike(first, tmp_path):
    table = read_table(saved(tmp_path, ISSUED_AND_DUE.replace("issued", first)))
    with pytest.warns(BenchWarning, match="oldest first"):
        assert table.in_time_order().numbers(["a"]).ravel().tolist() == [2, 1]


@pytest.mark.filterwarnings("ignore::bench_core.errors.BenchWarning")
def test_forecasts_go_by_the_date_that_they_are_for_in_every_step(tmp_path):
    text = ISSUED_AND_DUE.replace("2024-01-02", "2024-03-01").replace("2024-01-01", "2024-02-28")
    panel = read_panel(read_table(saved(tmp_path, text), index=["issued"]), outcome="y")
    assert panel.outcomes.tolist() == [1, 2]
