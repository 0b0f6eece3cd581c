"""Small tables as people type them: what is read, what is warned of, and what is refused."""

import csv
import gzip
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench_core import BenchWarning, InputError, play, read_table
from bench_core.readers.delimited import read_delimited
from tests.readers.columns import data

AB = {"a": [0.5, 0.25], "b": [1, 0]}
NUMBERED = {"1": [0.5, 0.25], "2": [1, 0]}
A = {"a": [0.5, 0.25]}
SEVEN = [3, 1, 4, 1, 5, 9, 2]


def beside_seven(name, cells):
    return f"{name},a\n" + "".join(f"{c},{v}\n" for c, v in zip(cells, SEVEN, strict=True))


@pytest.mark.parametrize(
    ("text", "layout", "right"),
    [
        ("a,b\n0.5,1\n", {}, {"a": [0.5], "b": [1]}),
        ("loss\n0.5\n0.25\n", {}, {"loss": [0.5, 0.25]}),
        ("my loss\n0,5\n1\n0,25\n", {}, {"my loss": [0.5, 1, 0.25]}),
        ("a,b\n0,5\n0,25\n", {}, {"a": [0, 0], "b": [5, 25]}),
        ("# a b\n0.5 1\n0.25 0\n", {}, AB),
        ("# a,b\n0.5,1\n0.25,0\n", {}, AB),
        ("a,b\t\n0.5,1\t\n0.25,0\t\n", {}, AB),
        ("```csv\na,b\n0.5,1\n0.25,0\n```\n", {}, AB),
        ("a,b\n50%,TRUE\n25 %,false\n", {}, AB),
        ("a\n(1.5)\n2.5-\n-$3\n$-4\n+5\n", {}, {"a": [-1.5, -2.5, -3, -4, 5]}),
        ("a;b\n1'234.5;1 234\n", {}, {"a": [1234.5], "b": [1234]}),
        ("a;b\n1,234;2,345\n", {}, {"a": [1.234], "b": [2.345]}),
        ("a\tb\n1.234\t2.345\n", {}, {"a": [1.234], "b": [2.345]}),
        ("a;b\n1.234;2,5\n", {}, {"a": [1234], "b": [2.5]}),
        ('a,b\n"1,234",2.5\n', {}, {"a": [1234], "b": [2.5]}),
        ('a,b\n"1,234,567",2\n', {}, {"a": [1234567], "b": [2]}),
        ("a;b\n1.234;2.345\n", {"decimal": ","}, {"a": [1234], "b": [2345]}),
        ("a;b\n1.234;2.345\n", {"decimal": "."}, {"a": [1.234], "b": [2.345]}),
        ("0,5\n0,25\n", {"delimiter": ";", "header": 0}, {"1": [0.5, 0.25]}),
        ("a:b\n0.5:1\n0.25:0\n", {"delimiter": ":"}, AB),
        ("0.5,1\n0.25,0\n", {"header": 0}, NUMBERED),
        ("date,0.1,0.9\n2024-01-01,3,4\n2024-01-02,5,6\n", {}, {"0.1": [3, 5], "0.9": [4, 6]}),
        ("round,1,2\n1,0.5,1\n2,0.25,0\n", {}, NUMBERED),
        (",0,1\n0,1,0\n1,0,1\n", {}, {"0": [1, 0], "1": [0, 1]}),
        (",0\n0,0.5\n1,0.25\n", {}, {"0": [0.5, 0.25]}),
        ("0,1\n0.5,0.1\n0.25,0.2\n", {}, {"0": [0.5, 0.25], "1": [0.1, 0.2]}),
        ("decay 1,marketing 2\n1,2\n", {}, {"decay 1": [1], "marketing 2": [2]}),
        ("a,note,b\n0.5,x; y,1\n0.25,z; w,0\n", {"index": "NOTE"}, AB),
        ("b,note,a\n1,x,0.5\n0,y,0.25\n", {"columns": ["A", "b"]}, AB),
        ("index,a\n101.5,0.5\n102.5,0.25\n", {}, {"index": [101.5, 102.5]} | A),
        ("sales to date,a\n1.5,0.5\n4,0.25\n", {}, {"sales to date": [1.5, 4]} | A),
        ("t,a\n1,0.5\n2,0.25\n", {"columns": ["t", "a"]}, {"t": [1, 2]} | A),
        (beside_seven("x", range(7)), {"index": []}, {"x": list(range(7)), "a": SEVEN}),
        (beside_seven("time", SEVEN), {}, {"time": SEVEN, "a": SEVEN}),
        (beside_seven("week", SEVEN), {"index": []}, {"week": SEVEN, "a": SEVEN}),
        ("year,month,a\n2024,1,0.5\n2024,2,0.25\n", {}, A),
        (beside_seven("Week", [50, 51, 52, 1, 2, 3, 4]), {}, {"a": SEVEN}),
        ('n,a\n"well, yes\nand no",0.5\nz,0.25\n', {"index": "n"}, A),
        ("date,a\n2024-01-02,0.25\n2024-01-01,0.5\n", {"sort_by_date": True}, A),
        ("date,a\n45292,0.5\n45293,0.25\n", {}, A),
        ("when,a\n23:00,0.5\n00:00,0.25\n", {}, A),
        ("when,a\n2023Q4,0.5\n2024Q1,0.25\n", {}, A),
        ("when,a\nDec-23,0.5\nJan-24,0.25\n", {}, A),
        ("when,a\n2023-12,0.5\n2024-01,0.25\n", {}, A),
        ("date,time,a\n2024-01-01,01:00,0.5\n2024-01-01,02:00,0.25\n", {}, A),
        ("when,a\n3 Mär 2024,0.5\n1 Okt 2024,0.25\n", {}, A),
        ("when,a\n31-Dec,0.5\n1-Jan,0.25\n", {}, A),
        ("date,a\n2024-01-02,0.5\n,0.25\n", {}, A),
        ("date,a\n01/02/2024,0.5\n02/01/2024,0.25\n", {}, A),
        ("date,a\n2024-01-02,0.5\n2024-01-01,0.25\n", {"sort_by_date": False}, A),
    ],
)
def test_read_without_a_warning(text, layout, right, save):
    assert data(save(text), **layout) == (right, "")


