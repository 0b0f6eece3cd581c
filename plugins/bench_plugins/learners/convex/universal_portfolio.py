import math
from itertools import combinations_with_replacement

import numpy as np

from bench_core import ConvexLearner, Count, Problem, Trace
from bench_core.maths import add_scaled, dot, set_scaled, softmin
from bench_plugins.learners.convex.markets import require_market

_TINY = 1e-300
"""Stands for a return of 0, whose logarithm would be infinite."""


class UniversalPortfolio(ConvexLearner):
    """Splits its wealth evenly among the constant rebalanced portfolios, and lets each one run.

    Rule: w is the mean of those portfolios, each weighted by its wealth. For two assets that is
    exact, and round t costs O(t). For more, the mean is over the M portfolios whose weights are
    multiples of 1 / k, with the largest k for which M ≤ `points`, and at least 1.

    Theorem: for two assets, regret ≤ ln(t + 1). For more, Cover's (N - 1) ln(t + 1) is not true
    of a grid, and regret ≤ ln M + Σ (max x / min x - 1)² / 8k. The sum is the most that the best
    portfolio loses, on average, when the shares of k assets drawn from it take its place.

    Hypotheses: a market.

    Source: Cover (1991), "Universal Portfolios"; the bound for two assets is from Cover and
    Ordentlich (1996), "Universal Portfolios with Side Information". The grid's is derived here.

    >>> from bench_core import play
    >>> outcome = play("universal-portfolio", "coin-market", horizon=50, compiled=False)
    >>> outcome.verdict, round(outcome.bound, 3)
    ('holds', 3.932)
    """

    compiled = True
    blockwise_bound = True

    def __init__(self, problem: Problem, points: Count = 2_000) -> None:
        require_market(problem)
        problem.require_room_for_matrix()
        size = problem.dimension
        self.is_exact, self.steps, self.round = size == 2, 1, 0
        if not self.is_exact:
            self.blockwise_bound = False
        while size > 2 and math.comb(self.steps + size, size - 1) <= points:
            self.steps += 1
        draws = combinations_with_replacement(range(size), self.steps)
        self.grid = np.column_stack([np.bincount(d, minlength=size) for d in draws]) / self.steps
        parts = problem.horizon + 1 if self.is_exact else self.grid.shape[1]
        # Minus the logarithm of each part of the wealth. The parts themselves would underflow.
        self.costs, self.shares = np.zeros(parts), np.zeros(parts)
        self.counts = np.arange(1.0, parts + 1)
        self.log_counts = np.log(self.counts)
        self.point = np.full(size, 1 / size)

    def predict(self) -> np.ndarray:
        return self.point

    def update(self, gradient: np.ndarray) -> None:
        """The gradient is -x / (w · x), and a factor common to all the parts changes nothing."""
        if self.is_exact:
            self.integrate(math.log(max(-gradient[0], _TINY)), math.log(max(-gradient[1], _TINY)))
        else:
            self.average(gradient)

    def integrate(self, first: float, second: float) -> None:
        """Part k is the wealth of the ways to hold the first asset in k of the t rounds so far."""
        t = self.round = self.round + 1
        if t >= len(self.costs):
            raise ValueError("universal-portfolio was played beyond its horizon")
        held_first, held_second = np.full(t + 1, -np.inf), np.full(t + 1, -np.inf)
        rising, before = self.log_counts[:t], self.costs[:t] + math.log(t + 1)
        set_scaled(held_first[1:], 1.0, first + rising - before)
        set_scaled(held_second[:t], 1.0, second + rising[::-1] - before)
        set_scaled(self.costs[: t + 1], -1.0, np.logaddexp(held_first, held_second))
        shares = softmin(self.costs[: t + 1], 1.0, self.shares[: t + 1])
        self.point[0] = dot(shares, self.counts[: t + 1]) / (t + 2)  # Laplace's rule of succession
        self.point[1] = 1 - self.point[0]

    def average(self, gradient: np.ndarray) -> None:
        """Each part is the wealth of one portfolio of the grid."""
        growth = np.full(len(self.costs), _TINY)
        for i in range(len(gradient)):
            add_scaled(growth, -gradient[i], self.grid[i])
        add_scaled(self.costs, -1.0, np.log(growth))
        softmin(self.costs, 1.0, self.shares)
        for i in range(len(gradient)):
            self.point[i] = dot(self.shares, self.grid[i])

    def bound(self, trace: Trace) -> np.ndarray:
        if self.is_exact:
            return np.log1p(trace.rounds)
        with np.errstate(divide="ignore"):
            spreads = np.ptp(trace.features, axis=1) / trace.features.min(axis=1)
        return math.log(len(self.costs)) + np.cumsum(spreads**2) / (8 * self.steps)
