import math

import numpy as np

from bench_core import Ball, Problem, Simplex, Trace
from bench_plugins.learners.convex.adagrad import AdaGrad
from bench_plugins.learners.convex.coin_betting import CoinBetting
from bench_plugins.learners.convex.ftrl import FTRL
from tests.search.false_claims.loops import linear_points, repeated
from tests.search.false_claims.tuning.third.convex import Descent


def linear_regret(cls, gradients, domain) -> float:
    paid = np.sum(linear_points(cls, gradients, domain) * gradients)
    return paid + float(domain.support(-gradients.sum(axis=0)))


class DiagonalAdaGradProjectsPlainly(AdaGrad):
    """Each coordinate has its own step on any domain, but the projection ignores that metric."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, diagonal=False)
        self.diagonal, self.squares = True, np.zeros(problem.dimension)

    @staticmethod
    def witness() -> float:
        regret = linear_regret(DiagonalAdaGradProjectsPlainly, repeated([0.9, 0.1], 600), Ball(2))
        return regret / (2 * math.sqrt(2 * 600))


class DescentWithWarmRestarts(Descent):
    """The schedule of steps starts again every 1000 rounds, and the bound is that of one run."""

    def next_step(self) -> float:
        self.round %= 1000
        return super().next_step()

    @staticmethod
    def witness() -> float:
        regret = linear_regret(DescentWithWarmRestarts, repeated([[1], [-1]], 2500), Ball(1))
        return regret / (3 * math.sqrt(5000))


class DescentRejectsInfeasibleSteps(Descent):
    """A step that would leave the domain is skipped, which spares it the projection."""

    def update(self, gradient: np.ndarray) -> None:
        moved = self.point - self.next_step() * gradient
        if self.domain.contains(moved):
            self.point = moved

    @staticmethod
    def witness() -> float:
        gradients = np.vstack([repeated([1, 0], 4), repeated([0, 1], 96)])
        return linear_regret(DescentRejectsInfeasibleSteps, gradients, Ball(2)) / (3 * 10)


class CoinBettingStakesTheWholeMean(CoinBetting):
    """The sum of t coins is divided by t and not t + 1, so one bet can lose all its wealth."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.round = -1

    def bound(self, trace: Trace) -> np.ndarray:
        reach = trace.rounds * trace.comparator_norm
        return self.lipschitz * (1 + reach * np.sqrt(np.log1p(24 * reach**2) / trace.rounds))

    @staticmethod
    def witness() -> float:
        gradients = np.vstack([[[1]], repeated([-1], 99)])
        claimed = 1 + math.sqrt(100 * math.log1p(24 * 100**2))
        return linear_regret(CoinBettingStakesTheWholeMean, gradients, Ball(1)) / claimed


class FtrlRadiusIsHalfTheDiameter(FTRL):
    """The bound has D / 2 for the largest norm B, as if every domain were centred on 0."""

    def bound(self, trace: Trace) -> np.ndarray:
        return self.domain.diameter / 2 * self.lipschitz * np.sqrt(2 * trace.rounds)

    @staticmethod
    def witness() -> float:
        swing, push = np.tile([0.25, -0.25], 8), -np.eye(16)[0]
        gradients = np.vstack([repeated([swing, -swing], 180), repeated(push, 40)])
        return linear_regret(FtrlRadiusIsHalfTheDiameter, gradients, Simplex(16)) / 20
