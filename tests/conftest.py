import os
import warnings
from pathlib import Path
from subprocess import CompletedProcess

import pytest
from hypothesis import HealthCheck, settings

from bench_core.referee.outcomes import Outcomes
from bench_core.runner.one_run import execute
from bench_core.search.attack import worst_game
from bench_core.search.judge import Budget
from bench_core.search.request import Request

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
    """Suites play here, without workers, for tests that are not about workers. Lists the runs.

    Attacks are made here too, and are brief.
    """
    played = []

    def run_here(runs, jobs, timeout):
        played.extend(runs)
        return ([Outcomes(execute(run, allow_compiling=False))] for run in runs)

    def attack_here(learners, attack, seed, limit, jobs, rival=None):
        requests = [Request(each, Budget(), seed=seed, rival=rival) for each in learners]
        return [worst_game(each, attack._replace(games=min(attack.games, 30))) for each in requests]

    monkeypatch.setattr("bench_core.runner.local.run_locally", run_here)
    for module in ("attacks", "reviewing.steps"):
        monkeypatch.setattr(f"bench_core.{module}.attack_isolated", attack_here)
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
