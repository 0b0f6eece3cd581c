import math
from typing import Annotated

import numpy as np

from bench_core import Candidates, ExpertsLearner, Positive, Problem, Trace, claim
from bench_core.maths import add_scaled, softmin
from bench_plugins.learners.lemmas import COSTLY
from bench_plugins.learners.prior import prior_weights


class Hedge(ExpertsLearner):
    """Exponential weights with a fixed rate.

    Rule: p ∝ exp(-η L), where L is each expert's total loss. By default η = √(8 ln N / T).
    Given a `prior` π, p ∝ π exp(-η L).

    Theorem: regret ≤ ln N / η + η t / 8. With the default rate that is √(T ln N / 2) at the
    horizon; √(t ln N / 2) is not a bound at earlier rounds. Under a `delay`, t + 2 O stands for
    t in the bound and for T in the rate, where O sums each round's outstanding feedback. With
    a prior, the regret to each expert i has ln(1 / π_i) for ln N.

    Lemma: each round's loss exceeds the mix loss, -ln(Σ p_i exp(-η ℓ_i)) / η, by at most η / 8.
    The mix losses sum to at most the best expert's loss plus ln N / η, which proves the theorem.

    Hypotheses: losses in [0, 1].

    Source: Freund and Schapire (1997), "A decision-theoretic generalization of on-line learning
    and an application to boosting"; this bound is in Cesa-Bianchi and Lugosi (2006). Each
    update that is missing changes a round's loss by at most η / 4, which gives the delay's term.

    >>> from bench_core import play
    >>> round(play("hedge", "leader-trap", horizon=1000).regret, 3)
    9.548
    """

    compiled = True
    handles_delay = True
    prior_costs: np.ndarray | None = None
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        eta: Annotated[Positive, Candidates(0.03, 0.1, 0.3, 1.0, 3.0)] | None = None,
        prior: list[Positive] | None = None,
    ) -> None:
        self.total, self.weights = np.zeros(problem.dimension), np.zeros(problem.dimension)
        self.delay = min(problem.delay, problem.horizon)
        rounds = problem.horizon + self.delay * (2 * problem.horizon - self.delay - 1)  # T + 2 O
        # One expert counts as two, which keeps the rate above 0.
        self.eta = eta or math.sqrt(8 * math.log(max(problem.dimension, 2)) / rounds)
        if prior is not None:
            self.prior_costs = -np.log(prior_weights(prior, problem))
            self.total += self.prior_costs / self.eta

    def predict(self) -> np.ndarray:
        return softmin(self.total, self.eta, self.weights)

    def update(self, losses: np.ndarray) -> None:
        add_scaled(self.total, 1.0, losses)

    def bound(self, trace: Trace) -> np.ndarray:
        rounds = trace.rounds + 2 * trace.total_outstanding if self.delay else trace.rounds
        if self.prior_costs is not None:
            return self.prior_costs / self.eta + self.eta / 8 * rounds[:, None]
        return math.log(len(self.total)) / self.eta + self.eta / 8 * rounds

    @claim("mixability_gap", **COSTLY)
    def lemma(self, trace: Trace) -> float:
        """Hoeffding's lemma: each round's loss exceeds its mix loss by at most η / 8."""
        return self.eta / 8

    def mixability_gap(self, trace: Trace) -> np.ndarray:
        """The mix loss is that of the rule's weights, which come from the referee's own record."""
        costs = self.eta * (trace.expert_loss - trace.losses)
        costs += 0.0 if self.prior_costs is None else self.prior_costs
        costs -= costs.min(axis=1, keepdims=True)
        shrinking = _log_total(costs + self.eta * trace.losses) - _log_total(costs)
        return trace.paid + shrinking / self.eta


def _log_total(costs: np.ndarray) -> np.ndarray:
    """ln Σ exp(-cost) in each round."""
    least = costs.min(axis=1)
    return np.log(np.exp(least[:, None] - costs).sum(axis=1)) - least
