"""The search on a quick sample of the claims. `measure.py` tries them all."""

import pytest

from bench_core import refute, run_suite
from bench_core.search import saving
from tests.search.false_claims import claims
from tests.support import some_slow

CLAIMS = {claim.__name__: claim for claim in claims("tuning")}
SAMPLE = [
    "HalvingPollsAFew",
    "EpsilonGreedyPaysOnlyToExplore",
    "WinnowAddsTheLiterals",
    "OptimisticOgdVariationAlone",
    "VawDiagonal",
    "SwapRegretOfOneCopy",
    "Exp3OnGainsWithoutExploring",
    "EliminationThatPeeks",
    "LinUcbWithoutTheDimension",
    "UcbDividesByTheRound",
    "PerceptronWeightDecay",
    "VawTrimsOutliers",
]
QUICK = ("HalvingPollsAFew", "VawDiagonal", "SwapRegretOfOneCopy", "PerceptronWeightDecay")


@pytest.mark.filterwarnings("ignore::bench_core.BenchWarning")
@pytest.mark.parametrize(
    "name",
    some_slow(SAMPLE, lambda name: name not in QUICK),
)
def test_a_false_claim_is_refuted_and_its_suite_replays(name, tmp_path):
    claim = CLAIMS[name]
    found = refute(claim)
    assert found.verdict == "violated"
    found.save(table := tmp_path / "witness.csv")
    suite = saving.suite_text(found, table, tmp_path)
    (tmp_path / "replay.toml").write_text(suite)
    assert set(run_suite(tmp_path / "replay.toml").runs.verdict) == {"violated"}
