import math

import numpy as np

from bench_core import ExpertsLearner, NotApplicable, Problem, Trace, claim
from bench_core.maths import decay, leaders, normalise, smallest, squares, tied
from bench_plugins.learners.experts.totals import log_experts
from bench_plugins.learners.lemmas import COSTLY, FURTHER


class AdaHedge(ExpertsLearner):
    """Hedge that sets its rate from its own past, for losses of any scale.

    Rule: p ∝ exp(-η L) with η = ln N / Δ, where Δ sums each round's mixability gap: the
    learner's loss less the mix loss. While Δ = 0 it follows the leaders.

    Theorem: regret ≤ √(Σ s² ln N) + S (4/3 ln N + 2), where s is a round's range of losses and
    S the largest. Also regret ≤ 2 √(U ln N) + S (16/3 ln N + 2), where
    U = S (L⁺ - m)(m - L⁻) / (L⁺ - L⁻), and L⁺ and L⁻ sum each round's highest and lowest loss.
    `bound` is the smaller. Both follow from regret ≤ 2 √(V ln N) + S (4/3 ln N + 2), where V sums
    the variance of each round's losses under p. That is the claim `second_order`. `variance = true`
    makes it `bound`, in a game of any size.

    Hypotheses: none.

    Source: de Rooij, van Erven, Grünwald and Koolen (2014), "Follow the leader if you can, hedge
    if you must".

    >>> from bench_core import play
    >>> round(play("adahedge", "leader-trap", horizon=1000).regret, 3)
    13.17
    """

    compiled = True
    tuning_free = True
    loss_range = None
    blockwise_bound = True

    def __init__(self, problem: Problem, variance: bool = False) -> None:
        self.checks_variance, self.plays_on = variance, problem.setting
        if variance:
            self.blockwise_bound = False
        self.log_experts = log_experts(problem)
        self.total = np.zeros(problem.dimension)
        self.weights = np.full(problem.dimension, 1 / problem.dimension)
        self.gap = 0.0
        self.potential = 0.0

    def predict(self) -> np.ndarray:
        return self.weights

    def update(self, losses: np.ndarray) -> None:
        self.gap += self.absorb(losses, self.gap / self.log_experts)
        self.potential = self.reweigh(self.gap / self.log_experts)

    def absorb(self, losses: np.ndarray, temperature: float) -> float:
        """Add a round's losses to the totals, and return its mixability gap at this 1/η."""
        lowest, paid = smallest(losses), 0.0
        for i in range(len(losses)):
            excess = 0.0 if tied(losses[i], lowest) else losses[i] - lowest
            paid += self.weights[i] * excess
            self.total[i] += excess
        before, after = self.potential + paid, self.reweigh(temperature)
        return 0.0 if temperature == 0 and tied(before, after) else max(before - after, 0.0)

    def reweigh(self, temperature: float) -> float:
        """Set the weights, and return the total mix loss: -ln(mean exp(-η L)) / η."""
        least = smallest(self.total)
        if temperature == 0:
            leaders(self.total, self.weights)
            return least
        mass = 0.0
        for i in range(len(self.total)):
            self.weights[i] = decay((least - self.total[i]) / temperature)
            mass += self.weights[i]
        normalise(self.weights)
        return least - temperature * math.log(mass / len(self.total))

    def bound(self, trace: Trace) -> np.ndarray:
        if self.checks_variance:
            return self.from_variances(trace, _variances(trace, self.plays_on))
        return np.minimum(self.worst_case(trace), self.first_order(trace))

    @claim(**FURTHER)
    def worst_case(self, trace: Trace) -> np.ndarray:
        """regret ≤ √(Σ s² ln N) + S (4/3 ln N + 2)."""
        log = self.log_experts
        return np.sqrt(trace.squared_range * log) + trace.largest_range * (4 / 3 * log + 2)

    @claim(**FURTHER)
    def first_order(self, trace: Trace) -> np.ndarray:
        """regret ≤ 2 √(U ln N) + S (16/3 ln N + 2)."""
        log = self.log_experts
        return 2 * np.sqrt(spread(trace) * log) + trace.largest_range * (16 / 3 * log + 2)

    @claim(reads=["weights"], **COSTLY)
    def second_order(self, trace: Trace) -> np.ndarray:
        """regret ≤ 2 √(V ln N) + S (4/3 ln N + 2)."""
        weights = trace.state["weights"]
        deviations = trace.losses - (weights * trace.losses).sum(axis=1, keepdims=True)
        return self.from_variances(trace, (weights * squares(deviations)).sum(axis=1))

    def from_variances(self, trace: Trace, variances: np.ndarray) -> np.ndarray:
        log = self.log_experts
        return 2 * np.sqrt(np.cumsum(variances) * log) + trace.largest_range * (4 / 3 * log + 2)


def spread(trace: Trace) -> np.ndarray:
    """The theorem's U."""
    above = np.maximum(trace.highest_loss - trace.comparator_loss, 0)
    below = np.maximum(trace.comparator_loss - trace.lowest_loss, 0)
    return trace.largest_range * above * below / np.where(above + below > 0, above + below, 1)


def _variances(trace: Trace, setting: str | None) -> np.ndarray:
    """The variance of each round's losses under the learner's weights."""
    if setting == "advice":  # `plays` holds predictions there, but every loss is 0 or 1
        return np.maximum(trace.paid * (1 - trace.paid), 0)
    if setting == "forecast" and np.isnan(trace.advice).any():
        raise NotApplicable("the variance needs every expert's forecast in every round")
    return (trace.plays * (trace.losses - trace.paid[:, None]) ** 2).sum(axis=1)
