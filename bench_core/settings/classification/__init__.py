"""The classification setting."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench_core import Quantity, Setting, View
from bench_core.game import Fault, require_in_every_round
from bench_core.settings.classification.contracts import (
    ClassificationAdversary,
    ClassificationSequence,
    Classifier,
    RecordedClasses,
)
from bench_core.settings.classification.search import SEARCHES
from bench_core.settings.labelled import samples


def workloads() -> Iterator[RecordedClasses]:
    features, scores = samples.noisy_scores(1_000)
    yield RecordedClasses(features, np.sign(scores))
    bits = features > 1
    yield RecordedClasses(bits.astype(float), 2.0 * bits[:, :3].any(axis=1) - 1)


def within_range(_: Any, examples: Any, labels: np.ndarray) -> None:
    require_in_every_round(np.isin(labels, (-1, 1)), "a label other than +1 and -1")


def realizable(_: Any, examples: np.ndarray, labels: np.ndarray) -> None:
    """Some hyperplane through the origin is never wrong."""
    from scipy.optimize import linprog

    margins, free = -labels[:, None] * examples, (None, None)
    if linprog(0 * examples[0], margins, -np.ones(len(examples)), bounds=free).status == 2:
        raise Fault("It sets `realizable`, but no hyperplane through the origin separates it.")


SETTING = Setting(
    name="classification",
    about="The learner scores an example, and sees its label. A wrong sign, or 0, is a mistake.",
    games=[
        (
            Classifier,
            (ClassificationSequence, ClassificationAdversary),
            f"{__name__}.game:ClassificationGame",
        )
    ],
    quantities={
        "mistakes": samples.MISTAKES.shown("table", "figure", "dashboard", is_objective=True),
        "converged": Quantity(
            "With several `passes`, whether the last had no mistake",
            higher_is_better=True,
            in_trace=False,
            when_true="separated the examples",
        ),
        "test_error": samples.TEST_ERROR,
        "regret": samples.REGRET.shown(meaning="The mistakes less the comparator's hinge loss"),
        "margin": Quantity(
            "The widest separator's margin, if there is one", shown_in=(), in_trace=False
        ),
    },
    view=View(
        comparator="the hinge loss of the widest separator, or else of a good linear classifier",
        charts=[samples.BOUNDARIES],
        has_unit_losses=True,
        players="classifiers",
        dimension_symbol="d",
    ),
    trace={
        "loss": samples.MISTAKES,
        "absolute_loss": "The same",
        "squared_hinge_loss": Quantity("The sum of its squared hinge losses", lower_limit=0),
        "comparator_loss": samples.of_sequence("The comparator's hinge loss so far"),
        "comparator_norm": samples.of_sequence("The comparator's norm"),
        "comparator": samples.of_sequence("Its weights, with any bias last; None with a kernel"),
        "radius": samples.of_sequence(
            "The largest norm of an example, under the learner's `kernel` and `bias`"
        ),
        "separable": samples.of_sequence(
            "Whether the comparator has margin at least 1 on every example"
        ),
        "disjunction_size": samples.of_sequence(
            "The size of a monotone disjunction that gives the labels, or None"
        ),
        "plays": "The learner's score in each round",
        "paid": "1 in each round with a mistake",
        "features": samples.of_sequence("Each round's example"),
        "targets": samples.of_sequence("Each round's label"),
    },
    search=SEARCHES,
    workloads=workloads,
    checks=[within_range, realizable],
    random_move=lambda _, rng: rng.normal(),
    check_size=samples.require_room_for_all,
    starter="perceptron",
)
