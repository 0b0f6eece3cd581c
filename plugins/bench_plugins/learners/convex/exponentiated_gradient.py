import math
from typing import Annotated

import numpy as np

from bench_core import Box, Candidates, CannotPlay, ConvexLearner, Positive, Problem, Simplex, Trace
from bench_core.maths import add_scaled, softmin


class ExponentiatedGradient(ConvexLearner):
    """Hedge on the gradients, for the simplex; on a box, Hedge between each side's two ends.

    Rule: w ∝ exp(-η θ), where θ sums the past gradients. By default η is tuned to the horizon.

    Theorem: on the simplex, regret ≤ ln d / η + (η / 8) Σ range(g)². On a box of width W,
    summing that over the coordinates gives d ln 2 / η + (η / 8) W² Σ ‖g‖².

    Hypotheses: convex losses.

    Source: the rule is from Kivinen and Warmuth (1997); the bound is Hedge's.

    >>> from bench_core import play
    >>> play("exponentiated-gradient", {"use": "linear-targets", "domain": "simplex"}).verdict
    'holds'
    """

    compiled = True
    blockwise_bound = True

    def __init__(
        self, problem: Problem, eta: Annotated[Positive, Candidates(0.01, 0.1, 1.0)] | None = None
    ) -> None:
        domain, size = problem.require_domain(), problem.dimension
        self.on_simplex = isinstance(domain, Simplex)
        if not (self.on_simplex or isinstance(domain, Box) or size == 1):
            raise CannotPlay("needs a simplex or a box: set the sequence's `domain`")
        self.width = problem.require_diameter() / (1 if self.on_simplex else math.sqrt(size))
        self.middle = float(domain.support(np.ones(size))) / size - self.width / 2
        self.cost = math.log(size) if self.on_simplex else size * math.log(2)
        self.eta = eta or math.sqrt(8 * self.cost / problem.horizon) / (
            self.width * problem.require_lipschitz()
        )
        self.gradient_sum, self.point = np.zeros((2, size))

    def predict(self) -> np.ndarray:
        if self.on_simplex:
            return softmin(self.gradient_sum, self.eta, self.point)
        half = self.width / 2
        for i in range(len(self.point)):
            self.point[i] = self.middle - half * math.tanh(self.eta * half * self.gradient_sum[i])
        return self.point

    def update(self, gradient: np.ndarray) -> None:
        add_scaled(self.gradient_sum, 1.0, gradient)

    def bound(self, trace: Trace) -> np.ndarray:
        spread = trace.squared_range if self.on_simplex else self.width**2 * trace.squared_gradients
        return self.cost / self.eta + self.eta / 8 * spread