@pytest.mark.parametrize(
    ("text", "layout", "right", "warning"),
    [
        ("0.5,1\n0.25,0\n", {}, NUMBERED, "has no header"),
        ("0,1\n1,0\n0,1\n", {}, {"1": [0, 1, 0], "2": [1, 0, 1]}, "has no header"),
        ("Title\n0.5,1\n0.25,0\n", {"header": 0}, NUMBERED, "title above row 2"),
        ("Title\n\na\n0.5\n0.25\n", {}, A, "title above row 3"),
        ("Title\n\na\n0,5\n0,25\n", {}, A, "title above row 3"),
        ("By,Ann\nRows,2\n\na,b\n0.5,1\n0.25,0\n", {}, AB, "title above row 4"),
        ("a,b\nMW,MW\n0.5,1\n0.25,0\n", {}, AB, "row 2, below the header"),
        ("a,b\n(kg),(m)\n0.5,1\n0.25,0\n", {}, AB, "row 2, below the header"),
        ("a,b\nkg,m\n0.5,1\n0.25,0\n", {"header": 1}, AB, "row 2, below the header"),
        ("a,b\n0.5,1\n0.25,0\nTotal,1\n", {}, AB, "from row 4, 'Total'"),
        ("a,b\n0.5,1\n0.25,0\n\nSource: EDF, 2024\n", {}, AB, "from row 5, 'Source: EDF'"),
        ("a b\nMazda 0.5 1\nFiat 0.25 0\n", {}, AB, "the header is a cell short"),
        ("d,a\n1 June 2024,0.25\n1 May 2024,0.5\n", {}, A, "played oldest first"),
        ("d,a\n1 May 2024,0.25\n1 Apr 2024,0.5\n", {}, A, "played oldest first"),
        ("round,a\n2,0.25\n1,0.5\n", {}, A, "row 3, column 'round': '1' is earlier"),
        (
            "date,a\n2024-01-02,2\n2024-01-03,3\n2024-01-01,1\n",
            {},
            {"a": [1, 2, 3]},
            "row 4, column 'date': '2024-01-01' is earlier .* `sort_by_date = false`",
        ),
    ],
)
def test_read_with_a_warning(text, layout, right, warning, save):
    columns, warned = data(save(text), **layout)
    assert columns == right
    assert re.search(warning, warned)


