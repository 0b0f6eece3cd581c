import io
import json
import os
import subprocess

import pandas as pd
import pytest

from bench_core import load_results
from bench_core.referee.outcome import COLUMNS
from bench_core.registry import catalogue
from tests.support import BENCH, plugin, write_suite


def test_a_bundled_suite_prints_its_table_and_stores_its_files(bench, tmp_path):
    done = bench(
        "run", "suites/agnostic", "--sequence", "leader-trap", "--horizon", 1000, "--repeats", 2
    )
    assert done.returncode == 0
    (line,) = (line for line in done.stdout.splitlines() if " follow-the-leader  " in line)
    assert line.split()[3:9] == ["499.8", "1,000", "(trivial)", "0.500", "1,000", "holds"]
    assert "Who keeps up with the best expert" in done.stdout
    stored = {path.name for path in (tmp_path / "results" / "agnostic").rglob("*")}
    assert {"runs.parquet", "curves.parquet", "manifest.json", "report.html"} <= stored
    assert {"leader-trap.png", "summary.csv", "summary.md", "summary.tex"} <= stored


def test_json_has_objects_and_nulls(bench, tmp_path):
    write_suite(tmp_path, [{"use": "hedge", "eta": [0.5, 1]}, "halving"], ["leader-trap"])
    rows = json.loads(bench("run", ".", "--format", "json", "--no-report").stdout)
    assert [row["learner_params"] for row in rows] == [{"eta": 0.5}, {"eta": 1}, {}]
    assert rows[1]["regret"] == pytest.approx(122.587, abs=1e-3)
    assert (rows[2]["status"], rows[2]["regret"], rows[2]["verdict"]) == ("skipped", None, None)
    assert list(rows[0])[: len(COLUMNS)] == list(COLUMNS)


def test_csv_has_the_stored_numbers(bench, tmp_path):
    write_suite(tmp_path, ["hedge"], ["iid-losses"], repeats=3, horizon=50)
    printed = bench("run", "suite.toml", "--format", "csv", "--no-report", "--out", "o").stdout
    table = pd.read_csv(io.StringIO(printed), dtype={"regret": str})
    assert [*map(float, table["regret"])] == load_results("o").runs["regret"].tolist()


def test_a_violation_exits_1_and_is_explained(bench, tmp_path):
    write_suite(tmp_path, [plugin("claims", "ScaledBound")], ["spare-one"])
    done = bench("run", ".", "--no-report")
    assert done.returncode == 1
    assert "exceeds the bound" in done.stdout
    assert "No bound was violated" not in done.stdout


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[learners]]\nuse = "hedg"', ["suite.toml", "Did you mean 'hedge'?"]),
        ('[[learners]]\nuse = "hedge"\netta = 1', ["suite.toml", "'etta'", "'eta'"]),
        ('[[learners]]\nuse = "hedge"\neta = -1', ["suite.toml", "'eta' must be a number > 0"]),
        ('[[learners]]\nuse = "hedge"\neta = "fast"', ["'eta'", "'fast'"]),
        ('[[learners]]\nuse = "hedge"\neta = nan', ["'eta'"]),
        ('[[learners]]\nuse = "hedge"\neta = []', ["empty list"]),
        ("[[learners]]\neta = 1", ["'use' is missing"]),
        ('[[learners]]\nuse = "svm"\nkernel = {use = "rbf", gama = 1}', ["'kernel'", "'gamma'"]),
        ('[[learners]]\nuse = "nowhere.py:Mine"', ["no file", "nowhere.py"]),
        ('horizn = 5\nlearners = ["hedge"]', ["'horizn'", "'horizon'"]),
        ('[[learners]]\nuse = "hedge"\nseed = 1', ["'seed'", "above its first"]),
        ('horizon = 0\nlearners = ["hedge"]', ["'horizon'"]),
        ('repeats = 2_000_000\nlearners = ["hedge"]', ["number of runs", "1,000,000"]),
        ("horizon = = 3", ["not valid TOML", "line 1"]),
        ("", ["'learners'"]),
        ('learners = ["hedge"]\n[[sequences]]\nuse = "loss-table"\npath = "los.csv"', ["loss.csv"]),
        (
            'learners = ["hedge"]\n[[sequences]]\nuse = "loss-table"\npath = "loss.csv"',
            ["row 3", "'b'"],
        ),
        ('learners = ["hedge"]\n[[sequences]]\nuse = "fair-coins"\nexperts = 1e9', ["'experts'"]),
    ],
)
def test_bad_input_is_one_message_before_any_run(text, words, bench, tmp_path, in_process):
    (tmp_path / "loss.csv").write_text("a,b\n0,1\n1,oops\n0,1\n1,0\n")
    (tmp_path / "suite.toml").write_text(f'{text}\n[[sequences]]\nuse = "leader-trap"')
    done = bench("run", "suite.toml")
    assert (done.returncode, done.stdout, in_process) == (2, "", [])
    assert len(done.stderr.splitlines()) == 1
    assert [word for word in words if word not in done.stderr] == []


