"""What a reader only warns of changes no answer: the file gives the numbers of a clean one."""

import numpy as np
import pandas as pd
import pytest

from bench_core import BenchWarning, combine, read_table

HEADER = "date,gam,arima,load"
ROWS = [f"2024-01-{n + 1:02},{50 + n % 3},{53 - n % 5},{51 + n % 4 / 2}" for n in range(20)]
AHEAD = "2024-01-21,50,53,"
CLEAN = [HEADER, *ROWS, AHEAD]


def forecasts(path):
    return combine(path, "load", learners=["ml-poly"]).forecasts["combined"].tolist()


@pytest.mark.parametrize(
    ("lines", "notice"),
    [
        (["Load in 2024", "", *CLEAN], "the title above row 3"),
        ([HEADER, ",MW,MW,MW", *CLEAN[1:]], "below the header"),
        ([*CLEAN[:9], HEADER, *CLEAN[9:]], "the header again"),
        ([*CLEAN, "Total,1069,1073,1035"], "the rest is left out"),
        ([*CLEAN, "Average,51,51,52", "Source: meter 7"], "the rest is left out"),
        ([HEADER, *CLEAN[:0:-1]], "played oldest first"),
        ([f"{HEADER},weather", f"{ROWS[0]},storm", *CLEAN[2:]], "holds no numbers"),
        ([f"{HEADER},ets", *(f"{row}," for row in CLEAN[1:])], "no forecast in any row"),
        ([HEADER, "2023-12-31,,,40", *CLEAN[1:]], "no expert is awake"),
        ([HEADER, "2023-12-31,49,54,", *CLEAN[1:]], "the outcome is missing"),
    ],
)
def test_a_table_of_forecasts_with_a_notice_gives_the_clean_forecasts(lines, notice, save):
    with pytest.warns(BenchWarning, match=notice):
        found = forecasts(save("\n".join(lines), "untidy.csv"))
    assert found[-21:] == forecasts(save("\n".join(CLEAN)))


def test_rows_may_leave_out_their_last_delimiters(save):
    typed = [*CLEAN[:-1], AHEAD.removesuffix(",")]
    assert forecasts(save("\n".join(typed), "typed.csv")) == forecasts(save("\n".join(CLEAN)))


def test_a_newcomer_in_the_rows_ahead_changes_no_earlier_forecast(save):
    lines = [f"{HEADER},ets", *(f"{row}," for row in ROWS), f"{AHEAD},52"]
    with pytest.warns(BenchWarning, match="rests on no record"):
        found = forecasts(save("\n".join(lines), "new.csv"))
    assert found[:-1] == pytest.approx(forecasts(save("\n".join(CLEAN)))[:-1])


def test_words_in_another_code_page_stay_as_distinct_as_they_were(save):
    labels = np.random.default_rng(0).choice(["кот", "пёс", "ёж"], 40)
    frame = pd.DataFrame({"x": [len(each) + n / 50 for n, each in enumerate(labels)], "y": labels})

    with pytest.warns(BenchWarning, match="read as Windows-1252"):
        table = read_table(save(frame.to_csv(index=False).encode("cp1251")))
    assert pd.factorize(table.classes("y")[0])[0].tolist() == pd.factorize(labels)[0].tolist()
    assert table.numbers(["x"]).ravel().tolist() == frame["x"].tolist()


def test_a_folder_leaves_out_its_notes_but_no_table(save, tmp_path):
    save("a,b\n1,2\n", "first.csv")
    save("a\tb\n3.5\t4\n", "second.txt")
    save("About these tables.\n", "README.txt")
    with pytest.warns(BenchWarning, match=r"not a table like the others: README.txt\.$"):
        assert read_table(tmp_path).numbers(["a", "b"]).tolist() == [[1, 2], [3.5, 4]]
