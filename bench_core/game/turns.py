"""The order of turns wherever a learner sees something, predicts a number and is told the truth."""

from typing import Any

import numpy as np

from bench_core.compiler import accelerated
from bench_core.game.rules import as_number, as_vector, record, require_prediction
from bench_core.maths.vectors import read_only, uncounted


@accelerated
def play_examples(
    learner: Any,
    cursor: np.ndarray,
    examples: np.ndarray,
    targets: np.ndarray,
    predictions: np.ndarray,
    allowed: tuple[float, float],
) -> None:
    """A loop for `Game.play`. It fills `predictions`, each of which must lie in `allowed`."""
    examples = uncounted(examples)
    for t in range(len(targets)):
        cursor[0] = t
        x = examples[t]
        predictions[t] = require_prediction(as_number(learner.predict(read_only(x))), *allowed)
        learner.update(read_only(x), targets[t])


@accelerated
def play_labeller(
    learner: Any,
    adversary: Any,
    cursor: np.ndarray,
    examples: np.ndarray,
    labels: np.ndarray,
    predictions: np.ndarray,
    allowed: tuple[float, float],
) -> None:
    """The same against an adversary, whose examples and labels it fills in too."""
    for t in range(len(labels)):
        cursor[0] = t
        x = examples[t]
        record(x, as_vector(adversary.present(), len(x)))
        predictions[t] = require_prediction(as_number(learner.predict(read_only(x))), *allowed)
        labels[t] = as_number(adversary.reveal(predictions[t]))
        learner.update(read_only(x), int(labels[t]))
