from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from bench_core import Dimension, ExpertsSequence, Setup
from bench_plugins.sequences.draws import coins


class IIDLosses(ExpertsSequence):
    """Independent losses of 0 or 1. One expert loses with chance 1/2 - `gap`, the others 1/2."""

    def __init__(
        self, setup: Setup, experts: Dimension = 10, gap: Annotated[float, Ge(0), Le(0.5)] = 0.1
    ) -> None:
        self.dimension, self.rng = experts, setup.rng
        self.chances = np.full(experts, 0.5)
        self.chances[setup.rng.integers(experts)] -= gap
        self.mean_losses = self.chances

    def block(self, start: int, stop: int) -> np.ndarray:
        return coins(self.rng, stop - start, self.chances)