@pytest.mark.parametrize(
    ("text", "layout", "message"),
    [
        ("", {}, "data.csv is empty"),
        (" \n,,\n", {}, "data.csv is empty"),
        ("a,b\n", {}, "no rows of data"),
        (",a\n0.1,0.5\n0.7,0.25\n", {}, "column '' may label the rows, or be data"),
        ("step_1,a\n0,0.5\n1,0.25\n", {}, "column 'step_1' may label the rows"),
        ("when,a\n31 Dec,0.5\n1 Jan,0.25\n", {}, "cannot all be read.*`sort_by_date = false`"),
        ('n,a\n"x,1\ny",0.5\nz,0.25\n', {"index": "n"}, "row 2: a quoted cell runs over"),
        ("Title\n\na,b\n1,2\n\n3,oops\n", {}, "data.csv, row 6, column 'b': 'oops' is not a"),
        ("sep=;\na;b\n1;2\n3;oops\n", {}, "row 4, column 'b'"),
        ("1,2\n3,4.5\n5,oops\n", {}, "row 3, column '2'"),
        ("date,a\n2024-01-02,1\n2024-01-01,x\n", {}, "row 3, column 'a'"),
        ("a,b\n#DIV/0!,#DIV/0!\n1,2\n3,4\n", {}, "row 2, column 'a': the value is missing"),
        ("a\n5%\n0\n5.1\n", {}, "row 4, column 'a': '5.1' has no %"),
        ("a,b\n748,1\n1.028,2\n", {}, "may mean 1.028 or 1028"),
        ("a,b\n1,5 MW\n2,6 MW\n", {}, "Remove the units"),
        ("d,a\n2023-12-01,1\n2023-11-31,2\n2023-11-01,3\n", {}, "row 3, column 'd': '2023-11-31'"),
        ("a,b\nabout 1,2\n1,2\n3,4\n", {}, "row 2, column 'a': 'about 1'"),
        ("a,b\n1,2\noops,\n3,4\n", {}, "row 3, column 'a': 'oops'"),
        ("a,b\n1,2\n3,inf\n", {}, "row 3, column 'b': 'inf' is not a finite"),
        ("a,b\n1,2\n3,1e999\n", {}, "row 3, column 'b': '1e999' is not a finite"),
        ("a,b\n1,2\n3,10²\n", {}, "row 3, column 'b'"),
        ("a,b\n1,2\n3,1 2\n", {}, "row 3, column 'b'"),
        ("a,b\n1,2\n3,NA\n", {}, "row 3, column 'b': the value is missing"),
        ("a,b\n1,2\n3\n4,5\n", {}, "row 3, column 'b': the value is missing"),
        ("a,b\n1,2\n3,4,5\n6,7\n", {}, "row 3: there are 3 cells, .* `delimiter`"),
        ("a,b\n0,5,0,25\n0,1,0,75\n", {}, "row 1 does not name the 4 columns .* `header`"),
        ("date,a\n2024-01-01,1,2\n2024-01-02,3,4\n", {}, "row 2: there are 3 cells"),
        ('a,b\n1,"2\n3,4\n', {}, "row 2: a quote is opened and never closed"),
        ("a,kind\n1,x\n2,y\n", {}, "row 2, column 'kind': 'x' is not a number. .* `index`"),
        ("a,a\n1,2\n", {}, "2 columns named 'a'"),
        (
            "a;b\n1.234;2.345\n",
            {},
            "row 2, column 'a': '1.234' may mean 1.234 or 1234. .*`decimal`",
        ),
        ('a,b\n"1,234",2\n', {}, "may mean 1234 or 1.234"),
        ("a\n1,234\n2,345\n", {}, "may mean 1234 or 1.234"),
        ("a\tb\n1.234\t1\n987\t2\n", {}, "may mean 1.234 or 1234"),
        ('a,b\n1.234,2.345\n"2,5",3.456\n', {}, "may mean 1.234 or 1234"),
        ("a;b\n1,234;2,345\n2.5;3,456\n", {}, "may mean 1234 or 1.234"),
        ("a;b\n0,5;0,25\n0.5;0,1\n", {}, "row 3, column 'a': '0.5' has another decimal mark"),
        ("a;b\n0,5;1\n", {"decimal": "."}, "'0,5' is not a number when `decimal` is"),
        ("0,5\n0,25\n", {}, "two columns, or one number. Set `delimiter`"),
        ("0,1,2\n5,3,4\n7,1,1\n", {}, "as pandas names columns. Set `header` to 1"),
        ("best,0.1,0.9\n1,2,3\n4,5,6\n", {}, "mixes 'best' .* Set `header` to 1"),
        ("a,b\nkg,m\n1,2\n3,4\n", {}, "row 1 or row 2 may name the columns. Set `header`"),
        ("Title\n1,2,3\n4,5,6\n", {}, "row 1 does not name the 3 columns"),
        ("a,b\n1,2\n", {"header": 7}, "`header` is 7"),
        ("a,b\n1,2\n", {"delimiter": "::"}, "`delimiter` must be one character"),
        ("alice,bob\n1,2\n", {"columns": ["alise"]}, "no column 'alise'. Did you mean 'alice'"),
        ("date\n2024-01-01\n", {}, "no columns of data .* `columns`"),
        ("date,a\n2024-01-01,1\nsoon,2\n2024-01-03,3\n", {}, "row 3, column 'date': 'soon'"),
        (
            "date,a\n02/03/2024,1\n01/01/2024,2\n03/02/2024,3\n",
            {},
            "day and month cannot be told apart. .*`sort_by_date = false`",
        ),
        ("date,a\n2024-01-02,1\n2024-01-02,2\n2024-01-01,3\n", {}, "comes twice"),
        ("date,a\n2024-01-02,1\n,2\n2024-01-01,3\n", {}, "some dates are missing"),
        ("date,a\nDec-30,1\nDec-31,2\nJan-01,3\n", {}, "the year in full"),
        ("date,a\n30012024,1\n31012024,2\n01022024,3\n", {}, "the year in full"),
        ("a,b\n1,2\n".encode("utf-16-le"), {}, "row 1: a NUL byte is not text. Set `encoding`"),
        (gzip.compress(b"a,b\n1,2\n", mtime=0), {}, "the extension of its format"),
        ("é,b\n1,2\n".encode("cp1252"), {"encoding": "utf-8"}, "is not text in utf-8"),
        ("a,b\n1,2\n", {"encoding": "klingon"}, "'klingon', which Python does not know"),
    ],
)
def test_refused_with_the_cause(text, layout, message, save):
    with pytest.raises(InputError, match=message):
        data(save(text), **layout)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv.gz", "a.csv.bz2", "a.csv.xz"])
