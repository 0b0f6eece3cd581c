import math

import numpy as np

from bench_core import Problem, Trace
from bench_core.maths import add_scaled, set_scaled
from bench_plugins.learners.convex.projected import ProjectedLearner


class FTRL(ProjectedLearner):
    """Follows the regularised leader: projects the whole sum of gradients, not each step.

    Rule: w = Π(-η_t θ), where θ sums the past gradients and η_t = B / (G √(2t)).

    Theorem: regret ≤ √2 B G √t.

    Hypotheses: convex losses, points of norm at most B, and gradients of norm at most G.

    Source: Orabona (2019).

    >>> from bench_core import play
    >>> round(play("ftrl", "orthogonal", horizon=200).bound, 6)
    20.0
    """

    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        problem.require_diameter()
        self.lipschitz = problem.require_lipschitz()
        self.gradient_sum = np.zeros(problem.dimension)

    def update(self, gradient: np.ndarray) -> None:
        self.round += 1
        add_scaled(self.gradient_sum, 1.0, gradient)
        rate = self.domain.radius / (self.lipschitz * math.sqrt(2 * (self.round + 1)))
        set_scaled(self.point, -rate, self.gradient_sum)
        self.domain.project_in_place(self.point)

    def bound(self, trace: Trace) -> np.ndarray:
        return self.domain.radius * self.lipschitz * np.sqrt(2 * trace.rounds)
