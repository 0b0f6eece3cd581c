"""What tests of the commands and the store share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
BENCH = [sys.executable, "-P", "-m", "bench_core"]


def plugin(file, name):
    return f"{FIXTURES / file}.py:{name}"


def bench_process(*arguments, cwd, timeout=300, **environment):
    """The command in a process of its own, with real workers."""
    return subprocess.run(
        [*BENCH, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
    )


def peak_megabytes(script):
    """A process inherits its parent's peak, so a small shell starts it."""
    script += "\nimport resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    peak = subprocess.check_output(["sh", "-c", '"$0" -c "$1"; exit $?', sys.executable, script])
    return int(peak) / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def write_suite(folder, learners, sequences, **keys):
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    for kind, entries in {"learners": learners, "sequences": sequences}.items():
        for entry in entries:
            table = entry if isinstance(entry, dict) else {"use": entry}
            lines += [f"[[{kind}]]", *(f"{k} = {json.dumps(v)}" for k, v in table.items())]
    (folder / "suite.toml").write_text("\n".join(lines))
    return folder / "suite.toml"


def install(folder, distribution, entry_points, **modules):
    """A package as pip would leave it, for a process that has `folder` on its path."""
    info = folder / f"{distribution.replace('-', '_')}-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1.0\n")
    groups = (f"[bench.{group}]\n{line}\n" for group, line in entry_points.items())
    (info / "entry_points.txt").write_text("".join(groups))
    for name, source in modules.items():
        (folder / f"{name}.py").write_text(source)


def assert_same_numbers(results, expected):
    """To the last bit, apart from the time taken."""
    runs, expected_runs = (each.runs.drop(columns="seconds") for each in (results, expected))
    pd.testing.assert_frame_equal(runs, expected_runs, check_exact=True)
    pd.testing.assert_frame_equal(results.curves, expected.curves, check_exact=True)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def some_slow(cases, is_slow):
    """A test's cases, of which some run only with `pytest -m slow`."""
    return [pytest.param(case, marks=[pytest.mark.slow] * is_slow(case)) for case in cases]
