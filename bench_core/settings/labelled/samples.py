"""What the settings of labelled examples share of their descriptions."""

from typing import Any

import numpy as np

from bench_core import Chart, Quantity
from bench_core.game import limits
from bench_core.settings.labelled.contracts import LabelledSequence

BOUNDARIES = Chart("Decision boundaries", "regions", table="surfaces")
TEST_ERROR = Quantity(
    "The share of mistakes on the examples that `test_fraction` holds out",
    in_trace=False,
    lower_limit=0,
    trivial_limit=1,
)
MISTAKES = Quantity(
    "The number of mistakes", lower_limit=0, trivial_limit=lambda trace: trace.rounds
)
REGRET = Quantity(
    "The learner's loss less the comparator's",
    comparator="comparator_loss",
    difference_of=("loss", "comparator_loss"),
    lower_limit=lambda trace: -trace.comparator_loss,
)
"""For a loss that is never negative."""


def of_sequence(meaning: str) -> Quantity:
    """Something that the learner's moves do not change."""
    return Quantity(meaning, depends_on="sequence")


def noisy_scores(size: int) -> tuple[np.ndarray, np.ndarray]:
    """The dashboard's examples, and their real targets."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(size, 20))
    return features, features[:, :3].sum(axis=1) + rng.normal(scale=0.5, size=size)


def require_room_for_all(sequence: Any, horizon: int | None) -> None:
    """For a game whose comparator needs every example."""
    if isinstance(sequence, LabelledSequence) and not sequence.length:
        size = (horizon or 1) * (sequence.dimension or 1)
        limits.require_at_most(size, limits.STORED_VALUES, "Horizon × features")


def filled(values: np.ndarray, known: np.ndarray, size: int) -> np.ndarray:
    """Values at some positions, spread over all: each position takes the next value known."""
    return np.asarray(values[np.minimum(np.searchsorted(known, np.arange(size)), len(known) - 1)])
