import json
import math

import numpy as np
import pytest

from bench_core import CoverageLearner, compare, review, run_suite
from bench_core.reviewing.wording import on_tuning
from tests.support import bench_process, plugin, write_suite

SEQUENCES = [{"use": "iid-scores", "horizon": 300}, {"use": "just-above", "horizon": 300}]


@pytest.fixture(autouse=True)
def _brief(monkeypatch, tmp_path):
    monkeypatch.setattr("bench_core.reviewing.steps.USUAL_WORK", 4e5)
    monkeypatch.setattr("bench_core.reviewing.steps.cache_folder", lambda: tmp_path / "cache")


def test_the_standings_are_those_of_the_suite_in_its_folder(tmp_path, in_process):
    found = review({"use": "aci", "gamma": 0.0001}, sequences=SEQUENCES, out=tmp_path / "out")
    assert found.ok and found.claims.verdict.tolist() == ["not-refuted"]
    assert "failed" not in set(found.checks.status)
    runs = run_suite(tmp_path / "out").runs
    means = runs[runs.sequence == "iid-scores"].groupby("learner").coverage_gap.mean()
    shown = found.standings[~found.standings.adaptive].sort_values("learner")
    assert shown.value.tolist() == pytest.approx(means.tolist())
    assert shown["rank"].tolist() == means.rank().tolist()
    assert "just-above" not in " ".join(found.defeats.sequence)
    assert "on 1 sequence" in found.summary[1]
    assert "Adversaries" in (tmp_path / "out" / "tables" / "review.md").read_text()

    in_process.clear()
    review({"use": "aci", "gamma": 0.5}, sequences=SEQUENCES, out=tmp_path / "other")
    assert {run.learner.name for run in in_process} == {"aci"}


def test_a_false_claim_comes_first_and_a_defeat_names_the_rival(bench, tmp_path):
    trap = '{use="leader-trap", horizon=100}'
    done = bench("review", plugin("paper", "Boaster"), "--sequence", trap, "--format", "json")
    found = json.loads(done.stdout)
    assert done.returncode == 1
    assert "claim `never_loses` is broken on" in found["summary"][0]
    (defeat,) = found["defeats"]
    assert defeat["rival_value"] == min(row["value"] for row in found["standings"])
    assert defeat["value"] > defeat["rival_value"]
    (page,) = tmp_path.glob("results/review-*/review.html")
    assert "never_loses" in page.read_text() and (page.parent / "paper.py").is_file()


def test_a_bad_sequence_leaves_the_other_parts(bench):
    done = bench("review", "aci", "--sequence", "iid-score")
    assert done.returncode == 2
    assert "Did you mean 'iid-scores'" in done.stdout and "was not refuted" in done.stdout


@pytest.mark.usefixtures("in_process")
def test_with_no_rival_it_says_so():
    found = review("vovk-azoury-warmuth", sequences=[{"use": "linear-targets", "horizon": 50}])
    assert found.ok and found.defeats.empty and "No rival" in found.summary[1]


def test_a_learner_that_ends_its_process_gets_a_review_that_says_so(bench, tmp_path):
    (tmp_path / "ends.py").write_text(
        "import os\nfrom bench_core import CoverageLearner\n\nclass Ends(CoverageLearner):\n"
        "    def predict(self):\n        os._exit(3)\n\n"
        "    def update(self, score):\n        pass\n"
    )
    done = bench("review", "ends.py:Ends")
    assert done.returncode == 1
    assert "worker process died" in done.stdout and "were not tried" in done.stdout
    assert (tmp_path / "results" / "review-ends-py-Ends" / "review.html").is_file()


