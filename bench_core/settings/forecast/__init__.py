"""The forecast setting."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from bench_core import Loss, Problem, Quantity, Setting, View
from bench_core.game import Ledger, require_in_every_round
from bench_core.settings.experts.contracts import ExpertsLearner
from bench_core.settings.forecast.contracts import (
    ForecastLearner,
    ForecastSequence,
    RecordedForecasts,
)
from bench_core.settings.forecast.search import SEARCH


class SquareLoss(Loss):
    """For the setting's own samples, since the core uses no plugin by name."""

    compiled = True

    def value(self, prediction: float, target: float) -> float:
        return (prediction - target) ** 2

    def slope(self, prediction: float, target: float) -> float:
        return 2 * (prediction - target)


def _workloads() -> Iterator[RecordedForecasts]:
    outcomes = np.sin(np.arange(5_000) / 50)
    noise = np.random.default_rng(0).normal(size=(5_000, 10)) * np.linspace(0.1, 1, 10)
    yield RecordedForecasts(outcomes[:, None] + noise, outcomes, SquareLoss())


def within_range(_: Any, forecasts: np.ndarray, outcomes: np.ndarray) -> None:
    require_in_every_round(~np.isinf(forecasts), "an infinite forecast")


def _oracle(what: str, width: str | None) -> Quantity:
    meaning = f"The loss of the best {what}"
    return Quantity(meaning, shown_in=(), in_trace=False, bracketed_by=width, may_be_lower=True)


_REGRET: Any = Ledger.QUANTITIES["regret"]

SETTING = Setting(
    name="forecast",
    about="The learner weighs the forecasts of those who are awake, and pays its blend's loss.",
    games=[((ExpertsLearner, ForecastLearner), ForecastSequence, f"{__name__}.game:ForecastGame")],
    quantities={
        "loss": Quantity("The learner's loss so far", shown_in=("table", "dashboard")),
        "regret": _REGRET.shown(
            "table",
            "figure",
            "dashboard",
            is_objective=True,
            lower_limit=(*_REGRET.lower_limit, lambda trace: -trace.comparator_loss),
            avoidable_by=None,  # a blend can beat every forecaster
        ),
        "best_convex_loss": _oracle("convex blend", "best_convex_uncertainty"),
        "best_linear_loss": _oracle("linear blend, with no intercept", "best_linear_uncertainty"),
        "best_shifting_loss": _oracle("sequence of forecasters", None),
    },
    view=View(
        comparator="the best single forecaster in hindsight",
        references=[
            "Loss of the best in hindsight: expert {comparator_loss}, convex blend "
            "{best_convex_loss}, linear blend {best_linear_loss}, switching sequence "
            "{best_shifting_loss}."
        ],
        dimension_counts="expert",
    ),
    trace={name: each.meaning for name, each in Ledger.QUANTITIES.items()}
    | {
        "losses": "Each forecast's loss; for an experts learner, what it was charged",
        "plays": "The weights of each round's blend: the learner's, rescaled over those awake",
        "advice": "Each round's forecasts, with NaN for a sleeper",
        "targets": "Each round's outcome",
    },
    search=SEARCH,
    workloads=_workloads,
    checks=[within_range],
    problem=partial(Problem, loss=SquareLoss()),
    starter="ridge",
)
