"""The multiclass setting. Like anyone's plugin, it uses only the public interface."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench_core import Quantity, Setting, View
from bench_core.game import require_in_every_round
from bench_plugins.settings.multiclass.contracts import (
    BanditClassifier,
    Classes,
    MulticlassLearner,
    MulticlassProblem,
    MulticlassSequence,
    RecordedMulticlass,
)
from bench_plugins.settings.multiclass.search import SEARCH

__all__ = [
    "SETTING",
    "BanditClassifier",
    "Classes",
    "MulticlassLearner",
    "MulticlassProblem",
    "MulticlassSequence",
    "RecordedMulticlass",
]


def _workloads() -> Iterator[RecordedMulticlass]:
    rng = np.random.default_rng(0)
    features = rng.normal(size=(2_000, 20))
    yield RecordedMulticlass(features, rng.normal(features[:, :5], 0.3).argmax(axis=1))


def within_range(sequence: Any, examples: Any, labels: np.ndarray) -> None:
    what = f"a class that is not one of 0 to {sequence.classes - 1}"
    require_in_every_round(np.isin(labels, np.arange(sequence.classes)), what)


def _of_sequence(meaning: str) -> Quantity:
    return Quantity(meaning, depends_on="sequence")


SETTING = Setting(
    name="multiclass",
    about=(
        "The learner names an example's class. It is then told the true class or, with bandit "
        "feedback, only whether it was right."
    ),
    games=[
        (
            (MulticlassLearner, BanditClassifier),
            MulticlassSequence,
            f"{__name__}.game:MulticlassGame",
        )
    ],
    quantities={
        "mistakes": Quantity(
            "The number of wrong guesses",
            is_objective=True,
            shown_in=("table", "figure", "dashboard"),
            lower_limit=0,
            trivial_limit=lambda trace: trace.rounds,
        ),
        "error_rate": Quantity(
            "The share of the guesses so far that were wrong",
            shown_in=("table", "figure"),
            format=".1%",
            in_trace=False,
            lower_limit=0,
            trivial_limit=1,
        ),
        "test_error": Quantity(
            "The share of mistakes on the examples that `test_fraction` holds out",
            format=".1%",
            in_trace=False,
            lower_limit=0,
            trivial_limit=1,
        ),
    },
    view=View(has_unit_losses=True, players="multiclass learners", dimension_symbol="d"),
    trace={
        "loss": Quantity(
            "The number of mistakes so far", lower_limit=0, trivial_limit=lambda trace: trace.rounds
        ),
        "absolute_loss": "The same",
        "regret": Quantity(
            "The mistakes less the comparator's hinge loss",
            difference_of=("loss", "comparator_loss"),
            lower_limit=lambda trace: -trace.comparator_loss,
        ),
        "comparator_loss": _of_sequence(
            "The comparator's hinge loss so far: 1 less the true class's lead in score, if positive"
        ),
        "comparator_norm": _of_sequence("The comparator's Frobenius norm"),
        "comparator": _of_sequence("Its weights, a row for each class, with any bias last"),
        "radius": _of_sequence("The largest norm of an example so far, under the learner's `bias`"),
        "separable": _of_sequence("Whether the comparator has margin 1 on every example"),
        "plays": "The guess in each round",
        "paid": "1 in each round with a mistake",
        "features": _of_sequence("Each round's example"),
        "targets": _of_sequence("Each round's class"),
    },
    search=SEARCH,
    workloads=_workloads,
    checks=[within_range],
    problem=MulticlassProblem,
    starter="multiclass-perceptron",
)
