"""The fixed cost of a game, beside that of an earlier commit, which git unpacks for the run."""

import os
import subprocess
import sys
import time

import pytest

from tests.support import BENCH, ROOT, write_suite

EARLIER = "ed028f4"
SMALL_GAMES = """
import time
from bench_core import refute

keys = {"experts": 3, "horizon": 20, "claim": "bound"}
refute({"use": "hedge", "eta": 0.5}, games=300, **keys)
started = time.perf_counter()
tried = refute({"use": "hedge", "eta": 0.5}, games=2_000, **keys).tried
print((time.perf_counter() - started) / tried)
"""


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """The variables with which a process imports that commit."""
    folder = tmp_path_factory.mktemp(EARLIER)
    packed = subprocess.check_output(["git", "archive", EARLIER], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=packed, check=True)
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (folder, folder / "plugins")))}


def command(arguments, folder, environment):
    def seconds():
        started = time.perf_counter()
        place = {"cwd": folder, "env": environment, "capture_output": True}
        subprocess.run([*BENCH, *map(str, arguments)], check=True, **place)
        return time.perf_counter() - started

    return seconds


def test_a_repeat_of_a_short_game(race, earlier, tmp_path):
    write_suite(tmp_path, ["hedge"], ["iid-losses"], horizon=10, repeats=10_000)
    arguments = ["run", ".", "--no-report", "--fresh", "--out"]
    ours = command([*arguments, "ours"], tmp_path, os.environ)
    theirs = command([*arguments, "theirs"], tmp_path, earlier)
    race(f"10,000 tiny runs against {EARLIER}", ours, theirs, target=4, rounds=1)


def test_a_further_repeat_of_a_short_game(race, earlier, tmp_path):
    """What a command takes for two repeats, which is mostly its imports, is taken off."""
    write_suite(tmp_path, ["hedge"], ["iid-losses"], horizon=10)

    def each(name, environment):
        arguments = ["run", ".", "--no-report", "--fresh", "--out", name, "--repeats"]
        many, two = (command([*arguments, n], tmp_path, environment) for n in (10_002, 2))
        return lambda: many() - min(two(), two())

    ours, theirs = each("ours", os.environ), each("theirs", earlier)
    race(f"10,000 further tiny runs against {EARLIER}", ours, theirs, target=4, rounds=1)


def test_the_small_games_of_a_search(race, earlier, tmp_path):
    def each(environment):
        script = [sys.executable, "-c", SMALL_GAMES]
        return lambda: float(subprocess.check_output(script, env=environment, cwd=tmp_path))

    name = f"a small game of the search against {EARLIER}"
    race(name, each(os.environ), each(earlier), target=4, rounds=1)


def test_a_search_that_finds_nothing(race, earlier, tmp_path):
    arguments = ["worst-case", "hedge", "--claim", "bound"]
    ours, theirs = (command(arguments, tmp_path, each) for each in (os.environ, earlier))
    race(f"bench worst-case hedge against {EARLIER}", ours, theirs, target=2, rounds=1)
