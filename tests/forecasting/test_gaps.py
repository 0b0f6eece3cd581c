"""Which rows of a forecast table are played, left out or still ahead."""

import pytest

from bench_core import BenchWarning, read_panel, read_table


def test_forecasts_are_played_left_out_or_ahead(save):
    path = save("a,b,y\n1,2,3\n,,4\n5,,6\n7,8,\n,1,2\n3,4,\n5,6,\n")
    with pytest.warns(BenchWarning) as caught:
        rows = read_panel(read_table(path), "Y")
    assert [str(each.message) for each in caught] == [
        "data.csv: left out, as no expert is awake: row 3.",
        "data.csv: left out, as the outcome is missing: row 5.",
    ]
    assert rows.experts == ["a", "b"]
    assert rows.table.row_numbers[rows.played].tolist() == [2, 4, 6]
    assert rows.table.row_numbers[rows.ahead].tolist() == [7, 8]


@pytest.mark.filterwarnings("ignore::bench_core.errors.BenchWarning")
@pytest.mark.parametrize("end", [",\n", "\n"])
@pytest.mark.parametrize("header", ["a,b,y\n", ""])
def test_most_rows_may_await_an_outcome(header, end, save):
    path = save(f"{header}1.5,2,3\n" + f"4,5{end}" * 6)
    rows = read_panel(read_table(path), "y" if header else "3")
    assert rows.forecasts.tolist() == [[1.5, 2]] + [[4, 5]] * 6
    assert rows.ahead.tolist() == [False] + [True] * 6


def test_an_expert_that_never_wakes_is_named(save):
    with pytest.warns(BenchWarning, match="column 'b' has no forecast"):
        read_panel(read_table(save("a,b,y\n1,,3\n2,,4\n")), "y")
