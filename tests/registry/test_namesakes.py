"""A package may have a name that a built-in has too. Each is then named with its package."""

import json

from tests.support import bench_process, install, write_suite

MODULE = """
from bench_core.settings.experts.game import ExpertsGame
from bench_plugins.learners.experts.hedge import Hedge
from bench_plugins.sequences.experts.leader_trap import LeaderTrap

class Theirs(Hedge):
    setting = "multiclass"

class Rounds(LeaderTrap):
    setting = "multiclass"
"""
SETTING = """
from bench_core import Setting
from theirs import ExpertsGame, Rounds, Theirs

SETTING = Setting("multiclass", "Theirs.", [(Theirs, Rounds, ExpertsGame)])
"""


def test_each_plays_in_its_own_setting(tmp_path):
    points = {
        "settings": "multiclass = their_setting:SETTING",
        "learners": "banditron = theirs:Theirs",
        "sequences": "all-digits = theirs:Rounds",
    }
    install(tmp_path, "theirs", points, theirs=MODULE, their_setting=SETTING)
    learners, sequences = (
        ["theirs:banditron", "regret-bench:banditron"],
        ["theirs:all-digits", "separable-classes"],
    )
    write_suite(tmp_path, learners, sequences, horizon=20)
    flags = ["--no-report", "--format", "json", "--jobs", 1]
    done = bench_process("run", ".", *flags, cwd=tmp_path, PYTHONPATH=str(tmp_path))
    played = {(r["learner"], r["sequence"]) for r in json.loads(done.stdout) if r["status"] == "ok"}
    assert played == set(zip(learners, sequences, strict=True))
