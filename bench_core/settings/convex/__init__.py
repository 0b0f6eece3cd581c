"""The convex setting."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench_core import Ball, Chart, Problem, Setting, Simplex, View
from bench_core.game import require_in_every_round
from bench_core.settings.convex.contracts import (
    ConvexLearner,
    ConvexSequence,
    GradientAdversary,
    GradientSequence,
    RecordedGradients,
)
from bench_core.settings.convex.quantities import QUANTITIES, TRACE
from bench_core.settings.convex.search import SEARCHES
from bench_core.settings.labelled import samples
from bench_core.settings.labelled.contracts import LabelledSequence


def _problem(dimension: int, horizon: int, rng: np.random.Generator, **known: Any) -> Problem:
    """By default the unit ball, and gradients of norm at most 1."""
    usual: dict[str, Any] = {"domain": Ball(dimension), "lipschitz": 1.0}
    return Problem(dimension, horizon, rng, **usual | known)


def _workloads() -> Iterator[RecordedGradients]:
    gradients = np.random.default_rng(0).uniform(-0.29, 0.31, (10_000, 10))
    yield RecordedGradients(gradients)
    yield RecordedGradients(gradients, Simplex(10))


def _random_point(sequence: Any, rng: np.random.Generator) -> np.ndarray:
    return sequence.domain.project(rng.normal(size=sequence.dimension))


def within_range(sequence: Any, rows: np.ndarray, targets: np.ndarray | None) -> None:
    sizes = np.linalg.norm(rows, axis=1)
    if targets is not None:
        rng = np.random.default_rng(0)
        scores = (x @ _random_point(sequence, rng) for x in rows)
        sizes *= np.abs(list(map(sequence.loss.slope, scores, targets)))
    limit = getattr(sequence, "lipschitz", None) or np.inf
    what = f"a gradient longer than `lipschitz`, {limit:g}"
    require_in_every_round(sizes <= limit * (1 + 1e-9), what)


_OF_A_MARKET = {
    "comparator": "",
    "stated": ("wealth",),
    "answers": (
        "Each started with 1. The best fixed mix in hindsight, with no fee, grew it to "
        "{best_wealth}, and buy-and-hold to {held_wealth}.",
        "On the way, {learner} once fell {drawdown} from its peak.",
    ),
    "references": (
        "The best fixed mix, chosen in hindsight, grew 1 to {best_wealth}, and buy-and-hold to "
        "{held_wealth}. Regret is the logarithm of that mix's wealth over the learner's, before "
        "any fee.",
    ),
    "dimension_counts": "asset",
}
_WEALTH = Chart(
    "Wealth",
    "lines",
    "wealth",
    y="wealth",
    guides={"best_wealth": "best fixed mix, in hindsight", "held_wealth": "buy and hold"},
    labelled_by="date",
    labels_are_dates=True,
)

SETTING = Setting(
    name="convex",
    about="The learner plays a point of a domain, pays a convex loss, and sees a subgradient.",
    games=[
        (
            ConvexLearner,
            (GradientSequence, GradientAdversary),
            f"{__name__}.linear_losses:LinearGame",
        ),
        (
            ConvexLearner,
            (ConvexSequence, LabelledSequence),
            f"{__name__}.example_losses:ExampleGame",
        ),
    ],
    quantities=QUANTITIES,
    view=View(
        comparator="the best fixed point of the domain in hindsight",
        rank_by=("gap", "net_regret", "regret"),
        references=[
            "The minimax regret for linear losses on this ball at this horizon is {minimax_regret}."
        ],
        charts=[_WEALTH],
        variants={"log_wealth": _OF_A_MARKET},
        players="convex learners",
        dimension_symbol="d",
    ),
    trace=TRACE,
    search=SEARCHES,
    samples=[
        {"use": "linear-targets", "loss": "absolute", "penalty": 0.1},
        {"use": "linear-targets", "loss": "absolute", "order": "resampled"},
        {"use": "linear-targets", "loss": "square", "domain": "box"},
        {"use": "shifting-gradients", "comparator_norm": 10.0},
    ],
    workloads=_workloads,
    checks=[within_range],
    random_move=_random_point,
    check_size=samples.require_room_for_all,
    problem=_problem,
    starter="ogd",
)
