import json
import re
import shutil
import subprocess
from importlib.resources import files

import pytest
from playwright.sync_api import expect, sync_playwright

from bench_core.dashboard.publishing import commit_page, made_readable, name_the_workloads
from tests.support import ROOT


@pytest.mark.usefixtures("in_process")
def test_a_graph_says_what_its_learner_played():
    names = ["learner_hedge.track_regret", "learner_cover.time_game_loop", "kernel_rbf.time_gram"]
    benchmarks = {f"installed.{name}": {} for name in names}
    name_the_workloads(benchmarks)
    assert [each.get("pretty_name") for each in benchmarks.values()] == [
        "hedge(eta=auto): regret on seeded random data (20,000 rounds, 10 experts)",
        "cover: time on seeded random data (2,000 rounds, 2 experts)",
        None,
    ]


def test_a_link_to_a_commit_leads_to_its_message(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "Try <b> é")
    commit = git("rev-parse", "HEAD")
    page = commit_page(str(tmp_path), [commit], 8)
    assert json.loads((ROOT / "asv.conf.json").read_text())["show_commit_url"] == "commits.html#"
    assert f'id="{commit}"' in page
    assert f'id="{commit[:8]}"' in page
    assert "Try &lt;b&gt; é" in page


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_graph_s_own_page_is_headed_by_its_title():
    # asv's scripts come from the web, so the test heads the page as they would.
    offline = re.sub("<script src.*|<link .*", "", (files("asv") / "www/index.html").read_text())
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(made_readable(offline))
        page.evaluate("$ = {asv: {main_json: {benchmarks: {a: {pretty_name: 'a on data'}}}}}")
        for name, shown in (("a", "a on data"), ("All benchmarks", "All benchmarks")):
            page.evaluate("name => document.getElementById('title').textContent = name", name)
            expect(page.locator("#title")).to_have_text(shown)
        widen = "axis => { leaveRoom(null, {yaxes: [axis]}); return [axis.min, axis.max] }"
        assert page.evaluate(widen, {"min": 80, "max": 80}) == [76, 84]
        assert page.evaluate(widen, {"min": 0, "max": 0}) == [-1, 1]
