"""The logged setting. Like anyone's plugin, it uses only the public interface."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench_core import BanditLearner, ContextualLearner, Quantity, Setting, View
from bench_plugins.settings.logged.contracts import (
    Decisions,
    LoggedProblem,
    LoggedSequence,
    RecordedLog,
)

__all__ = ["SETTING", "Decisions", "LoggedProblem", "LoggedSequence", "RecordedLog"]


def _workloads() -> Iterator[RecordedLog]:
    rng, chances = np.random.default_rng(0), np.array([0.4, 0.3, 0.2, 0.1])
    actions = rng.choice(4, 50_000, p=chances)
    yield RecordedLog(actions, rng.random(50_000) < 0.2 + 0.1 * actions, chances[actions])


def _estimate(meaning: str, **others: Any) -> Quantity:
    usual: dict[str, Any] = {"shown_in": (), "higher_is_better": True}
    return Quantity(meaning, in_trace=False, **usual | others)


SETTING = Setting(
    name="logged",
    about=(
        "A log has the action that some policy took in each row, its chance and its reward. The "
        "learner shows its own chances for each row, and learns only from rows that it could have "
        "produced."
    ),
    games=[((BanditLearner, ContextualLearner), LoggedSequence, f"{__name__}.game:Replay")],
    quantities={
        "value": _estimate(
            "The mean reward that it would have earned: `value_snips`, kept inside the interval",
            is_objective=True,
            shown_in=("table", "figure", "dashboard"),
            interval=("value_lower", "value_upper"),
        ),
        "value_lower": _estimate("The lower end of its 95% interval", shown_in=("dashboard",)),
        "value_upper": _estimate("The upper end"),
        "value_ips": _estimate("The mean of weight × reward"),
        "value_snips": _estimate("The weighted mean of the rewards"),
        "value_dr": _estimate("The doubly robust estimate, with a model of earlier rows only"),
        "logged_value": _estimate(
            "The mean reward of the policy that made the log",
            shown_in=("table",),
            legend="the logging policy",
        ),
        "logged_lower": _estimate("The lower end of that policy's 95% interval"),
        "logged_upper": _estimate("Its upper end"),
        "effective_rows": _estimate(
            "How many rows of its own would give as sure an estimate", shown_in=("table",)
        ),
        "rounds_learned": _estimate("The number of rows that it learned from", shown_in=("table",)),
        "mean_weight": _estimate(
            "It is near 1 if the propensities are right",
            higher_is_better=False,
            shown_in=("table",),
        ),
    },
    view=View(
        references=["The logging policy earned {logged_value} ({logged_lower} to {logged_upper})."],
        summary=["The logging policy earned {logged_value} a row."],
        dimension_counts="arm",
        dimension_symbol="K",
        rounds_count="row",
        curves_count="row",
    ),
    trace={
        "weights": "The learner's chance of each row's action, over its propensity",
        "is_learned": "1 in each row that it learned from",
        "absolute_loss": "The number of rows",
    },
    workloads=_workloads,
    starter="epsilon-greedy",
)
