import math

import numpy as np

from bench_core import NotApplicable, Positive, Problem, Trace
from bench_core.maths import add_scaled, softmin
from bench_plugins.learners.experts.totals import PriorRegretLearner, lend_mean_rate, log_experts


class MLProd(PriorRegretLearner):
    """Prod with a rate for each expert, as opera's MLprod. It depends on the units.

    Rule: p ∝ η_i exp(G_i). After a round, η'_i = min(1 / (2 max |r_i|), √(ln N / (1 + V_i)))
    and G_i ← (η'_i / η_i) G_i + ln(1 + η'_i r_i). With `original = true` it is the paper's
    Adapt-ML-Prod: η'_i = min(1/2, √(ln N / (1 + V_i))), and from G_i = -ln N,
    G_i ← (η'_i / η_i)(G_i + ln(1 + η_i r_i)). A `prior` π multiplies the weights of opera's rule,
    and starts the paper's at G_i = ln π_i.

    Theorem: none for opera's rule. For the paper's, R_i ≤ C √((1 + V_i) / ln N) + 2 C, where
    C = 3 ln N + ln(1 + N (1 + ln(t + 1)) / 2e).

    Hypotheses: losses in [0, 1], and no `prior`.

    Source: Gaillard, Stoltz and van Erven (2014), "A second-order bound with excess losses",
    Corollary 4.

    >>> from bench_core import play
    >>> play("ml-prod", "iid-losses", horizon=1000).regret < 50
    True
    """

    tuning_free = True
    blockwise_bound = True

    def __init__(
        self, problem: Problem, original: bool = False, prior: list[Positive] | None = None
    ) -> None:
        super().__init__(problem, prior)
        self.log_experts = log_experts(problem)
        self.rates = np.ones(problem.dimension)
        self.gain, self.largest, self.costs = np.zeros((3, problem.dimension))
        self.is_original = original
        if original:
            self.rates[:] = 0.5
            self.gain[:] = -self.prior_costs if self.has_prior else -math.log(problem.dimension)

    def update(self, losses: np.ndarray) -> None:
        self.observe(losses)
        if self.is_original:
            self.step_as_published()
        else:
            self.step_as_opera()
        for i in range(len(losses)):
            self.costs[i] = -self.gain[i] - math.log(self.rates[i])
        if self.has_prior and not self.is_original:
            add_scaled(self.costs, 1.0, self.prior_costs)
        softmin(self.costs, 1.0, self.weights)

    def step_as_published(self) -> None:
        for i in range(len(self.rates)):
            rate = min(0.5, math.sqrt(self.log_experts / (1 + self.variance[i])))
            # Only a loss outside [0, 1] reaches the limit, which keeps the weight above 0.
            self.gain[i] += math.log1p(max(self.rates[i] * self.instant[i], -0.5))
            self.gain[i] *= rate / self.rates[i]
            self.rates[i] = rate

    def step_as_opera(self) -> None:
        for i in range(len(self.rates)):
            if self.variance[i] > 0:
                self.largest[i] = max(self.largest[i], abs(self.instant[i]))
                rate = min(
                    0.5 / self.largest[i], math.sqrt(self.log_experts / (1 + self.variance[i]))
                )
                self.gain[i] = rate / self.rates[i] * self.gain[i] + math.log1p(
                    rate * self.instant[i]
                )
                self.rates[i] = rate
        lend_mean_rate(self.rates, self.variance)

    def bound(self, trace: Trace) -> np.ndarray | None:
        if not self.is_original:
            return None
        if self.has_prior:
            raise NotApplicable("the theorem is for equal first weights, and there is a `prior`")
        growth = len(self.rates) * (1 + np.log1p(trace.rounds[:, None])) / (2 * math.e)
        cost = 3 * self.log_experts + np.log1p(growth)
        return cost * (np.sqrt((1 + trace.expert_variance) / self.log_experts) + 2)
