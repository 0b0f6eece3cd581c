import numpy as np

from bench_core import Ball, NotApplicable, Positive, Problem, Trace
from bench_core.maths import Span, add_outer, add_scaled, dot, rescale, set_product, set_scaled
from bench_plugins.learners.convex.projected import ProjectedLearner


class OnlineNewtonStep(ProjectedLearner):
    """Steps and projects in the metric of the past gradients, for logarithmic regret.

    Rule: with γ = min(α, 1 / GD) / 2 and A = I / (γD)² + Σ g gᵀ, the current g included,
    w ← w - A⁻¹ g / γ, projected in the norm of A. Where α is unknown, γ = 1 / 2GD.

    With `beta` or `delta`, it is the rule of the portfolio literature: w is the projection, in the
    norm of A = I + Σ g gᵀ, of -δ (1 + 1/β) A⁻¹ Σ g. That literature takes β = 1 and δ = 1/8, which
    no theorem covers, and so does either one if it is not given.

    Theorem: regret ≤ (1 + d ln(1 + t (γGD)² / d)) / 2γ.

    Hypotheses: α-exp-concave losses, a domain of diameter D, and gradients of norm at most G.

    Source: after Hazan, Agarwal and Kale (2007), with a sharper constant in γ. For portfolios:
    Agarwal, Hazan, Kale and Schapire (2006).

    >>> from bench_core import play
    >>> play("online-newton-step", "linear-targets").verdict
    'holds'
    """

    blockwise_bound = True

    def __init__(
        self, problem: Problem, beta: Positive | None = None, delta: Positive | None = None
    ) -> None:
        problem.require_room_for_matrix()
        super().__init__(problem)
        diameter = problem.require_diameter()
        self.reach = problem.require_lipschitz() * diameter
        self.is_exp_concave = bool(problem.exp_concavity)
        self.gamma = min(problem.exp_concavity or np.inf, 1 / self.reach) / 2
        if self.gamma * diameter < 1e-100:  # so flat a loss would overflow the metric
            self.is_exp_concave, self.gamma = False, 1 / (2 * self.reach)
        # On a ball the rule ignores rotations, so it can work in the span of the gradients.
        is_round = type(self.domain) is Ball
        self.span = Span(problem.dimension, problem.horizon if is_round else problem.dimension)
        self.region = Ball(self.span.size, self.domain.radius) if is_round else self.domain
        self.position, self.direction = self.region.start(), np.zeros(self.span.size)
        self.pull = (delta or 1 / 8) * (1 + 1 / (beta or 1)) if beta or delta else 0.0
        self.gradient_sum = np.zeros(self.span.size)
        unit = 1.0 if self.pull else (self.gamma * diameter) ** 2
        self.metric = np.diag(np.full(self.span.size, 1 / unit))
        self.inverse = np.diag(np.full(self.span.size, unit))

    def update(self, gradient: np.ndarray) -> None:
        g = self.span.include(gradient)
        set_product(self.direction, self.inverse, g)
        shrink = 1 / (1 + dot(self.direction, g))
        add_outer(self.metric, 1.0, g)
        add_outer(self.inverse, -shrink, self.direction)
        if self.pull:
            add_scaled(self.gradient_sum, 1.0, g)
            set_product(self.position, self.inverse, self.gradient_sum)
            rescale(self.position, -self.pull)
        else:
            add_scaled(self.position, -shrink / self.gamma, self.direction)
        set_scaled(self.position, 1.0, self.region.project_in_metric(self.position, self.metric))
        self.span.expand(self.position, self.point)

    def bound(self, trace: Trace) -> np.ndarray:
        if self.pull:
            raise NotApplicable("the theorem needs its own tuning, without `beta` and `delta`")
        if not self.is_exp_concave:
            raise NotApplicable("the theorem needs exp-concave losses")
        size = len(self.point)
        growth = np.log1p(trace.rounds * (self.gamma * self.reach) ** 2 / size)
        return (1 + size * growth) / (2 * self.gamma)
