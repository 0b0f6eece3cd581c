from typing import Annotated

import numpy as np

from bench_core import Candidates, Positive, Problem, Trace
from bench_core.maths import add_scaled, dot, set_scaled
from bench_plugins.learners.convex.overflow import keep_finite
from bench_plugins.learners.convex.projected import ProjectedLearner


class CoinBetting(ProjectedLearner):
    """Bets a share of its wealth on the gradients, needing neither a step size nor a radius.

    Rule: with gradients divided by G, bet z = -(θ / t) (ε - Σ g · z), where θ sums the past
    gradients and ε = `wealth`. On a bounded domain it plays Π(z), and drops the part of a
    gradient that would push z further out, which keeps the bound.

    Theorem: for every u in the domain, regret ≤ G (ε + ‖u‖ √(t ln(1 + 24 t² ‖u‖² / ε²))). It
    is checked at the best u, whose norm counts as the domain's radius if the losses are linear.

    Hypotheses: convex losses, and gradients of norm at most G. The domain may be the whole
    space: a sequence's `comparator_norm` then sets ‖u‖, which the learner is not told.

    Source: Orabona and Pál (2016), "Coin betting and parameter-free online learning"; the
    reduction to a domain is from Cutkosky (2020).

    >>> from bench_core import play
    >>> play("coin-betting", "drifting-gradients").verdict
    'holds'
    >>> far = play("coin-betting", {"use": "orthogonal", "comparator_norm": 100}, horizon=100)
    >>> far.verdict, round(far.bound)
    ('holds', 4648)
    """

    blockwise_bound = True

    def __init__(
        self, problem: Problem, wealth: Annotated[Positive, Candidates(0.1, 1.0, 10.0)] = 1.0
    ) -> None:
        super().__init__(problem)
        self.lipschitz = problem.require_lipschitz()
        self.wealth = self.endowment = wealth
        self.bet, self.gradient_sum, self.coin, self.outward = np.zeros((4, problem.dimension))

    def update(self, gradient: np.ndarray) -> None:
        set_scaled(self.coin, 1 / self.lipschitz, gradient)
        set_scaled(self.outward, 1.0, self.bet)
        add_scaled(self.outward, -1.0, self.point)
        push, squared_distance = dot(self.coin, self.outward), dot(self.outward, self.outward)
        if push < 0 and squared_distance > 1e-18 * dot(self.bet, self.bet):
            add_scaled(self.coin, -push / squared_distance, self.outward)
        self.wealth -= dot(self.coin, self.bet)
        add_scaled(self.gradient_sum, 1.0, self.coin)
        self.round += 1
        set_scaled(self.bet, -self.wealth / (self.round + 1), self.gradient_sum)
        set_scaled(self.point, 1.0, self.bet)
        self.domain.project_in_place(self.point)
        keep_finite(self.point)

    def bound(self, trace: Trace) -> np.ndarray:
        norm, rounds = trace.comparator_norm, trace.rounds
        growth = np.log1p(24 * (rounds * norm / self.endowment) ** 2)
        return self.lipschitz * (self.endowment + norm * np.sqrt(rounds * growth))
