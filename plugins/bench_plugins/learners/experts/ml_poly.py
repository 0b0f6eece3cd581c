import numpy as np

from bench_core import Positive, Problem, Trace
from bench_core.maths import normalise, set_scaled, smallest
from bench_plugins.learners.experts.totals import PriorRegretLearner


class MLPoly(PriorRegretLearner):
    """Regret matching with a rate for each expert, as opera's MLpol.

    Rule: p ∝ [R_i]₊ / (B + V_i). By default B is the largest r² so far over all experts;
    given a `scale`, B = scale². A `prior` π multiplies the weights, and is played while no regret
    is positive.

    Theorem: with a `scale`, for every expert, R_i ≤ √(N (1 + ln(1 + t)) (B + V_i)), where a prior
    puts 1 / π_i for N. None is checked for the adaptive default.

    Hypotheses: losses in [0, scale].

    Source: Gaillard, Stoltz and van Erven (2014). With a prior, the same argument limits the
    potential Σ π_i [R_i]₊² / (B + V_i) by 1 + ln(1 + t).

    >>> from bench_core import play
    >>> play({"use": "ml-poly", "scale": 1}, "leader-trap", horizon=1000).verdict
    'holds'
    """

    tuning_free = True
    blockwise_bound = True

    def __init__(
        self, problem: Problem, scale: Positive | None = None, prior: list[Positive] | None = None
    ) -> None:
        super().__init__(problem, prior)
        self.adapts = scale is None
        self.offset = (scale or 0.0) ** 2
        self.loss_range = (0.0, scale or 1.0)

    def update(self, losses: np.ndarray) -> None:
        self.observe(losses)
        if self.adapts:
            for i in range(len(losses)):
                self.weights[i] = -(self.instant[i] ** 2)
            self.offset = max(self.offset, -smallest(self.weights))
        offset = self.offset or 1.0  # it is 0 only while every regret is
        for i in range(len(losses)):
            self.weights[i] = max(self.regret[i], 0.0) / (offset + self.variance[i])
        if self.has_prior:
            self.weigh_by_prior()
        normalise(self.weights)

    def weigh_by_prior(self) -> None:
        total = 0.0
        for i in range(len(self.weights)):
            self.weights[i] *= self.prior[i]
            total += self.weights[i]
        if total == 0:
            set_scaled(self.weights, 1.0, self.prior)

    def bound(self, trace: Trace) -> np.ndarray | None:
        if self.adapts:
            return None
        experts = 1 / self.prior if self.has_prior else len(self.weights)
        growth = experts * (1 + np.log1p(trace.rounds))[:, None]
        return np.sqrt(growth * (self.offset + trace.expert_variance))
