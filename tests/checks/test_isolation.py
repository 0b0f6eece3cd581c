"""A learner that ends its process, or never returns, gets a finding from both commands."""

import json
import signal
import subprocess

import psutil
import pytest

from bench_core import refute, run_suite
from bench_core.search.isolation import usual_limit
from bench_core.search.request import Request
from tests.support import BENCH, plugin, wait_until

ENDINGS = [("Vanishes", "EXIT(3)"), ("Segfaults", "SIGSEGV"), ("Hangs", "after 2 s in update")]


@pytest.mark.parametrize(("name", "words"), ENDINGS)
def test_a_check_reports_it_and_goes_on_to_the_next_component(name, words, bench):
    done = bench("check", plugin("misbehaving", name), "hinge", "--timeout=2", "--format=json")
    first, *others = json.loads(done.stdout)
    assert (done.returncode, first["status"]) == (1, "failed")
    assert words in first["message"]
    assert [each["status"] for each in others] == ["skipped"] * 9 + ["passed"] * 2


@pytest.mark.parametrize(("name", "words"), ENDINGS)
def test_a_search_reports_it_with_a_witness(name, words, bench):
    done = bench("worst-case", plugin("misbehaving", name), "--timeout=2", "--format=json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["verdict"]) == (1, "failed")
    assert words in found["reason"]
    assert run_suite(found["suite"], learners=["uniform"]).runs["rounds"].item() == found["horizon"]


def test_the_witness_is_the_game_that_crashed():
    found = refute(plugin("misbehaving", "CrashesWhenFarBehind"), timeout=60)
    assert found.verdict == "failed"
    totals = found.sequence.cumsum()
    assert (totals.max(axis=1) - totals.min(axis=1)).max() > 20


def test_a_budget_limits_a_hang_too():
    assert usual_limit(Request.checked("hedge", None, None, None, None, 8, 0)) == (8, 0, False)


def test_an_interrupt_ends_a_compiled_hang(tmp_path):
    learner = plugin("misbehaving", "HangsCompiled")
    process = psutil.Popen(
        [*BENCH, "worst-case", learner, "--horizon", "400"],
        cwd=tmp_path,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: any(sum(each.cpu_times()[:2]) > 4 for each in process.children()))
    workers = process.children()
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    assert not psutil.wait_procs(workers, timeout=30)[1]
