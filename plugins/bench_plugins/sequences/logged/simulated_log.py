from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from bench_core import Dimension, Probability, Setup
from bench_core.game import limits
from bench_plugins.sequences.draws import directions
from bench_plugins.settings.logged import RecordedLog


class SimulatedLog(RecordedLog):
    """A made-up log, in which the best action depends on the context.

    A context x is a random unit vector. For a unit vector θ_a, arm a pays 1 with chance
    0.3 + 0.2 a / (K - 1) + 0.3 θ_a · x. The logging policy takes the arm whose θ suits a noisy copy
    of x, or with chance `exploration` any arm.
    """

    def __init__(
        self,
        setup: Setup,
        arms: Annotated[int, Ge(2), Le(1000)] = 4,
        dimension: Dimension = 3,
        exploration: Annotated[Probability, Ge(0.001)] = 0.8,
    ) -> None:
        rng, rows = setup.rng, setup.horizon
        limits.require_at_most(
            rows * (arms + dimension), limits.STORED_VALUES // 5, "The log's size"
        )
        tastes, contexts = directions(rng, arms, dimension), directions(rng, rows, dimension)
        favoured = ((contexts + 2 * directions(rng, rows, dimension)) @ tastes.T).argmax(axis=1)
        actions = np.where(rng.random(rows) < exploration, rng.integers(arms, size=rows), favoured)
        propensities = exploration / arms + (1 - exploration) * (actions == favoured)
        means = 0.3 + 0.2 * actions / (arms - 1) + 0.3 * (contexts * tastes[actions]).sum(axis=1)
        super().__init__(actions, rng.random(rows) < means, propensities, contexts, arms)
