import json
import subprocess

import pytest

from bench_core.dashboard.publishing import commit_page, name_the_workloads
from tests.support import ROOT


@pytest.mark.usefixtures("in_process")
def test_a_graph_says_what_its_learner_played():
    names = ["learner_hedge.track_regret", "learner_cover.time_game_loop", "kernel_rbf.time_gram"]
    benchmarks = {f"installed.{name}": {} for name in names}
    name_the_workloads(benchmarks)
    assert [each.get("pretty_name") for each in benchmarks.values()] == [
        "hedge: regret on seeded random data (20,000 rounds, 10 experts)",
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
