import math

import numpy as np

from bench_core import ExpertsLearner, NotApplicable, Problem, Trace
from bench_core.maths import decay, leaders, normalise, smallest, tied
from bench_plugins.learners.experts.totals import log_experts


class AdaHedge(ExpertsLearner):
    """Hedge that sets its rate from its own past, for losses of any scale.

    Rule: p ∝ exp(-η L) with η = ln N / Δ, where Δ sums each round's mixability gap: the
    learner's loss less the mix loss. While Δ = 0 it follows the leaders.

    Theorem: regret ≤ √(Σ s² ln N) + S (4/3 ln N + 2), where s is a round's range of losses and
    S the largest. Also regret ≤ 2 √(U ln N) + S (16/3 ln N + 2), where
    U = S (L⁺ - m)(m - L⁻) / (L⁺ - L⁻), and L⁺ and L⁻ sum each round's highest and lowest loss.
    The smaller is checked. Both follow from regret ≤ 2 √(V ln N) + S (4/3 ln N + 2), where V sums
    the variance of each round's losses under p. `variance = true` checks that one, for which the
    referee must hold the whole game.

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
        scale, log = trace.largest_range, self.log_experts
        if self.checks_variance:
            variance = np.cumsum(_variances(trace, self.plays_on))
            return 2 * np.sqrt(variance * log) + scale * (4 / 3 * log + 2)
        worst_case = np.sqrt(trace.squared_range * log) + scale * (4 / 3 * log + 2)
        first_order = 2 * np.sqrt(spread(trace) * log) + scale * (16 / 3 * log + 2)
        return np.minimum(worst_case, first_order)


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
