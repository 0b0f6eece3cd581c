import numpy as np

from bench_core import NotApplicable, Positive, Problem, Trace
from bench_plugins.learners.convex.overflow import keep_finite
from bench_plugins.learners.convex.projected import ProjectedLearner


class StronglyConvexOGD(ProjectedLearner):
    """Gradient descent with steps that fall as 1/t, for logarithmic regret.

    Rule: w ← Π(w - g / (λ t)), where λ = `strong_convexity` is by default the problem's, or 1.

    Theorem: regret ≤ G² H_t / 2λ, where H_t is the harmonic number and G the largest norm of a
    gradient so far. On the whole space the first steps can diverge, and G with them.

    Hypotheses: every loss is λ-strongly convex, as it is under a sequence's `penalty` of λ.

    Source: Hazan, Agarwal and Kale (2007).

    >>> from bench_core import play
    >>> play("strongly-convex-ogd", {"use": "label-noise", "penalty": 0.1}).verdict
    'holds'
    """

    blockwise_bound = True

    def __init__(self, problem: Problem, strong_convexity: Positive | None = None) -> None:
        super().__init__(problem)
        self.available = problem.strong_convexity or 0.0
        self.assumed = strong_convexity or self.available or 1.0

    def update(self, gradient: np.ndarray) -> None:
        self.round += 1
        self.descend(1 / (self.assumed * self.round), gradient)
        keep_finite(self.point)

    def bound(self, trace: Trace) -> np.ndarray:
        from scipy.special import digamma

        if self.available < self.assumed:
            raise NotApplicable(
                f"the theorem needs losses that are {self.assumed:g}-strongly convex"
            )
        harmonic = digamma(trace.rounds + 1) + np.euler_gamma
        return trace.largest_gradient**2 * harmonic / (2 * self.assumed)
