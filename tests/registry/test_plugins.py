"""Third parties' packages, seen from a process that has them installed."""

import json

import pytest

from bench_core import BenchWarning, hookimpl, run_suite
from bench_core.registry import hooks
from tests.support import bench_process, install, write_suite

HOOKS = """
import sys
from bench_core import hookimpl
from bench_plugins.learners.experts.uniform import Uniform

@hookimpl
def bench_components(kind):
    return [("offered", "extras", lambda: Uniform)] if kind == "learners" else None

@hookimpl
def bench_metrics(run, curve):
    return {"peak_regret": curve["regret"].max(), "regret": -1}

@hookimpl
def bench_run_finished(run):
    print("finished", run["learner"])

@hookimpl
def bench_report_section(results):
    return "Mine & yours", f"<em>{len(results.runs)} runs</em>"
"""
BAD_HOOKS = """
from bench_core import hookimpl

@hookimpl
def bench_metrics(run):
    raise ValueError("bad metric")
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    uniform = "bench_plugins.learners.experts.uniform:Uniform"
    install(folder, "broken", {"learners": "wreck = wreck:Mine"}, wreck="import not_installed")
    install(folder, "quitter", {"kernels": "quits = quits:Mine"}, quits="raise SystemExit(0)")
    install(folder, "rival", {"learners": f"hedge = {uniform}"})
    install(folder, "extras", {"hooks": "extras = extras"}, extras=HOOKS)
    install(folder, "clumsy", {"hooks": "clumsy = clumsy"}, clumsy=BAD_HOOKS)
    typo = BAD_HOOKS.replace("bench_metrics", "bench_metrix")
    install(folder, "typo", {"hooks": "typo = typo"}, typo=typo)
    return str(folder)


def test_a_plugin_that_cannot_be_imported_is_listed_with_its_error(site, tmp_path):
    done = bench_process("list", cwd=tmp_path, PYTHONPATH=site)
    assert done.returncode == 0
    for words in ("No module named 'not_installed'", "SystemExit", "rival:hedge", "halving"):
        assert words in done.stdout


def test_a_name_claimed_twice_offers_both(site, tmp_path):
    done = bench_process("info", "hedge", cwd=tmp_path, PYTHONPATH=site)
    assert done.returncode == 2
    assert "'regret-bench:hedge' or 'rival:hedge'" in done.stderr


def test_every_hook_works_beside_broken_plugins(site, tmp_path):
    write_suite(tmp_path, ["regret-bench:hedge", "rival:hedge", "offered"], ["leader-trap"])
    done = bench_process(
        "run", ".", "--out", "o", "--format", "json", "-j", 1, cwd=tmp_path, PYTHONPATH=site
    )
    assert done.returncode == 0
    rows = json.loads(done.stdout)
    assert [row["regret"] for row in rows] == pytest.approx([9.548, 0.25, 0.25], abs=1e-3)
    assert rows[1]["peak_regret"] == 0.25
    assert rows[1]["average_regret"] == 0.25 / 1000
    assert "finished offered" in done.stderr
    for warning in ("bad metric", "bench_metrix", "'regret' is ignored"):
        assert done.stderr.count(warning) == 1
    page = (tmp_path / "o" / "report.html").read_text("utf-8")
    assert "<h2>Mine &amp; yours</h2>\n<em>3 runs</em>" in page


class Wrappers:
    @hookimpl(wrapper=True, specname="bench_metrics")
    def doubles(self):
        answers = yield
        return [{name: 2 * value for name, value in each.items()} for each in answers]

    @hookimpl(wrapper=True, specname="bench_run_finished")
    def fails(self):
        yield
        raise ValueError("bad wrapper")


@pytest.mark.usefixtures("in_process")
def test_a_wrapper_changes_the_answers_and_one_that_fails_is_a_warning():
    hooks.register(hooks.manager(), Wrappers(), "wrappers")
    try:
        with pytest.warns(BenchWarning, match="bad wrapper"):
            runs = run_suite({"learners": ["uniform"], "sequences": ["leader-trap"]}).runs
    finally:
        hooks.manager().unregister(name="wrappers")
    assert runs["average_regret"].item() == 2 * 0.25 / 1000