@pytest.mark.parametrize(
    "arguments",
    [
        "run agnostc",
        "run agnostic --jobs 0",
        "run agnostic --timeout -1",
        "run agnostic --repeats 0",
        "run agnostic --learner hedg",
        "run agnostic --format xml",
        "report nowhere",
        "compare . .",
        "info hedg",
        "check",
        "check agnostic",
        "check hedge --set eta",
        "worst-case hedge --experts 0",
        "worst-case cover --experts 3",
        "worst-case hedge --setting nowhere",
        "combine nowhere.csv --outcome y",
        "new-plugin 9lives",
        "new-plugin hedge",
        "new-plugin numpy",
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(arguments, bench, tmp_path):
    done = bench(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert "error" in done.stderr.lower()
    assert list(tmp_path.iterdir()) == []


def test_a_suite_saved_by_notepad_opens(bench, tmp_path):
    text = (
        'question = "Qui gagne, à la fin ?"\r\nlearners = ["uniform"]\r\nsequences = ["flip"]\r\n'
    )
    (tmp_path / "a suite.toml").write_bytes(text.encode("utf-8-sig"))
    assert "Qui gagne, à la fin ?" in bench("run", "a suite.toml", "--no-report").stdout


def test_everything_installed_is_listed_and_described(bench):
    listed = json.loads(bench("list", "--format", "json").stdout)
    assert len(listed) == sum(len(catalogue.entries(kind)) for kind in catalogue.KINDS)
    for row in listed:
        assert row["about"]
        assert "BROKEN" not in row["about"]
        assert bench("info", row["name"]).returncode == 0
    assert "ln N / η + η t / 8" in bench("info", "hedge").stdout


def test_a_suite_in_which_nothing_can_play_is_not_a_success(bench, tmp_path):
    write_suite(tmp_path, ["perceptron"], ["leader-trap"])
    done = bench("run", ".", "--no-report")
    assert done.returncode == 2
    assert "Nothing was played" in done.stderr


@pytest.mark.parametrize(
    "command", ["run .", "run . --format csv", "combine f.csv --outcome y --learner ml-poly"]
)
def test_the_report_is_written_though_nobody_reads_the_table(command, tmp_path):
    write_suite(tmp_path, ["halving"], ["leader-trap", "flip"], horizon=4)
    (tmp_path / "f.csv").write_text("y,a,b\n1,1,2\n2,3,2\n3,3,5\n")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as closed_pipe:
        arguments = [*BENCH, *command.split(), "--out", "o"]
        done = subprocess.run(arguments, cwd=tmp_path, stdout=closed_pipe, check=False)
    assert done.returncode == 0
    assert (tmp_path / "o" / "report.html").exists()
    assert list((tmp_path / "o" / "figures").iterdir())
