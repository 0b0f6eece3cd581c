import math

import numpy as np

from bench_core import ConvexLearner, Domain, Problem, Trace
from bench_core.maths import add_outer, add_scaled, dot, set_product, set_scaled, softmin


class MetaGrad(ConvexLearner):
    """Runs a Newton step for each of many rates, to gain from any curvature without being told.

    Rule: for i from 0 to K = ⌈log₂(T) / 2⌉, a copy with rate η_i = 2^-i / (5 D G) takes Newton
    steps on the surrogate loss -η r + η² r², where r = (w - u) · g at its point u, and w is the
    point played. Its metric is I / D² + 2 η² Σ g gᵀ. Play the copies' mean, with weights
    ∝ η_i π_i exp(-their surrogate losses) and the prior π_i = (1 + 1 / (K + 1)) / ((i + 1)(i + 2)).

    Theorem: for any u in d dimensions, Σ r is at most the least, over i, of
    η_i Σ r² + (ln(1 / π_i) + 1/2 + (d / 2) ln(1 + 2 η_i² D² Σ ‖g‖² / d)) / η_i. It is checked at
    the best u of the whole game, where Σ r, the `linearised_regret`, ends at or above the regret.
    The referee holds the whole game for that.

    Hypotheses: convex losses, a domain of diameter D, and gradients of norm at most G.

    Source: van Erven and Koolen (2016), "MetaGrad: multiple learning rates in online learning",
    the full version. The bound adds their two lemmas, for the mixture and for a copy.

    >>> from bench_core import play
    >>> play("metagrad", "noisy-median", horizon=200).verdict
    'holds'
    """

    compiled = True
    bounded_quantity = "linearised_regret"

    def __init__(self, problem: Problem) -> None:
        self.diameter, lipschitz = problem.require_diameter(), problem.require_lipschitz()
        ranks = np.arange(math.ceil(math.log2(problem.horizon) / 2) + 1)
        # Each copy keeps two matrices, and all of them together must fit.
        side = math.ceil(problem.dimension * math.sqrt(len(ranks)))
        Problem(side, problem.horizon).require_room_for_matrix()
        self.rates = 0.5**ranks / (5 * self.diameter * lipschitz)
        self.prior = (1 + 1 / len(ranks)) / ((ranks + 1) * (ranks + 2))
        self.copies = [_Newton(problem.require_domain(), float(rate)) for rate in self.rates]
        self.costs, self.weights = -np.log(self.prior * self.rates), np.zeros(len(ranks))
        self.point = problem.require_domain().start()

    def predict(self) -> np.ndarray:
        return self.point

    def update(self, gradient: np.ndarray) -> None:
        paid = dot(self.point, gradient)
        for i in range(len(self.copies)):
            gain = self.rates[i] * (paid - dot(self.copies[i].point, gradient))
            self.costs[i] += gain * gain - gain
            self.copies[i].step(gradient, gain)
        softmin(self.costs, 1.0, self.weights)
        self.point[:] = 0.0
        for i in range(len(self.copies)):
            add_scaled(self.point, self.weights[i], self.copies[i].point)

    def linearised_regret(self, trace: Trace) -> np.ndarray:
        return np.cumsum(_instant_regrets(trace))

    def bound(self, trace: Trace) -> np.ndarray:
        variance, dimension = np.cumsum(_instant_regrets(trace) ** 2), len(self.point)
        rates, prior = self.rates[:, None], self.prior[:, None]
        growth = np.log1p(2 * (rates * self.diameter) ** 2 * trace.squared_gradients / dimension)
        cost = 0.5 + dimension / 2 * growth - np.log(prior)
        return (rates * variance + cost / rates).min(axis=0)


def _instant_regrets(trace: Trace) -> np.ndarray:
    return ((trace.plays - trace.comparator) * trace.gradients).sum(axis=1)


class _Newton:
    """The copy for one rate. Its matrices are in units of D, so that they start as I."""

    def __init__(self, domain: Domain, rate: float) -> None:
        self.domain, self.point, self.rate = domain, domain.start(), rate
        self.metric, self.inverse = np.eye(domain.dimension), np.eye(domain.dimension)
        self.scaled, self.direction = np.zeros((2, domain.dimension))

    def step(self, gradient: np.ndarray, gain: float) -> None:
        """`gain` is η r, so the surrogate's gradient is η (1 - 2 gain) g."""
        scaled, direction = self.scaled, self.direction
        set_scaled(scaled, self.rate * self.domain.diameter, gradient)
        set_product(direction, self.inverse, scaled)
        shrink = 1 / (1 + 2 * dot(scaled, direction))
        add_outer(self.metric, 2.0, scaled)
        add_outer(self.inverse, -2 * shrink, direction)
        add_scaled(self.point, -self.domain.diameter * (1 - 2 * gain) * shrink, direction)
        set_scaled(self.point, 1.0, self.domain.project_in_metric(self.point, self.metric))
