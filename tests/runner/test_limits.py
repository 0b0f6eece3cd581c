"""Input past a limit is refused at once, and input within them takes only the memory it needs."""

import tracemalloc

import numpy as np
import pytest

from bench_core import InputError, RecordedTargets, play, run_suite
from bench_core.game.comparators import memory
from bench_core.settings.classification import margins

HEDGE = 'learners = ["hedge"]\nsequences = ["iid-losses"]\n'
TABLE = 'learners = ["hedge"]\n[[sequences]]\nuse = "loss-table"\npath = '
UNUSABLE = {
    "seed": (HEDGE + f"seed = {2**63}", "'seed' must be"),
    "repeats": (HEDGE + "repeats = " + "9" * 400, "over 1e30"),
    "digits": (HEDGE + "repeats = " + "9" * 5000, "4300 digits"),
    "lists": (HEDGE + "x = " + "[" * 2000 + "]" * 2000, "nested too deeply"),
    "tables": (TABLE[:-3] + ".a" * 2000 + " = 1", "nested too deeply"),
    "long path": (TABLE + f'"{"a" * 300}"', "too long"),
    "null": (TABLE + '"a\\u0000"', "null"),
    "lock file": (TABLE + '"~$book.xlsx"', "there is no file"),
    "size": (HEDGE + "#" * 6_000_000, "above the limit"),
}


@pytest.mark.parametrize("case", UNUSABLE)
def test_an_unusable_suite_gets_a_message(case, bench, tmp_path):
    (tmp_path / "s.toml").write_text(UNUSABLE[case][0])
    done = bench("run", "s.toml")
    assert done.returncode == 2
    assert UNUSABLE[case][1] in done.stderr


def peak_megabytes(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_sweeps_are_counted_before_they_are_made():
    values = np.linspace(0.001, 1, 1000).tolist()
    sweep = {"use": "fixed-share", "eta": values, "alpha": values}

    def refuse():
        with pytest.raises(InputError, match="40,000,000"):
            run_suite({"learners": [sweep] * 40, "sequences": ["iid-losses"]})

    assert peak_megabytes(refuse) < 50


@pytest.mark.parametrize("options", [{}, {"order": "shuffled", "standardise": True}], ids=str)
@pytest.mark.parametrize("bias", [False, True])
@pytest.mark.slow
def test_a_huge_data_set_is_held_once_and_gets_the_same_comparator(options, bias, monkeypatch):
    game = {"use": "perceptron", "bias": bias}, {"use": "label-noise", "dimension": 100, **options}
    usual = play(*game, 30_000)
    memory.forget()
    monkeypatch.setattr(margins, "_DENSE_VALUES", 10**6)
    for module in ("settings.classification.scaled_rows", "settings.labelled.examples"):
        monkeypatch.setattr(f"bench_core.{module}._VALUES_AT_ONCE", 10**5)
    found = []
    assert peak_megabytes(lambda: found.append(play(*game, 30_000))) < 1.5 * 24
    assert found[0].bound == pytest.approx(usual.bound, rel=1e-4)


@pytest.mark.parametrize("learner", ["vovk-azoury-warmuth", "online-newton-step"])
@pytest.mark.slow
def test_few_rounds_of_many_features_play_as_their_rotation_into_few(learner):
    rng = np.random.default_rng(0)
    few, targets = rng.normal(size=(12, 5)), rng.normal(size=12)
    many = RecordedTargets(few @ np.linalg.qr(rng.normal(size=(20_000, 5)))[0].T, targets)
    wide, narrow = play(learner, many), play(learner, RecordedTargets(few, targets))
    assert (wide.loss, wide.regret) == pytest.approx((narrow.loss, narrow.regret), rel=1e-6)
    assert peak_megabytes(lambda: play(learner, many)) < 50
