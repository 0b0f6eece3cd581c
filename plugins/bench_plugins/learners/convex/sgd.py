import math
from typing import Annotated

import numpy as np

from bench_core import Candidates, Positive, Problem, Trace, claim
from bench_plugins.learners.convex.ogd import OnlineGradientDescent
from bench_plugins.learners.lemmas import FURTHER


class SGD(OnlineGradientDescent):
    """Projected stochastic subgradient descent, judged by the average of the points it played.

    Rule: w ← Π(w - (η₁ / √t) v), from the point of the domain nearest 0. By default
    η₁ = `eta` is u / (ρ √2).

    Theorem: E f(mean w) - f* ≤ (u² / 2η₁ + η₁ ρ²) / √T, which by default is u ρ √(2 / T). Where
    the rounds are not i.i.d. with a known risk, it is `ogd`, and that regret bound is checked.

    Hypotheses: given the past, v has its mean in ∂f(w) and E ‖v‖² ≤ ρ²; and no point of the
    domain is further than u from the optimum. The referee cannot see an expectation, so it
    requires ‖v‖ ≤ ρ in every round.

    Source: Robbins and Monro (1951); the analysis follows Zinkevich (2003).

    >>> from bench_core import play
    >>> outcome = play("sgd", "noisy-median", horizon=100)
    >>> round(outcome.bound, 4), outcome.gap < 0.05
    (0.2121, True)
    """

    handles_delay = False
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        eta: Annotated[Positive, Candidates(0.003, 0.01, 0.03, 0.1)] | None = None,
    ) -> None:
        self.distance = problem.optimum_distance or math.inf
        if problem.stochastic:
            self.bounded_quantity, self.in_expectation = "gap", True
            if eta is None and problem.optimum_distance:
                eta = self.distance / (problem.require_lipschitz() * math.sqrt(2))
        super().__init__(problem, eta)

    def bound(self, trace: Trace) -> np.ndarray:
        if not self.in_expectation:
            return super().bound(trace)
        return self.constant(self.distance) / np.sqrt(trace.rounds)

    @claim(in_expectation=False, handles_delay=False, **FURTHER)
    def any_sequence(self, trace: Trace) -> np.ndarray | None:
        """The regret bound of `ogd`, which holds on i.i.d. rounds too."""
        return super().bound(trace) if self.in_expectation else None
