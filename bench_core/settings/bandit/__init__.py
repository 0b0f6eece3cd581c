"""The bandit setting."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bench_core import Chart, Quantity, Setting, View
from bench_core.game import FLOOR, require_in_every_round
from bench_core.settings.bandit import quantities
from bench_core.settings.bandit.contracts import BanditLearner, BanditSequence, RecordedRewards
from bench_core.settings.bandit.search import SEARCHES
from bench_core.settings.experts.contracts import ExpertsAdversary, ExpertsSequence


def _workloads() -> Iterator[RecordedRewards]:
    means = np.linspace(0.05, 0.95, 10)
    arms = RecordedRewards(np.random.default_rng(0).random((20_000, 10)) < means)
    arms.means, arms.family, arms.noise = means, "bernoulli", 0.5
    yield arms


def within_range(sequence: Any, rows: np.ndarray, rewards: np.ndarray | None) -> None:
    if sequence.reward_range:
        (low, high), rewards = sequence.reward_range, rows if rewards is None else rewards
        what = f"a reward outside `reward_range`, [{low:g}, {high:g}]"
        require_in_every_round((low <= rewards) & (rewards <= high), what)


SETTING = Setting(
    name="bandit",
    about="The learner shows a distribution over the arms, or one arm, and sees one reward.",
    games=[
        (
            BanditLearner,
            (BanditSequence, ExpertsSequence, ExpertsAdversary),
            f"{__name__}.game:BanditGame",
        )
    ],
    quantities={
        **quantities.QUANTITIES,
        "best_arm_share": Quantity(
            "The share of rounds in which it pulled an arm with the highest mean",
            higher_is_better=True,
            format=".1%",
            in_trace=False,
        ),
        "floor": FLOOR,
        "lai_robbins": Quantity(
            "Lai and Robbins' C ln t, which good learners approach as t grows",
            shown_in=(),
            in_trace=False,
            legend="Lai–Robbins asymptote: no floor at this horizon",
        ),
    },
    view=View(
        comparator="the best single arm (by its mean if known; a loss is 1 - reward)",
        references=[
            "Lai and Robbins' asymptote is {lai_robbins} here. It is a limit as the horizon grows, "
            "so a learner may be below it."
        ],
        charts=[
            Chart(
                "Pulls of each arm, the best first",
                "bars",
                "pulls",
                x="rank",
                y="pulls",
                labelled_by="mean_reward",
            )
        ],
        answers=["{learner} pulled the best arm in {best_arm_share} of the rounds."],
        shows_spread=True,
        has_unit_losses=True,
        ranks_with="experts",
        players="bandit learners",
        dimension_counts="arm",
        dimension_symbol="K",
    ),
    trace=quantities.TRACE
    | {
        "comparator": "One vector for the whole game: all the weight on the best arm",
        "means": quantities.declared("The arms' means if rewards are i.i.d., or else None"),
        "gaps": quantities.declared("The best mean less each arm's, or None"),
        "family": quantities.declared('"bernoulli", "gaussian" or None'),
        "noise": quantities.declared("The sequence's sub-Gaussian σ, or None"),
        "has_uniform_prior": quantities.declared("Whether each repeat draws its means from [0, 1]"),
        "is_adaptive": quantities.declared("Whether the rewards answer the learner's moves"),
    },
    search=SEARCHES,
    samples=[{"use": "bernoulli-arms", "arms": 3}],
    workloads=_workloads,
    checks=[within_range],
    starter="exp3",
)
