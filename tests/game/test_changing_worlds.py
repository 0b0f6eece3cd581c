"""Interval regret, dynamic regret and path length against brute force."""

import numpy as np
import pytest

from bench_core import Box, RecordedGradients, RecordedLosses, Setup, play
from bench_plugins.sequences.classification.drifting_halfspace import DriftingHalfspace
from bench_plugins.sequences.convex.drifting_gradients import DriftingGradients
from bench_plugins.sequences.convex.shifting_gradients import ShiftingGradients

RNG = np.random.default_rng(0)
LOSSES, GRADIENTS = RNG.random((30, 3)), RNG.normal(size=(30, 3))
PATH = RNG.normal(size=(30, 3))
MOVING = ["dynamic_regret", "path_length"]


def recorded(learner, sequence, measure, horizon=None):
    keys = {"compiled": False, "record": True, "checkpoints": "all", "measure": measure}
    outcome = play(learner, sequence, horizon, **keys)
    assert outcome.status == "ok", outcome.reason
    return outcome


@pytest.fixture(params=["one block", "many blocks"])
def blocks(request, monkeypatch):
    def short_spans(horizon, *_):
        return [(start, min(start + 7, horizon)) for start in range(0, horizon, 7)]

    if request.param == "many blocks":
        monkeypatch.setattr("bench_core.game.ledger_game.spans", short_spans)
        monkeypatch.setattr("bench_core.settings.convex.game.spans", short_spans)


@pytest.mark.usefixtures("blocks")
@pytest.mark.parametrize("learner", ["hedge", "follow-the-leader", "cbce"])
def test_interval_regret_is_the_worst_over_all_intervals_and_experts(learner):
    outcome = recorded(learner, RecordedLosses(LOSSES), "interval_regret")
    regrets = outcome.history["paid"][:, None] - LOSSES
    ending = [max(regrets[s:t].sum(0).max() for s in range(t)) for t in range(1, 31)]
    assert outcome.curve["interval_regret"] == pytest.approx(np.maximum.accumulate(ending))


class WithPath(RecordedGradients):
    def comparator_path(self, start, stop):
        return PATH[start:stop]


def length(path):
    return np.cumsum([0, *np.linalg.norm(path[1:] - path[:-1], axis=1)])


@pytest.mark.usefixtures("blocks")
@pytest.mark.parametrize(
    ("sequence", "path"),
    [
        (WithPath(GRADIENTS), PATH / np.linalg.norm(PATH, axis=1, keepdims=True).clip(1)),
        (WithPath(GRADIENTS, Box(3)), PATH.clip(-1, 1)),
        (RecordedGradients(GRADIENTS, Box(3)), -np.sign(GRADIENTS)),
    ],
    ids=["ball", "box", "no path"],
)
def test_dynamic_regret_on_linear_losses(sequence, path):
    outcome = recorded("ogd", sequence, MOVING)
    regrets = ((outcome.history["plays"] - path) * GRADIENTS).sum(1)
    assert outcome.curve["dynamic_regret"] == pytest.approx(regrets.cumsum())
    assert outcome.curve["path_length"] == pytest.approx(length(path))


@pytest.mark.usefixtures("blocks")
def test_the_path_of_drifting_targets_pays_only_the_penalty():
    sequence = {"use": "drifting-targets", "noise": 0, "turns": 1, "penalty": 0.5}
    outcome = recorded("ogd", sequence, MOVING, 12)
    assert outcome.dynamic_regret == pytest.approx(outcome.loss - 12 * 0.25)
    assert outcome.path_length == pytest.approx(11 * 2 * np.sin(np.pi / 12))


def test_the_path_of_a_drifting_halfspace_is_never_wrong():
    sequence = DriftingHalfspace(Setup(50), turns=2)
    points, labels = sequence.block(0, 50)
    assert ((points * sequence.comparator_path(0, 50)).sum(1) * labels > 0).all()


@pytest.mark.parametrize("dimension", [1, 3])
@pytest.mark.parametrize("kind", [DriftingGradients, ShiftingGradients])
def test_without_noise_the_path_is_each_rounds_best_point(kind, dimension):
    sequence = kind(Setup(20), dimension, radius=2, noise=0)
    gradients = sequence.block(0, 20)
    best = -2 * gradients / np.linalg.norm(gradients, axis=1, keepdims=True)
    assert sequence.comparator_path(0, 20) == pytest.approx(best)


def test_shifting_gradients_switch_at_even_spaces():
    path = ShiftingGradients(Setup(20), switches=3).comparator_path(0, 20)
    assert np.flatnonzero(np.diff(path, axis=0).any(axis=1)).tolist() == [4, 9, 14]


def test_a_stochastic_sequence_can_be_put_on_the_whole_space():
    sequence = {"use": "noisy-linear", "comparator_norm": 3}
    assert recorded("coin-betting", sequence, [], 20).verdict == "holds"


@pytest.mark.parametrize("norm", [0.01, 1, 1000])
def test_coin_betting_plays_the_whole_space_against_the_given_norm(norm):
    sequence = {"use": "drifting-gradients", "noise": 0.2, "comparator_norm": norm}
    outcome = recorded("coin-betting", sequence, [], 60)
    plays, gradients, t = outcome.history["plays"], outcome.history["gradients"], np.arange(1, 61)
    paid, sums = (plays * gradients).sum(1).cumsum(), gradients.cumsum(0)
    assert plays[1:] == pytest.approx(-sums[:-1] * ((1 - paid[:-1]) / t[1:])[:, None])
    assert np.linalg.norm(plays[-1]) > 1000
    assert outcome.curve["regret"] == pytest.approx(paid + norm * np.linalg.norm(sums, axis=1))
    theorem = 1 + norm * np.sqrt(t * np.log(1 + 24 * t**2 * norm**2))
    assert (outcome.verdict, outcome.curve["bound"]) == ("holds", pytest.approx(theorem))
