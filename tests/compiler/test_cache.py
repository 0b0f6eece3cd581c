"""The disk cache, seen from fresh processes: reused when it is right, and never when it is not."""

import json
import os
import subprocess
import sys

import pytest

from bench_core import accelerated
from tests.support import bench_process, write_suite

LEARNER = """
import numpy as np
from bench_core import ExpertsLearner, accelerated
from shares import share

@accelerated
def first_weight(learner):
    return learner.predict()[0]

class Fixed(ExpertsLearner):
    compiled = True

    def __init__(self, problem):
        self.weights = np.zeros(2)

    def predict(self):
        self.weights[0], self.weights[1] = share(), 1 - share()
        return self.weights

    def update(self, losses):
        return
"""
SHARES = """
import os

EXTRA = float(os.environ.get("EXTRA", 0))

def share():
    return 0.25 + EXTRA
"""
PROGRAM = """
import json, pathlib, sys
import numpy as np
from numba.core import event
from bench_core import ExpertsLearner, Problem
from bench_core.compiler.players import Players
from fixed import Fixed, first_weight

if sys.argv[1:]:
    pathlib.Path("shares.py").write_text(sys.argv[1])
with event.install_recorder("numba:compile") as compiles:
    players = Players((Fixed(Problem(2, 1)), ExpertsLearner))
    weight = players.run(first_weight)
assert players.compiled
print(json.dumps({"weight": weight, "compiles": bool(compiles.buffer)}))
"""


@pytest.fixture
def start(tmp_path):
    for name, text in {"fixed": LEARNER, "shares": SHARES, "program": PROGRAM}.items():
        (tmp_path / f"{name}.py").write_text(text)

    def launch(*arguments, **variables):
        usual = {"BENCH_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.Popen(
            [sys.executable, "program.py", *arguments],
            cwd=tmp_path,
            env=os.environ | usual | variables,
            stdout=subprocess.PIPE,
        )

    return launch


def answer(process):
    output, _ = process.communicate()
    assert process.returncode == 0
    return json.loads(output)


def test_processes_that_start_together_share_code_only_if_their_constants_agree(start):
    answers = list(map(answer, [start(EXTRA=extra) for extra in ("0", "0.5", "0")]))
    assert [each["weight"] for each in answers] == [0.25, 0.75, 0.25]


def test_an_edited_helper_is_compiled_afresh_even_if_it_was_edited_after_an_import(start):
    # The first process edits the helper once it has imported it, as happens in a notebook.
    assert answer(start(SHARES.replace("0.25", "0.75"))) == {"weight": 0.25, "compiles": True}
    assert answer(start()) == {"weight": 0.75, "compiles": True}
    assert answer(start()) == {"weight": 0.75, "compiles": False}


VARIED = """
import json, sys
import numpy as np
from bench_core import accelerated

@accelerated
def varied(matrix, rng):
    counts = {"a": 1.0}
    counts["b"] = float(len({1, 2, 2}))
    return np.linalg.det(matrix @ matrix) + counts["b"] + np.floor(rng.random())

value = varied(2 * np.eye(2), np.random.default_rng(0))
print(json.dumps([round(value, 9), "numba.np.arraymath" in sys.modules]))
"""


@pytest.mark.slow
def test_cached_code_finds_its_symbols_without_the_compiler(start, tmp_path):
    (tmp_path / "varied.py").write_text(VARIED)
    (tmp_path / "program.py").write_text("import varied")
    assert answer(start()) == [18, True]
    assert answer(start()) == [18, False]


def doubled(x):
    return 2 * x


def compile_doubled(argument):
    return accelerated(doubled)(argument)


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    # A folder below a file cannot be made even by root, who ignores permissions.
    (tmp_path / "file").touch()
    monkeypatch.setenv("BENCH_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert compile_doubled(1.5) == 3.0


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"garbage\n" * 9,
        lambda data: data[: len(data) // 9] + bytes(200) + data[len(data) // 9 + 200 :],
    ],
    ids=["empty", "cut", "overwritten", "holed"],
)
def test_a_damaged_cache_costs_only_time(tmp_path, monkeypatch, pattern, damage):
    monkeypatch.setenv("BENCH_CACHE_DIR", str(tmp_path))
    compile_doubled(1.5)
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    assert compile_doubled(1.5) == 3.0


def test_signatures_of_one_function_are_kept_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_CACHE_DIR", str(tmp_path))
    assert [repr(compile_doubled(x)) for x in (1, 1.25, 1, 1.25)] == ["2", "2.5", "2", "2.5"]
    assert len({file.parent for file in tmp_path.rglob("*.nbc")}) == 2


OUT_OF_RANGE = """
from bench_core import ExpertsLearner, play
import numpy as np

class Mine(ExpertsLearner):
    compiled = True

    def __init__(self, problem):
        self.weights, self.round = np.full(2, 0.5), 0

    def predict(self):
        return self.weights

    def update(self, losses):
        self.round += 1
        self.weights[0] += 0.0 * (losses[2 * (self.round > 300)] > 1e300)
"""


@pytest.mark.slow
def test_numbas_variables_neither_break_a_run_nor_lift_a_guard(tmp_path):
    (tmp_path / "mine.py").write_text(OUT_OF_RANGE)
    write_suite(tmp_path, ["mine.py:Mine", "hedge"], ["leader-trap"], horizon=400)
    for variable, value in [("NUMBA_BOUNDSCHECK", "0"), ("NUMBA_DISABLE_JIT", "1")]:
        flags = ["--format=json", "--no-report", "--fresh", "-j1"]
        done = bench_process("run", ".", *flags, cwd=tmp_path, **{variable: value})
        mine, hedge = json.loads(done.stdout)
        assert "IndexError" in mine["reason"]
        assert (hedge["verdict"], hedge["compiled"]) == ("holds", value == "0")
