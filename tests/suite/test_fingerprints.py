"""A stored number belongs to the code and data that its fingerprint names."""

import json
import os
import sqlite3
import sys
from pathlib import Path

import numpy as np
import pytest

from bench_core import BenchWarning, ExpertsLearner, load_kernel, run_suite
from bench_core.sources.libraries import is_library
from tests.support import assert_same_numbers, bench_process, install, write_suite

# On the first round of leader-trap it pays half of SHARE.
LEARNER = """
import sys
from pathlib import Path
import numpy as np
from bench_core import ExpertsLearner
{top}

class Mine(ExpertsLearner):
    def __init__(self, problem, {parameter}):
        {body}
        self.share = SHARE

    def predict(self):
        return np.array([self.share, 1 - self.share])

    def update(self, losses):
        pass
"""
IMPORTS = {
    "beside": ("helper.py", "from helper import SHARE", "pass"),
    "late": ("helper.py", "", "from helper import SHARE"),
    "package": ("tools/helper.py", "import tools.helper", "SHARE = tools.helper.SHARE"),
    "on its own path": (
        "lib/helper.py",
        "sys.path.insert(0, str(Path(__file__).parent / 'lib'))\nfrom helper import SHARE",
        "pass",
    ),
}


def write(path, text):
    """An edit that keeps the file's size and time, which fools Python's bytecode cache."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (1e9, 1e9))


def shares(suite, folder):
    runs = run_suite(suite, out=folder / "out", horizon=1).runs
    assert set(runs["status"]) == {"ok"}, runs["reason"].tolist()
    return (2 * runs["loss"]).tolist()


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("form", IMPORTS)
def test_each_plugin_file_gets_its_own_helper_as_it_is_now(form, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    file, top, body = IMPORTS[form]
    for version, share in {"v1": 0.25, "v2": 0.75}.items():
        write(tmp_path / version / file, f"SHARE = {share}")
        write(tmp_path / version / "mine.py", LEARNER.format(top=top, parameter="", body=body))
    suite = write_suite(tmp_path, ["v1/mine.py:Mine", "v2/mine.py:Mine"], ["leader-trap"])
    assert shares(suite, tmp_path) == [0.25, 0.75]
    write(tmp_path / "v1" / file, "SHARE = 0.50")
    assert shares(suite, tmp_path) == [0.5, 0.75]


def test_an_installed_plugin_never_runs_stale_bytecode(tmp_path):
    source = LEARNER.format(top="", parameter="", body="from helper import SHARE")
    install(tmp_path, "mine", {"learners": "mine = mine:Mine"}, mine=source)
    write_suite(tmp_path, ["mine"], ["leader-trap"], horizon=1)
    for share in (0.25, 0.75):
        write(tmp_path / "helper.py", f"SHARE = {share}")
        variables = {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": ""}
        done = bench_process("run", ".", "--format=json", "--no-report", cwd=tmp_path, **variables)
        assert json.loads(done.stdout)[0]["loss"] == share / 2


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    ("parameter", "given", "file"),
    [
        ("p: Path = Path(__file__).parent / 'data/deep/share'", "", "p"),
        ("p: list[Path]", "p = ['data/deep/share']", "p[0]"),
        ("p: dict[str, list[Path]]", "p = { a = ['data/deep/share'] }", "p['a'][0]"),
        ("p: Path", "p = '.'", "(p / 'data/deep/share')"),
    ],
)
def test_every_path_among_the_parameters_is_tracked(parameter, given, file, tmp_path, in_process):
    body = f"SHARE = float({file}.read_text())"
    write(tmp_path / "mine.py", LEARNER.format(top="", parameter=parameter, body=body))
    suite = tmp_path / "s.toml"
    suite.write_text(f"sequences = ['leader-trap']\n[[learners]]\nuse = 'mine.py:Mine'\n{given}")
    for share in (0.25, 0.75):
        write(tmp_path / "data/deep/share", str(share))
        assert shares(suite, tmp_path) == shares(suite, tmp_path) == [share]
    assert len(in_process) == 2


class Meddler(ExpertsLearner):
    """Edits the table of losses as it plays, and changes it back."""

    def __init__(self, problem):
        table = Path("losses.csv")
        if Path("meddle").exists():
            table.write_text(table.read_text())

    def predict(self):
        return np.array([0.5, 0.5])

    def update(self, losses):
        pass


def test_a_run_whose_file_was_written_meanwhile_is_not_reused(tmp_path, monkeypatch, in_process):
    monkeypatch.chdir(tmp_path)
    Path("losses.csv").write_text("a,b\n0,1\n")
    suite = {
        "learners": [f"{__file__}:Meddler"],
        "sequences": [{"use": "loss-table", "path": "losses.csv"}],
    }
    Path("meddle").touch()
    with pytest.warns(BenchWarning, match=r"losses\.csv changed while the suite ran"):
        run_suite(suite, out="out")
    Path("meddle").unlink()
    run_suite(suite, out="out")
    run_suite(suite, out="out")
    assert len(in_process) == 2


def test_an_interrupted_fresh_command_leaves_no_old_run(tmp_path, monkeypatch, in_process):
    from bench_core.runner import local

    suite = {"learners": ["uniform"], "sequences": ["leader-trap"], "repeats": 6, "horizon": 5}
    run_suite(suite, out=tmp_path)
    usual = local.run_locally

    def interrupted(runs, jobs, timeout):
        yield from usual(runs[:2], jobs, timeout)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(local, "run_locally", interrupted)
        run_suite(suite, out=tmp_path, fresh=True)
    in_process.clear()
    run_suite(suite, out=tmp_path)
    assert [run.repeat for run in in_process] == [2, 3, 4, 5]


@pytest.mark.usefixtures("in_process")
def test_an_object_given_as_a_parameter_is_never_reused(tmp_path):
    def mistakes(gamma):
        learner = {"use": "kernel-perceptron", "kernel": load_kernel("rbf", gamma=gamma)}
        suite = {"learners": [learner], "sequences": ["xor"], "horizon": 60}
        return run_suite(suite, out=tmp_path).runs["mistakes"].item()

    assert mistakes(0.001) != mistakes(10)


SHARED = {
    "class": ("class Base: seen = []", "Base.seen.append(1); SHARE = 1 / len(Base.seen)"),
    "module": ("calls = 0", "global calls; calls += 1; SHARE = 1 / calls"),
    "default": ("def count(seen=[]): seen.append(1); return len(seen)", "SHARE = 1 / count()"),
}


def test_state_on_a_class_or_in_a_module_does_not_reach_the_next_run(tmp_path):
    for name, (top, body) in SHARED.items():
        write(tmp_path / f"on_{name}.py", LEARNER.format(top=top, parameter="", body=body))
    learners = [f"on_{name}.py:Mine" for name in SHARED]
    write_suite(tmp_path, learners, ["leader-trap"], horizon=1, repeats=3)
    done = bench_process("run", ".", "--format=json", "--no-report", "-j1", cwd=tmp_path)
    # The learner is built twice, and the second one plays.
    assert [row["loss"] for row in json.loads(done.stdout)] == [0.25] * 9
    assert done.stderr.count("which all runs share") == 3


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("place", np.linspace(0, 0.98, 15).round(2))
def test_damage_anywhere_in_the_journal_changes_no_number(place, tmp_path, recwarn):
    suite = {"learners": ["hedge"], "sequences": ["iid-losses"], "repeats": 6, "horizon": 60}
    whole = run_suite(suite, out=tmp_path)
    data = bytearray((tmp_path / "journal.sqlite").read_bytes())
    start = int(place * len(data))
    data[start : start + 200] = bytes(200)
    (tmp_path / "journal.sqlite").write_bytes(data)
    assert_same_numbers(run_suite(suite, out=tmp_path), whole)


def test_a_changed_number_in_the_journal_is_noticed_and_computed_again(tmp_path, in_process):
    suite = {"learners": ["uniform"], "sequences": ["leader-trap"], "repeats": 3, "horizon": 5}
    whole = run_suite(suite, out=tmp_path)
    with sqlite3.connect(tmp_path / "journal.sqlite") as database:
        database.execute("UPDATE batches SET numbers = zeroblob(length(numbers)) WHERE rowid = 2")
    database.close()
    with pytest.warns(BenchWarning, match="1 of its runs cannot be trusted"):
        assert_same_numbers(run_suite(suite, out=tmp_path), whole)
    assert len(in_process) == 4


def test_a_library_on_the_python_path_counts_by_its_version(tmp_path, monkeypatch):
    install(tmp_path, "big", {}, big="", mine="")
    (tmp_path / "big-1.0.dist-info" / "RECORD").write_text("big.py,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert is_library(tmp_path / "big.py")
    assert not is_library(tmp_path / "mine.py")
