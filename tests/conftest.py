import os
import warnings
from pathlib import Path
from subprocess import CompletedProcess

import pytest
from hypothesis import HealthCheck, settings

from bench_core.runner.one_run import execute

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """Other people's data files, which cannot ship with the project."""
    if not os.environ.get("BENCH_REFERENCE_DATA"):
        pytest.skip("BENCH_REFERENCE_DATA does not name the folder of reference data")
    return Path(os.environ["BENCH_REFERENCE_DATA"])


@pytest.fixture
def in_process(monkeypatch):
    """Suites play here, without workers, for tests that are not about workers. Lists the runs."""
    played = []

    def run_here(runs, jobs, timeout):
        played.extend(runs)
        return ([execute(run, allow_compiling=False)] for run in runs)

    monkeypatch.setattr("bench_core.runner.local.run_locally", run_here)
    return played


@pytest.fixture
def bench(tmp_path, monkeypatch, capfd, in_process):
    """The command, called in this process from an empty folder."""
    from bench_core.cli.app import main

    def call(*arguments):
        monkeypatch.setattr("sys.argv", ["bench", *map(str, arguments)])
        with warnings.catch_warnings(), pytest.raises(SystemExit) as ending:
            main()
        return CompletedProcess(arguments, ending.value.code, *capfd.readouterr())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return call


def pytest_collection_modifyitems(items):
    """The longest test starts first, so that no worker is left waiting for it."""
    items.sort(key=lambda item: item.path.name != "test_packaging.py")


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
