"""The contextual setting."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bench_core import Chart, Quantity, Setting, View
from bench_core.settings import bandit
from bench_core.settings.bandit import quantities
from bench_core.settings.contextual.contracts import (
    ContextualLearner,
    ContextualProblem,
    ContextualSequence,
    RecordedContexts,
)
from bench_core.settings.contextual.search import SEARCHES

_REGRET: Any = quantities.QUANTITIES["regret"]


def _most_linear_regret(trace: Any) -> np.ndarray:
    return trace.rounds * trace.widest_gap


def _workloads() -> Iterator[RecordedContexts]:
    rng, weights = np.random.default_rng(0), np.full(5, 0.4)
    contexts = rng.uniform(0.1, 0.4, (5_000, 5, 5))
    arms = RecordedContexts(contexts, contexts @ weights + rng.uniform(-0.2, 0.2, (5_000, 5)))
    arms.weights, arms.weight_norm, arms.noise = weights, 1.0, 0.2
    yield arms


SETTING = Setting(
    name="contextual",
    about="The learner sees a context for each arm, chooses as a bandit does, and sees one reward.",
    games=[(ContextualLearner, ContextualSequence, f"{__name__}.game:ContextualGame")],
    quantities=quantities.QUANTITIES
    | {
        "regret": replace(_REGRET, trivial_limit=(*_REGRET.trivial_limit, _most_linear_regret)),
        "realised_regret": quantities.QUANTITIES["realised_regret"].shown(
            "table", meaning="The comparator's rewards less those, luck included"
        ),
        "shifting_regret": quantities.QUANTITIES["shifting_regret"].shown(),
    },
    view=View(
        comparator="the best linear policy if means are linear, or else the best feature's advice",
        charts=[Chart("Pulls of each arm", "bars", "pulls", x="arm", y="pulls")],
        shows_spread=True,
        players="contextual learners",
        dimension_counts="feature",
        dimension_symbol="d",
    ),
    trace=quantities.TRACE
    | {
        "contexts": Quantity("Each round's contexts, a row per arm", depends_on="sequence"),
        "best_expert_regret": quantities.rivals_regret(
            "The expected loss less that of the best feature's `expert_advice`"
        ),
        "is_linear": quantities.declared("Whether the mean rewards are linear in the contexts"),
        "widest_gap": quantities.declared("If so, the most that two arms' means can differ"),
        "comparator": "The true weights if so, and otherwise all the weight on the best expert",
    },
    search=SEARCHES,
    workloads=_workloads,
    checks=[bandit.within_range],
    problem=ContextualProblem,
    starter="exp4",
)