def test_an_interrupted_review_keeps_the_parts_that_ended(tmp_path):
    def interrupt(part):
        if part.startswith("Playing"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        review("aci", out=tmp_path / "out", progress=interrupt)
    page = (tmp_path / "out" / "review.html").read_text()
    assert "was not refuted" in page and "Playing the field: interrupted" in page


class IgnoresTheScores(CoverageLearner):
    """Nine infinite sets and an empty one: a perfect miss rate."""

    def __init__(self, problem):
        self.rounds = 0

    def predict(self):
        return -math.inf if self.rounds % 10 == 9 else math.inf

    def update(self, score):
        self.rounds += 1


@pytest.mark.usefixtures("in_process")
def test_useless_sets_come_last_although_their_miss_rate_is_perfect():
    found = review(IgnoresTheScores, sequences=SEQUENCES[:1])
    own = found.standings[found.standings.learner == found.standing.learner]
    assert own.value.tolist() == pytest.approx([0]) and own["rank"].tolist() == [3]
    assert "infinite share is above the acceptable 5.0% on 1 sequence" in found.summary[1]
    assert "reaches 90.0%" in found.summary[1] and "number 3 of 3" in found.summary[2]


class Wide(IgnoresTheScores):
    def predict(self):
        return np.sign(super().predict()) * 1000.0


@pytest.mark.usefixtures("in_process")
def test_a_lead_that_is_bought_with_wide_sets_comes_with_its_price(tmp_path):
    found = review(Wide, sequences=SEQUENCES[:1], out=tmp_path / "out")
    assert "is number 1 of 3" in found.summary[1]
    assert "By width on 1 sequence, it is number 3 of 3." in found.summary[1]
    widths = (tmp_path / "out" / "tables" / "review.md").read_text().split("mean width")[1]
    assert "| Wide | 800 |" in widths


@pytest.mark.usefixtures("in_process")
def test_a_choice_that_has_seen_the_data_says_so(tmp_path):
    scores = "\n".join(map(str, np.random.default_rng(0).random(100)))
    (tmp_path / "s.csv").write_text(f"score\n{scores}")
    own = review("aci", sequences=[{"use": "score-table", "path": str(tmp_path / "s.csv")}])
    assert own.summary[-1].endswith("the tuned learners' choices have seen them.")
    assert on_tuning(own.standing).startswith("Tuned on these very data")
    fresh = review("aci", sequences=SEQUENCES[:1])
    assert "have seen" not in "".join(fresh.summary)
    assert on_tuning(fresh.standing).startswith("Tuned on other seeds, the best")


TRACKER = """
from bench_core import CoverageLearner, NotApplicable, claim

class Tracker(CoverageLearner):
    def __init__(self, problem, step: float = 0.0):
        self.step, self.alpha, self.level = step, problem.alpha, 0.0

    def predict(self):
        return self.level

    def update(self, score):
        self.level += self.step * ((score > self.level) - self.alpha)

    @claim("coverage_gap")
    def gap(self, trace):
        return (0.01 if self.step else 1.0) + 0 * trace.rounds

    @claim("coverage_gap")
    def at_rest(self, trace):
        if self.step:
            raise NotApplicable("it moves")
        return 1.0 + 0 * trace.rounds
"""


@pytest.mark.usefixtures("in_process")
def test_the_choice_that_is_ranked_is_attacked_too_and_its_game_replays(tmp_path):
    (tmp_path / "tracker.py").write_text(TRACKER)
    name, out = f"{tmp_path / 'tracker.py'}:Tracker", tmp_path / "out"
    found = review(name, tune={"step": [0.0, 0.1]}, sequences=SEQUENCES[:1], out=out)
    gap = found.claims.set_index("claim").loc["gap"]
    assert gap.verdict == "violated" and gap["where"].endswith(", at step=0.1")
    assert "`at_rest` never applied" in " ".join(found.summary) and not found.ok
    replayed = run_suite(out / "games" / "claim-gap.toml").claims.set_index("claim")
    assert replayed.verdict["gap"] == "violated"


@pytest.mark.usefixtures("in_process")
def test_an_excess_that_comes_or_goes_is_what_a_comparison_shows(tmp_path):
    def results(is_useless):
        made = tmp_path / "learner.py"
        body = "[-1, *9 * [1]][self.seen % 10] * float('inf')" if is_useless else "1.0"
        made.write_text(TRACKER.replace("return self.level", f"return {body}") + COUNTING)
        suite = write_suite(tmp_path, [f"{made}:Counting"], SEQUENCES[:1])
        bench_process("run", suite, "--out", str(is_useless), "--no-report", cwd=tmp_path)
        return tmp_path / str(is_useless)

    honest, useless = results(False), results(True)
    (worse,), (better,) = (
        compare(*sides).itertuples() for sides in ((honest, useless), (useless, honest))
    )
    assert (worse.metric, worse.new, worse.regression) == (
        "infinite_share",
        pytest.approx(0.9),
        True,
    )
    assert (better.metric, better.change, better.regression) == ("infinite_share", "better", False)


COUNTING = """
class Counting(Tracker):
    seen = 0

    def update(self, score):
        self.seen += 1
"""
