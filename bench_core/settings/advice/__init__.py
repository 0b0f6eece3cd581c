"""The advice setting."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench_core import Quantity, Setting, View
from bench_core.game import Fault, Ledger, first_round, require_in_every_round
from bench_core.settings import experts
from bench_core.settings.advice.contracts import (
    AdviceAdversary,
    AdviceLearner,
    AdviceSequence,
    RecordedAdvice,
)
from bench_core.settings.advice.search import ADAPTIVE, SEARCH
from bench_core.settings.experts.contracts import ExpertsLearner


def _workloads() -> Iterator[RecordedAdvice]:
    rng = np.random.default_rng(0)
    labels = rng.random(20_000) < 0.5
    errors = rng.random((20_000, 64)) < np.linspace(0, 0.5, 64)
    yield RecordedAdvice(errors[:, ::-1] ^ labels[:, None], labels)


def within_range(_: Any, advice: np.ndarray, labels: np.ndarray) -> None:
    is_bit = np.isin(np.c_[advice, labels], (0, 1))
    require_in_every_round(is_bit, "advice or a label other than 0 and 1")


def realizable(_: Any, advice: np.ndarray, labels: np.ndarray) -> None:
    """Some expert is never wrong."""
    survives = np.logical_and.accumulate(advice == labels[:, None]).any(axis=1)
    if not survives.all():
        last = first_round(np.asarray(~survives), 0)
        raise Fault(f"It sets `realizable`, but by round {last} every expert has erred.")


SETTING = Setting(
    name="advice",
    about="Each expert says 0 or 1. The learner predicts, and pays its chance of being wrong.",
    games=[
        (
            (ExpertsLearner, AdviceLearner),
            (AdviceSequence, AdviceAdversary),
            f"{__name__}.game:AdviceGame",
        )
    ],
    quantities={
        "mistakes": Quantity(
            "The expected number of mistakes, which is also `loss`",
            shown_in=("table", "figure", "dashboard"),
            lower_limit=0,
            trivial_limit=lambda trace: trace.rounds,
            avoidable_by="avoidable_loss",
        ),
        **{name: each.shown() for name, each in experts.QUANTITIES.items()},
        "regret": experts.QUANTITIES["regret"],
        "interval_regret": experts.QUANTITIES["interval_regret"].shown("table"),
    },
    view=View(
        comparator="the single expert with the fewest mistakes in hindsight",
        has_unit_losses=True,
        dimension_counts="expert",
    ),
    trace=Ledger.QUANTITIES
    | {
        "plays": "The learner's probability of label 1 in each round",
        "advice": Quantity("Each round's advice, a column per expert", depends_on="sequence"),
        "targets": Quantity("Each round's label", depends_on="sequence"),
    },
    search=[SEARCH, ADAPTIVE],
    workloads=_workloads,
    checks=[within_range, realizable],
    random_move=lambda _, rng: rng.choice([0.0, 1.0, rng.random()]),
    starter="weighted-majority",
)
