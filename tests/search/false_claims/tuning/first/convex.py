import math

import numpy as np

from bench_core import Ball, Box, CannotPlay, Problem, Simplex, Trace, load_loss
from bench_plugins.learners.convex.adagrad import AdaGrad
from bench_plugins.learners.convex.coin_betting import CoinBetting
from bench_plugins.learners.convex.ftrl import FTRL
from bench_plugins.learners.convex.ogd import OnlineGradientDescent
from bench_plugins.learners.convex.online_newton_step import OnlineNewtonStep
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


def swing_then_push(swings: int, pushes: int) -> np.ndarray:
    return np.vstack([repeated([[1], [-1]], swings), repeated([1], pushes)])


class FtrlTenPercentSmall(FTRL):
    """The constant in FTRL's bound, which is tight, is 10% too small."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        return 0.9 * super().bound(trace)

    @staticmethod
    def witness() -> float:
        regret = cube_regret(FtrlTenPercentSmall, swing_then_push(975, 50), Ball(1))
        return regret / (0.9 * math.sqrt(2 * 2000))


class OgdClipsCoordinates(OnlineGradientDescent):
    """On a ball it clips each coordinate to the radius, which projects only in one dimension."""

    compiled = False

    def update(self, gradient: np.ndarray) -> None:
        if not isinstance(self.domain, Ball):
            super().update(gradient)
            return
        self.round += 1
        moved = self.point - self.scale / math.sqrt(self.round) * gradient
        self.point = np.clip(moved, -self.domain.radius, self.domain.radius)

    @staticmethod
    def witness() -> float:
        points = linear_points(OgdClipsCoordinates, repeated([0.6, 0.8], 5), Ball(2))
        assert np.linalg.norm(points, axis=1).max() > 1.1
        return math.inf


class AdaGradOneStepSize(AdaGrad):
    """AdaGrad with one step size for all coordinates claims the bound of the diagonal form."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, diagonal=False)
        if not isinstance(self.domain, Box):
            raise CannotPlay("needs a box")

    def bound(self, trace: Trace) -> np.ndarray:
        side = self.domain.high - self.domain.low
        return side * np.sqrt(2 * trace.coordinate_squared_gradients).sum(axis=1)

    @staticmethod
    def witness() -> float:
        gradients = swing_then_push(250, 0) * np.eye(25)[0]
        return cube_regret(AdaGradOneStepSize, gradients, Box(25)) / (2 * math.sqrt(2 * 500))


class CoinBettingNoLogarithm(CoinBetting):
    """Coin betting claims the constant of tuned gradient descent in place of its logarithm."""

    compiled = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, wealth=1.0)

    def bound(self, trace: Trace) -> np.ndarray:
        diameter = 2 * trace.comparator_norm
        return self.lipschitz * (1 + diameter * np.sqrt(2 * trace.rounds))

    @staticmethod
    def witness() -> float:
        regret = cube_regret(CoinBettingNoLogarithm, swing_then_push(1875, 250), Ball(1))
        return regret / (1 + 2 * math.sqrt(2 * 4000))


class StrongOgdStepOneRoundLate(StronglyConvexOGD):
    """The step is 1 / λ(t + 1), and the bound is still that for 1 / λt."""

    compiled = False

    def update(self, gradient: np.ndarray) -> None:
        self.round += 1
        self.descend(1 / (self.assumed * (self.round + 1)), gradient)

    @staticmethod
    def witness() -> float:
        centres = 0.25 * np.array([1, 3 / 2, 11 / 6, 25 / 12, 137 / 60])
        points = points_played(
            StrongOgdStepOneRoundLate, lambda t, w: w - centres[t], 5, Ball(1), strong_convexity=1.0
        )
        gradients = points[:, 0] - centres
        regret = np.sum(gradients**2 - (centres.mean() - centres) ** 2) / 2
        harmonic = np.sum(1 / np.arange(1, 6))
        return regret / (np.max(gradients**2) * harmonic / 2)


class NewtonStepAnyConvexLoss(OnlineNewtonStep):
    """The logarithmic bound is claimed for all convex losses, and not only exp-concave ones."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.is_exp_concave = True

    @staticmethod
    def witness() -> float:
        regret = cube_regret(NewtonStepAnyConvexLoss, swing_then_push(200, 100), Ball(1))
        gamma = 1 / 4
        return regret / ((1 + math.log(1 + 500 / 4)) / (2 * gamma))


class NewtonStepNoDimension(OnlineNewtonStep):
    """The bound for exp-concave losses is that of one dimension, whatever the dimension."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        growth = np.log1p(trace.rounds * (self.gamma * self.reach) ** 2)
        return np.minimum(super().bound(trace), (1 + growth) / (2 * self.gamma))

    @staticmethod
    def witness() -> float:
        features = repeated(np.repeat(np.eye(8), 2, axis=0), 25)
        targets = np.tile([1.0, -1.0], 200)
        points = points_played(
            NewtonStepNoDimension,
            lambda t, w: 2 * (w @ features[t] - targets[t]) * features[t],
            400,
            Ball(8),
            lipschitz=4.0,
            exp_concavity=1 / 8,
        )
        paid = np.sum((np.sum(points * features, axis=1) - targets) ** 2)
        loss_at_origin, gamma = 400, 1 / 16
        return (paid - loss_at_origin) / ((1 + math.log(1 + 400 / 4)) / (2 * gamma))


class SgdStepFloor(SGD):
    """The step stops falling at a quarter of the first, so the expected gap stops falling too."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        if not problem.stochastic:
            raise CannotPlay("needs i.i.d. rounds with a known risk")
        super().__init__(problem)

    def update(self, gradient: np.ndarray) -> None:
        self.round += 1
        step = self.scale * max(1 / math.sqrt(self.round), 0.25)
        self.domain.step_in_place(self.point, -step, gradient)

    @staticmethod
    def witness() -> float:
        rng, mean, gaps = np.random.default_rng(0), 0.2, []
        for _ in range(20):
            gradients = np.where(rng.random((2000, 1)) < (1 + mean) / 2, 1.0, -1.0)
            points = linear_points(
                SgdStepFloor, gradients, Box(1), stochastic=True, optimum_distance=2.0
            )
            gaps.append(mean * (points.mean() + 1))
        return cautious_mean(gaps) / (2 * math.sqrt(2 / 2000))


class UniversalPortfolioWrongPrior(UniversalPortfolio):
    """The uniform prior claims ½ ln(t + 1) + ln 2, the bound of the Dirichlet(½, ½) prior."""

    compiled = True

    def __init__(self, problem: Problem) -> None:
        if problem.dimension != 2:
            raise CannotPlay("needs two assets")
        super().__init__(problem)

    def bound(self, trace: Trace) -> np.ndarray:
        return np.log1p(trace.rounds) / 2 + math.log(2)

    @staticmethod
    def witness() -> float:
        returns = np.array([1.0, 0.5])
        points = points_played(
            UniversalPortfolioWrongPrior,
            lambda _, w: -returns / (w @ returns),
            200,
            Simplex(2),
            loss=load_loss("log"),
        )
        regret_to_cash = -np.log(points @ returns).sum()
        return regret_to_cash / (math.log(201) / 2 + math.log(2))
