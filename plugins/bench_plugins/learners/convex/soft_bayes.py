import math
from typing import Annotated

import numpy as np

from bench_core import Candidates, ConvexLearner, Fraction, Problem, Trace
from bench_core.maths import normalise
from bench_plugins.learners.convex.markets import require_market


class SoftBayes(ConvexLearner):
    """Lets only a share η of the portfolio drift with the market, so no crash can wipe it out.

    Rule: w_i ← w_i (1 - η + η x_i / (w · x)). By default η / (1 - η) = √(ln N / (N T)).

    Theorem: regret ≤ ln N / η + N t η / (1 - η).

    Hypotheses: a market. Prices may move by any factor.

    Source: Orseau, Lattimore and Legg (2017), "Soft-Bayes: Prod for Mixtures of Experts with
    Log-Loss".

    >>> from bench_core import play
    >>> play("soft-bayes", "coin-market", horizon=50, compiled=False).verdict
    'holds'
    """

    compiled = True
    blockwise_bound = True

    def __init__(
        self, problem: Problem, eta: Annotated[Fraction, Candidates(0.01, 0.1, 0.5)] | None = None
    ) -> None:
        require_market(problem)
        size = problem.dimension
        odds = math.sqrt(math.log(max(size, 2)) / (size * problem.horizon))
        self.eta = eta or odds / (1 + odds)
        self.point = np.full(size, 1 / size)

    def predict(self) -> np.ndarray:
        return self.point

    def update(self, gradient: np.ndarray) -> None:
        for i in range(len(gradient)):
            # A weight that underflowed to 0 could never recover.
            self.point[i] = max(self.point[i] * (1 - self.eta - self.eta * gradient[i]), 1e-300)
        normalise(self.point)

    def bound(self, trace: Trace) -> np.ndarray:
        size = len(self.point)
        return math.log(size) / self.eta + size * trace.rounds * self.eta / (1 - self.eta)