def test_a_damaged_file_is_named(name, save):
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        read_table(save("a,b\n1,2\n" * 9, name))


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16-le", "shift_jis"])
def test_any_other_encoding_can_be_named(encoding, save):
    path = save("Иван,b\n1,2\n".encode(encoding))
    assert data(path, encoding=encoding) == ({"Иван": [1], "b": [2]}, "")


def test_a_file_that_changes_at_once_is_read_again(save):
    assert [data(save(f"a\n{n}\n"))[0]["a"] for n in (1, 2, 3)] == [[1], [2], [3]]


def test_a_link_is_read_by_its_own_extension(save, tmp_path):
    (tmp_path / "a.csv.gz").symlink_to(save(gzip.compress(b"a\n1\n"), "blob"))
    assert data(tmp_path / "a.csv.gz") == ({"a": [1]}, "")


@given(
    st.lists(st.lists(st.text('ab ,"\n', max_size=4), min_size=1, max_size=3), max_size=6),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_cells_come_back_as_the_csv_module_wrote_them(rows, quoting):
    rows = [["first"], *rows, ["last", "1"]]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.csv")
        with path.open("w", newline="") as file:
            csv.writer(file, quoting=quoting).writerows(rows)
        grid, _ = read_delimited(path, ",", None, [])
    trimmed = [(number, [cell.strip() for cell in row]) for number, row in enumerate(rows, 1)]
    assert [grid.row(i) for i in range(len(grid))] == [row for row in trimmed if any(row[1])]


@pytest.mark.parametrize(
    ("name", "newest_first"),
    [
        ("month", ["01/2024", "12/2023", "11/2023"]),
        ("month", ["01.2024", "12.2023", "11.2023"]),
        ("month", ["2024.01", "2023.12", "2023.11"]),
        ("month", ["202401", "202312", "202311"]),
        ("when", ["2024M01", "2023M12", "2023M11"]),
        ("when", ["2024-W01", "2023-W52", "2023-W51"]),
        ("when", ["Q1 2024", "Q4 2023", "Q3 2023"]),
        ("quarter", ["1Q00", "4Q99", "3Q99"]),
        ("period", ["Week 1", "Week 52", "Week 51"]),
        ("when", ["2-Jan", "26-Dec", "19-Dec"]),
        ("Monat", ["Jan 24", "Dez 23", "Okt 23"]),
        ("when", ["2 mai 2024", "22 avr. 2024", "1 févr. 2024"]),
        ("Jahr", ["2024", "2023", "2022"]),
        ("unix", ["1710979200000", "1710892800000", "1710806400000"]),
        ("issued,target", [f"2024-01-01,2024-02-0{day}" for day in (3, 2, 1)]),
        ("date,time", [f"2024-01-01,{hour}:00" for hour in (23, 22, 21)]),
    ],
    ids=str,
)
def test_newest_first_is_turned_round(name, newest_first, save):
    rows = (f"{when},{value}\n" for when, value in zip(newest_first, (4.5, 2.5, 1.5), strict=True))
    columns, warned = data(save(f"{name},a\n{''.join(rows)}"))
    assert columns == {"a": [1.5, 2.5, 4.5]}
    assert "oldest first" in warned


@pytest.mark.parametrize(
    ("name", "cells", "sequence"),
    [
        ("day", ["1", "2", "3", "4"], {"use": "regression-table", "target": "y"}),
        ("t", ["1", "2", "3", "4"], {"use": "regression-table", "target": "y"}),
        ("odds", ["1:10", "3:10", "5:20", "7:50"], {"use": "regression-table", "target": "y"}),
        ("odds", ["1:10", "3:10", "5:20", "7:50"], {"use": "loss-table"}),
    ],
)
def test_no_named_column_is_left_out_without_a_word(name, cells, sequence, tmp_path):
    rows = [f"0.{i + 3},{cell},0.{9 - i}" for i, cell in enumerate(cells)]
    (tmp_path / "t.csv").write_text("\n".join([f"x,{name},y", *rows]))
    entry = sequence | {"path": str(tmp_path / "t.csv")}
    learner = "vovk-azoury-warmuth" if "target" in entry else "hedge"
    without = play(learner, entry | {"index": name})
    if name == "odds":
        with pytest.warns(BenchWarning, match="'odds' holds no numbers, and is left out"):
            assert play(learner, entry).loss == without.loss
    else:
        with pytest.raises(InputError, match=f"'{name}' may label the rows, or be data"):
            play(learner, entry)
        assert play(learner, entry | {"columns": ["x", name]}).dimension == 2
