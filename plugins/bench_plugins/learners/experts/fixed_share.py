import math
from typing import Annotated

import numpy as np

from bench_core import Candidates, ExpertsLearner, Natural, Positive, Probability, Problem, Trace
from bench_core.maths import add_scaled, softmin
from bench_plugins.learners.prior import prior_weights


class FixedShare(ExpertsLearner):
    """Hedge that shares a little weight each round, to track a best expert that changes.

    Rule: after a Hedge update v, p = (1 - α) v + α / N. By default α = k / (T - 1) and
    η = √(8 C_T / T), where k = `switches`: by default the sequence's, or else 1. A `prior` π
    is the first p, as in opera: it changes neither the sharing nor the default rate.

    Theorem: against the best sequence of experts with at most k switches, regret ≤ C_t / η +
    η t / 8, where C_t = ln N + k ln(N / α) - (t - 1 - k) ln(1 - α + α / N) and k ≤ t - 1.
    `measured` uses this k, and the column `shifting_regret` the sequence's. With α = 0 it is
    Hedge, and only the plain regret is bounded. With a prior, ln(1 / min π) stands for the first
    ln N; if α = 0, the regret to each expert i has ln(1 / π_i) there.

    Hypotheses: losses in [0, 1].

    Source: Herbster and Warmuth (1998), in the variant that mixes uniformly.

    >>> from bench_core import play
    >>> outcome = play("fixed-share", "shifting-experts", horizon=5000)
    >>> outcome.regret < 0, outcome.verdict
    (True, 'holds')
    """

    compiled = True
    bounded_quantity = "shifting_regret"
    prior_costs: np.ndarray | None = None
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        eta: Annotated[Positive, Candidates(0.1, 0.3, 1.0, 3.0)] | None = None,
        alpha: Probability | None = None,
        switches: Natural | None = None,
        prior: list[Positive] | None = None,
    ) -> None:
        wanted = next(k for k in (switches, problem.switches, 1) if k is not None)
        self.switches = min(wanted, problem.horizon - 1)
        self.alpha = self.switches / max(problem.horizon - 1, 1) if alpha is None else alpha
        if self.alpha == 0:
            self.switches, self.bounded_quantity = 0, "regret"
        self.costs = np.zeros(problem.dimension)
        self.weights = prior_weights(prior, problem)
        final = float(self.complexity(np.array([problem.horizon]))[0])
        self.eta = eta or math.sqrt(8 * max(final, math.log(2)) / problem.horizon)
        if prior is not None:
            self.prior_costs = -np.log(self.weights)
            self.costs += self.prior_costs

    def predict(self) -> np.ndarray:
        return self.weights

    def update(self, losses: np.ndarray) -> None:
        add_scaled(self.costs, self.eta, losses)
        softmin(self.costs, 1.0, self.weights)
        if self.alpha > 0:
            for i in range(len(losses)):
                self.weights[i] += self.alpha * (1 / len(losses) - self.weights[i])
                self.costs[i] = -math.log(self.weights[i])

    def complexity(self, rounds: np.ndarray) -> np.ndarray:
        experts, switches = len(self.costs), np.minimum(self.switches, rounds - 1)
        switching = switches * math.log(experts / self.alpha) if self.alpha else 0.0
        staying = (rounds - 1 - switches) * math.log1p(-self.alpha * (1 - 1 / experts))
        return math.log(experts) + switching - staying

    def bound(self, trace: Trace) -> np.ndarray:
        limit = self.complexity(trace.rounds) / self.eta + self.eta / 8 * trace.rounds
        if self.prior_costs is None:
            return limit
        extra = (self.prior_costs - math.log(len(self.costs))) / self.eta
        return limit + extra.max() if self.alpha else limit[:, None] + extra
