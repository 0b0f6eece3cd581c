"""Archives, ARFF, stacked headers, remarks, categories and gaps. Errors' advice is followed."""

import io
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from bench_core import (
    BenchWarning,
    InputError,
    RecordedClasses,
    Setup,
    play,
    read_libsvm,
    read_table,
)
from bench_core.registry.specifying import specify


def built(use, path, **keys):
    return specify("sequences", {"use": use, "path": path, **keys}).build(Setup(10))


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_a_zip_from_macos_holds_one_table(save):
    files = {"__MACOSX/._a.csv": "\0", "data/": "", "data/a.csv": "a,b\n1.5,2\n3,4\n"}
    table = read_table(save(zipped(files), "A.ZIP"))
    assert table.numbers(["a", "b"]).tolist() == [[1.5, 2], [3, 4]]
    with pytest.raises(InputError, match=r"holds 2 files. Unzip it"):
        read_table(save(zipped({"a.csv": "1", "b.csv": "2"}), "two.zip"))
    with pytest.raises(InputError, match="cannot be read"):
        read_table(save("a,b\n1,2\n", "not.zip"))


ARFF = """% Two features
@RELATION r
@ATTRIBUTE 'first one' NUMERIC
@attribute second real
@attribute class {UP, 'way down'}

@data
1.5, 2, UP
% a comment
3,?,'way down'
{0 7, 2 UP}
"""


def test_an_arff_file_is_known_inside_a_zip(save):
    zipped_table = read_table(save(zipped({"r.arff": ARFF}), "data.zip"))
    assert zipped_table.columns == read_table(save(ARFF, "r.arff")).columns


def test_arff_has_its_names_gaps_and_sparse_rows(save):
    path = save(ARFF, "r.arff")
    with pytest.raises(InputError, match="row 10, column 'second': the value is missing"):
        built("labelled-table", path, label="class")
    found = built("labelled-table", path, label="class", positive="up", missing=-1)
    assert found.features.tolist() == [[1.5, 2], [3, -1], [7, 0]]
    assert found.targets.tolist() == [1, -1, 1]
    with pytest.raises(InputError, match=r"row 8: .* cannot be read as ARFF"):
        read_table(save(ARFF.replace("2, UP", "2, SIDEWAYS"), "r.arff"))


@pytest.mark.parametrize("by_ticker", [False, True])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_ticker_is_picked_from_a_header_of_several_rows(by_ticker, suffix, tmp_path):
    columns = pd.MultiIndex.from_product(
        [["Close", "Volume"], ["AAA", "BBB"]], names=["Price", "Ticker"]
    )
    days = pd.date_range("2023-01-02", periods=30, name="Date")
    prices = pd.DataFrame(np.random.default_rng(0).uniform(90, 110, (30, 4)), days, columns)
    saved = prices.swaplevel(axis=1).sort_index(axis=1) if by_ticker else prices
    getattr(saved, "to_csv" if suffix == "csv" else "to_excel")(path := tmp_path / f"p.{suffix}")
    with pytest.raises(InputError, match=r"set `column` to the prices, one of .*BBB"):
        built("stock-direction", path)
    for column in ("BBB", "BBB Close" if by_ticker else "close bbb"):
        found = built("stock-direction", path, column=column)
        assert found.labels.tolist() == (prices["Close", "BBB"].diff()[1:] > 0).tolist()


def test_a_label_may_be_in_single_quotes(save):
    path = save("x,y\n0.5,'-1'\n1.5,'1'\n2.5,'-1'\n")
    for keys in ({}, {"positive": "1"}, {"positive": "'1'"}):
        assert built("labelled-table", path, label="y", **keys).targets.tolist() == [-1, 1, -1]


def test_libsvm_indices_may_come_in_any_order(save):
    features, _, _ = read_libsvm(save("1 10:1 2:3\n-1 qid:4 9:2 1:5\n"))
    assert features.tolist() == [[0, 3, *[0] * 7, 1], [5, *[0] * 7, 2, 0]]


@pytest.mark.parametrize(
    "remarks",
    [["", "storm", "", ""], ["ok"] * 4, ["all well", "meter was off", "holiday", "as usual"]],
)
@pytest.mark.parametrize("use", ["loss-table", "advice-table", "labelled-table"])
def test_a_column_of_remarks_is_left_out_by_its_name(use, remarks, save):
    rows = [f"{i % 2},{text},{i // 2},1" for i, text in enumerate(remarks)]
    path = save("\n".join(["a,notes,b,y", *rows]))
    keys = {"advice-table": {"outcome": "y"}, "labelled-table": {"label": "y"}}.get(use, {})
    found = built(use, path, **keys)
    assert found.dimension == 2 + (not keys) and "set apart: notes" in found.read_as
    assert built(use, path, index="notes", **keys).dimension == 2 + (not keys)


def test_categories_are_encoded_once_they_are_named(save):
    path = save("job,amount,y\nclerk,3,1\nfarmer,9,0\nnurse,2,1\nClerk,5,0\n")
    with pytest.raises(InputError, match="list it in `categories`"):
        built("labelled-table", path, label="y")
    found = built("regression-table", path, target="y", categories=["job"], exact_labels=False)
    assert found.features.tolist() == [[3, 1, 0, 0], [9, 0, 1, 0], [2, 0, 0, 1], [5, 1, 0, 0]]
    keys = {"categories": ["job", "amount"], "exact_labels": False}
    assert built("labelled-table", path, label="y", **keys).dimension == 7


def test_a_gap_is_skipped_or_filled_from_the_rows_above(save):
    path = save("a,y\n2,1.5\n4,2.5\n?,0.5\n100,3.5\n")
    with pytest.raises(InputError, match=r"row 4, .*Set `missing`"):
        built("regression-table", path, target="y")
    filled = built("regression-table", path, target="y", missing="mean")
    assert filled.features[:, 0].tolist() == [2, 4, 3, 100]
    skipped = built("regression-table", path, target="y", missing="skip")
    assert skipped.targets.tolist() == [1.5, 2.5, 3.5]
    assert "1 row with a gap left out" in skipped.read_as
    with pytest.raises(InputError, match="column 'a': the value is missing"):
        built("regression-table", path, target="a", missing="mean")


def test_text_that_is_read_as_windows_1252_says_so(save):
    path = save("Иван,Пётр\n0.5,1\n1,0.5\n".encode("cp1251"))
    with pytest.warns(BenchWarning, match=r"read as Windows-1252. .* set `encoding`"):
        read_table(path, header=1)
    assert list(read_table(path, encoding="cp1251").columns) == ["Иван", "Пётр"]


def test_a_graph_that_a_kernel_cannot_take_is_named_before_the_game():
    graphs = RecordedClasses([nx.path_graph(3), nx.path_graph(4), nx.path_graph(2)], [1, -1, 1])
    with pytest.raises(InputError, match="graph 3 is refused: path-hamming needs"):
        play({"use": "kernel-perceptron", "kernel": "path-hamming"}, graphs)
