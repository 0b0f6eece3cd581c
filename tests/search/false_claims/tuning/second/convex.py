import math

import numpy as np

from bench_core import Ball, Box, CannotPlay, Problem, Simplex, Trace, load_loss
from bench_plugins.learners.convex.adagrad import AdaGrad
from bench_plugins.learners.convex.exponentiated_gradient import ExponentiatedGradient
from bench_plugins.learners.convex.ogd import OnlineGradientDescent
from bench_plugins.learners.convex.optimistic_ogd import OptimisticOGD
from bench_plugins.learners.convex.sgd import SGD
from bench_plugins.learners.convex.strongly_convex_ogd import StronglyConvexOGD
from bench_plugins.learners.convex.universal_portfolio import UniversalPortfolio
from tests.search.false_claims.loops import (
    cautious_mean,
    cube_regret,
    linear_points,
    points_played,
    repeated,
)


class ExponentiatedGradientSupNorm(ExponentiatedGradient):
    """The bound has ‖g‖∞ for the range of g, which is up to twice that when signs differ."""

    compiled = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        if not self.on_simplex:
            raise CannotPlay("needs a simplex")

    def bound(self, trace: Trace) -> np.ndarray:
        squares = np.cumsum(np.abs(trace.gradients).max(axis=1) ** 2)
        return self.cost / self.eta + self.eta / 8 * squares

    @staticmethod
    def witness() -> float:
        gradients = np.vstack([repeated([[1, -1], [-1, 1]], 200), repeated([1, -1], 100)]) / 2**0.5
        paid = np.sum(
            linear_points(ExponentiatedGradientSupNorm, gradients, Simplex(2)) * gradients
        )
        eta = math.sqrt(8 * math.log(2) / 500) / math.sqrt(2)
        return (paid - gradients.sum(axis=0).min()) / (math.log(2) / eta + eta / 8 * 500 / 2)


class OptimisticOgdVariationAlone(OptimisticOGD):
    """The bound drops the 4 G² that the step still has, which matters while gradients are small."""

    compiled = False

    def bound(self, trace: Trace) -> np.ndarray:
        changes = np.diff(trace.gradients, axis=0, prepend=0)
        return self.diameter * np.sqrt(2 * np.cumsum((changes**2).sum(axis=1)))

    @staticmethod
    def witness() -> float:
        regret = cube_regret(OptimisticOgdVariationAlone, repeated([0.05], 50), Ball(1))
        return regret / (2 * math.sqrt(2) * 0.05)


class OgdPathWithoutDiameter(OnlineGradientDescent):
    """The bound on dynamic regret charges P / η for the path, as if the diameter were 1."""

    compiled = False
    handles_delay = False

    def __init__(self, problem: Problem) -> None:
        diameter, lipschitz = problem.require_diameter(), problem.require_lipschitz()
        super().__init__(problem, step=diameter / (lipschitz * math.sqrt(problem.horizon)))
        self.bounded_quantity = "dynamic_regret"

    def bound(self, trace: Trace) -> np.ndarray:
        travel = self.domain.diameter**2 + 2 * trace.path_length
        return travel / (2 * self.scale) + self.scale * self.lipschitz**2 * trace.rounds / 2

    @staticmethod
    def witness() -> float:
        gradients = repeated([[1]] * 20 + [[-1]] * 20, 10)
        points = linear_points(OgdPathWithoutDiameter, gradients, Ball(1, 5.0))
        path, step = -5 * gradients, 10 / 20
        length = np.abs(np.diff(path, axis=0)).sum()
        claimed = (10**2 + 2 * length) / (2 * step) + step * 400 / 2
        return np.sum((points - path) * gradients) / claimed


class AdaGradMovingSum(AdaGrad):
    """Old squared gradients fade by 1% a round, as in RMSProp, and AdaGrad's bound is kept."""

    compiled = False

    def update(self, gradient: np.ndarray) -> None:
        self.squares *= 0.99
        super().update(gradient)

    @staticmethod
    def witness() -> float:
        regret = cube_regret(AdaGradMovingSum, repeated([[1], [-1]], 1500), Ball(1))
        return regret / (2 * math.sqrt(2 * 3000))


class StrongOgdStepWithoutModulus(StronglyConvexOGD):
    """The step is 1 / t for 1 / λt, and the bound is claimed for every λ."""

    compiled = False

    def update(self, gradient: np.ndarray) -> None:
        self.round += 1
        self.descend(1 / self.round, gradient)

    @staticmethod
    def witness() -> float:
        points = points_played(
            StrongOgdStepWithoutModulus,
            lambda _, w: 0.1 * (w - 1),
            100,
            Ball(1),
            strong_convexity=0.1,
        )
        regret, harmonic = np.sum(0.1 / 2 * (points - 1) ** 2), np.sum(1 / np.arange(1, 101))
        return regret / (0.1**2 * harmonic / (2 * 0.1))


class SgdNormalisesGradients(SGD):
    """Each gradient is scaled to the norm ρ, which biases the step when the noise is skewed."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        if not problem.stochastic:
            raise CannotPlay("needs i.i.d. rounds with a known risk")
        super().__init__(problem)
        self.lipschitz = problem.require_lipschitz()

    def update(self, gradient: np.ndarray) -> None:
        super().update(self.lipschitz / (np.linalg.norm(gradient) or 1.0) * gradient)

    @staticmethod
    def witness() -> float:
        rng, mean, gaps = np.random.default_rng(0), 0.3 * 1 - 0.7 * 0.1, []
        for _ in range(10):
            gradients = np.where(rng.random((400, 1)) < 0.3, 1.0, -0.1)
            points = linear_points(
                SgdNormalisesGradients, gradients, Box(1), stochastic=True, optimum_distance=2.0
            )
            gaps.append(mean * (points.mean() + 1))
        return cautious_mean(gaps) / (2 * math.sqrt(2 / 400))


class PortfolioGridClaimsCover(UniversalPortfolio):
    """A finite grid of portfolios claims (N - 1) ln(t + 1), the bound for the whole simplex."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        return (len(self.point) - 1) * np.log1p(trace.rounds)

    @staticmethod
    def witness() -> float:
        returns = repeated(0.1 + 0.9 * np.eye(16), 100)
        points = points_played(
            PortfolioGridClaimsCover,
            lambda t, w: -returns[t] / (w @ returns[t]),
            1600,
            Simplex(16),
            loss=load_loss("log"),
        )
        regret_to_even_shares = np.log(returns.mean(axis=1) / (points * returns).sum(axis=1)).sum()
        return regret_to_even_shares / (15 * math.log(1601))
