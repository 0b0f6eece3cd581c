import math
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

from bench_core import Candidates, Problem, Trace
from bench_core.maths import softmin
from bench_plugins.learners.experts.totals import TotalLossLearner


class Prod(TotalLossLearner):
    """Multiplies each weight by a linear factor, for a bound in the squared losses.

    Rule: w_i ← w_i (1 - η loss_i). A loss far outside [0, 1] would make the factor negative,
    so it stops at 10⁻¹².

    Theorem: for every expert, R_i ≤ ln N / η + η Σ loss_i².

    Hypotheses: losses in [0, 1].

    Source: Cesa-Bianchi, Mansour and Stoltz (2007).

    >>> from bench_core import play
    >>> play("prod", "small-losses", horizon=1000).verdict
    'holds'
    """

    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        eta: Annotated[float, Gt(0), Le(0.5), Candidates(0.03, 0.1, 0.25, 0.5)] = 0.25,
    ) -> None:
        super().__init__(problem)
        self.eta = eta

    def predict(self) -> np.ndarray:
        return softmin(self.total, 1.0, self.weights)

    def update(self, losses: np.ndarray) -> None:
        for i in range(len(losses)):
            self.total[i] -= math.log(max(1 - self.eta * losses[i], 1e-12))

    def bound(self, trace: Trace) -> np.ndarray:
        return math.log(len(self.total)) / self.eta + self.eta * trace.expert_squared_loss
