"""The games that bring each tight bound to 0.9 of its limit."""

from pathlib import Path

import pandas as pd
import pytest

from bench_core import run_suite
from tests.support import some_slow

ROOT = Path(__file__).parents[2]
RATIOS = pd.read_csv(ROOT / "docs" / "best_ratios.csv", index_col="learner")["ratio"]
SLOW = ("squint", "msmwc", "follow-the-perturbed-leader", "exponentiated-gradient")


@pytest.mark.filterwarnings("ignore::bench_core.BenchWarning")
@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("name", some_slow(RATIOS.index[RATIOS >= 0.9], SLOW.__contains__))
def test_a_bundled_game_reaches_the_ratio_in_the_catalogue(name):
    runs = run_suite(ROOT / "suites" / "tight" / f"{name}.toml").runs
    assert "violated" not in set(runs["verdict"])
    if len(runs) == 1:
        assert runs["bound_ratio"].item() == pytest.approx(RATIOS[name], abs=1e-3)
