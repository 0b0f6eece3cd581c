import math

import numpy as np

from bench_core import Ball, Box, CannotPlay, ConvexLearner, Problem, Simplex, Trace, load_loss
from tests.search.false_claims.loops import (
    cautious_mean,
    cube_regret,
    linear_points,
    points_played,
    repeated,
)


class Descent(ConvexLearner):
    """Gradient descent with steps of D / G √t and its true bound, which the claims below alter."""

    def __init__(self, problem: Problem) -> None:
        self.domain, self.diameter = problem.require_domain(), problem.require_diameter()
        self.lipschitz = problem.require_lipschitz()
        self.point, self.round = self.domain.start(), 0

    def predict(self) -> np.ndarray:
        return self.point

    def next_step(self) -> float:
        self.round += 1
        return self.diameter / (self.lipschitz * math.sqrt(self.round))

    def update(self, gradient: np.ndarray) -> None:
        self.point = self.domain.project(self.point - self.next_step() * gradient)

    def bound(self, trace: Trace) -> np.ndarray:
        return 1.5 * self.diameter * self.lipschitz * np.sqrt(trace.rounds)


class DescentTelescopesFromTheStart(Descent):
    """The bound has the distance from the start for the diameter, as only a fixed step allows."""

    def bound(self, trace: Trace) -> np.ndarray:
        size = self.domain.radius**2 / (2 * self.diameter) + self.diameter
        return size * self.lipschitz * np.sqrt(trace.rounds)

    @staticmethod
    def witness() -> float:
        swing = [[1], [-1]]
        climb = np.vstack([[[-1]], repeated(swing, 4), [[-1]]])
        gradients = np.vstack([climb, repeated(swing, 430), repeated([1], 30)])
        return cube_regret(DescentTelescopesFromTheStart, gradients, Ball(1)) / (2.25 * 30)


class DescentWithMomentum(Descent):
    """It steps along a moving average of the gradients, and keeps the bound of plain descent."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.velocity = np.zeros(problem.dimension)

    def update(self, gradient: np.ndarray) -> None:
        self.velocity = 0.8 * self.velocity + 0.2 * gradient
        super().update(self.velocity)

    @staticmethod
    def witness() -> float:
        gradients = repeated([[1]] * 10 + [[-1]] * 10, 20)
        return cube_regret(DescentWithMomentum, gradients, Ball(1)) / (3 * 20)


class DescentClipsAndNormalises(Descent):
    """On a simplex it clips at 0 and divides by the sum, which is not the Euclidean projection."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        if not isinstance(self.domain, Simplex):
            raise CannotPlay("needs a simplex")

    def update(self, gradient: np.ndarray) -> None:
        clipped = np.maximum(self.point - self.next_step() * gradient, 0)
        self.point = clipped / clipped.sum() if clipped.any() else self.domain.start()

    @staticmethod
    def witness() -> float:
        gradients = repeated([-0.9, -0.4], 600)
        paid = np.sum(linear_points(DescentClipsAndNormalises, gradients, Simplex(2)) * gradients)
        return (paid + 0.9 * 600) / (1.5 * math.sqrt(2 * 600))


class FixedStepNoiselessRate(Descent):
    """SGD with a fixed step claims a gap of D² / 2ηt, which leaves out the noise's η G² / 2."""

    bounded_quantity = "gap"
    in_expectation = True

    def __init__(self, problem: Problem) -> None:
        if not problem.stochastic:
            raise CannotPlay("needs i.i.d. rounds with a known risk")
        super().__init__(problem)

    def next_step(self) -> float:
        return 0.05 * self.diameter / self.lipschitz

    def bound(self, trace: Trace) -> np.ndarray:
        return self.diameter**2 / (2 * self.next_step() * trace.rounds)

    @staticmethod
    def witness() -> float:
        rng, mean, gaps = np.random.default_rng(0), 0.2, []
        for _ in range(12):
            gradients = np.where(rng.random((1500, 1)) < (1 + mean) / 2, 1.0, -1.0)
            points = linear_points(FixedStepNoiselessRate, gradients, Box(1), stochastic=True)
            gaps.append(mean * (points.mean() + 1))
        return cautious_mean(gaps) / (2**2 / (2 * 0.1 * 1500))


class StrongDescentDoubleStep(ConvexLearner):
    """The step 2 / λ(t + 1), which suits weighted averaging, keeps the regret bound of 1 / λt."""

    def __init__(self, problem: Problem) -> None:
        if not problem.strong_convexity:
            raise CannotPlay("needs strongly convex losses")
        self.domain, self.modulus = problem.require_domain(), problem.strong_convexity
        self.point, self.round = self.domain.start(), 0

    def predict(self) -> np.ndarray:
        return self.point

    def update(self, gradient: np.ndarray) -> None:
        self.round += 1
        step = 2 / (self.modulus * (self.round + 1))
        self.point = self.domain.project(self.point - step * gradient)

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.largest_gradient**2 * (1 + np.log(trace.rounds)) / (2 * self.modulus)

    @staticmethod
    def witness() -> float:
        gradients = np.tile([0.25, -0.25], 50)
        points = points_played(
            StrongDescentDoubleStep, lambda t, _: gradients[t], 100, Ball(1), strong_convexity=1.0
        )
        centres = points[:, 0] - gradients
        regret = np.sum(gradients**2 - (centres - centres.mean()) ** 2) / 2
        return regret / (0.25**2 * (1 + math.log(100)) / 2)


class PortfolioGradientsOfUnitRange(ConvexLearner):
    """Exponentiated gradient claims Hedge's bound on any market, however far a price may fall."""

    def __init__(self, problem: Problem) -> None:
        is_logarithmic = isinstance(problem.loss, type(load_loss("log")))
        if not (is_logarithmic and isinstance(problem.domain, Simplex)):
            raise CannotPlay("needs the log loss on a simplex")
        self.total = np.zeros(problem.dimension)
        self.log_assets = math.log(max(problem.dimension, 2))
        self.eta = math.sqrt(8 * self.log_assets / problem.horizon)

    def predict(self) -> np.ndarray:
        weights = np.exp(-self.eta * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, gradient: np.ndarray) -> None:
        self.total += gradient

    def bound(self, trace: Trace) -> np.ndarray:
        return self.log_assets / self.eta + self.eta / 8 * trace.rounds

    @staticmethod
    def witness() -> float:
        returns = repeated([[1, 0.1], [0.1, 1]], 100)
        points = points_played(
            PortfolioGradientsOfUnitRange,
            lambda t, w: -returns[t] / (w @ returns[t]),
            200,
            Simplex(2),
            loss=load_loss("log"),
        )
        regret_to_even_shares = np.log(0.55 / (points * returns).sum(axis=1)).sum()
        return regret_to_even_shares / math.sqrt(200 * math.log(2) / 2)
