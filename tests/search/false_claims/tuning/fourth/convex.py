import math

import numpy as np

from bench_core import Ball, Box, CannotPlay, ConvexLearner, Problem, Trace
from tests.search.false_claims.loops import cautious_mean, cube_regret, linear_points, repeated
from tests.search.false_claims.tuning.third.convex import Descent


class DescentProjectsOnlyItsOutput(Descent):
    """The point that it plays is projected, but the one from which it steps is not."""

    def predict(self) -> np.ndarray:
        return self.domain.project(self.point.copy())

    def update(self, gradient: np.ndarray) -> None:
        self.point = self.point - self.next_step() * gradient

    @staticmethod
    def witness() -> float:
        gradients = np.vstack([repeated([1], 25), repeated([-1], 75)])
        return cube_regret(DescentProjectsOnlyItsOutput, gradients, Ball(1)) / (3 * 10)


class DescentHalvesItsStepOnSchedule(Descent):
    """The step is also halved every 500 rounds, on the grounds that smaller steps are safer."""

    def next_step(self) -> float:
        return super().next_step() * 0.5 ** (self.round // 500)

    @staticmethod
    def witness() -> float:
        gradients = np.vstack([repeated([[-1], [1]], 1000), repeated([-1], 500)])
        gradients[0] = 1
        return cube_regret(DescentHalvesItsStepOnSchedule, gradients, Ball(1)) / (3 * 50)


class DescentSideForDiameter(Descent):
    """The domain's largest width along an axis stands for its diameter, in step and bound."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        axes = np.eye(problem.dimension)
        self.diameter = float(np.max(self.domain.support(axes) + self.domain.support(-axes)))

    @staticmethod
    def witness() -> float:
        gradients = np.random.default_rng(0).choice([-1, 1], (100, 36)) / 6
        return cube_regret(DescentSideForDiameter, gradients, Box(36)) / (3 * 10)


class AdaptiveStepLosesRootTwo(ConvexLearner):
    """The step D / √(2 Σ ‖g‖²) claims D √(Σ ‖g‖²), without the factor √2."""

    def __init__(self, problem: Problem) -> None:
        self.domain, self.diameter = problem.require_domain(), problem.require_diameter()
        self.point, self.squares = self.domain.start(), 0.0

    def predict(self) -> np.ndarray:
        return self.point

    def update(self, gradient: np.ndarray) -> None:
        self.squares += gradient @ gradient
        if self.squares > 0:
            step = self.diameter / math.sqrt(2 * self.squares)
            self.point = self.domain.project(self.point - step * gradient)

    def bound(self, trace: Trace) -> np.ndarray:
        return self.diameter * np.sqrt(trace.squared_gradients)

    @staticmethod
    def witness() -> float:
        gradients = np.vstack([[[1], [1]], repeated([[-1], [1]], 184), repeated([-1], 30)])
        return cube_regret(AdaptiveStepLosesRootTwo, gradients, Ball(1)) / (2 * 20)


class SgdFastRateWithoutCurvature(Descent):
    """It claims a gap of 2 D G (1 + ln t) / t, a rate that needs strong convexity."""

    bounded_quantity = "gap"
    in_expectation = True

    def __init__(self, problem: Problem) -> None:
        if not problem.stochastic:
            raise CannotPlay("needs i.i.d. rounds with a known risk")
        super().__init__(problem)

    def bound(self, trace: Trace) -> np.ndarray:
        return 2 * self.diameter * self.lipschitz * (1 + np.log(trace.rounds)) / trace.rounds

    @staticmethod
    def witness() -> float:
        rng, mean, gaps = np.random.default_rng(0), 0.15, []
        for _ in range(12):
            gradients = np.where(rng.random((3000, 1)) < (1 + mean) / 2, 1.0, -1.0)
            points = linear_points(SgdFastRateWithoutCurvature, gradients, Box(1), stochastic=True)
            gaps.append(mean * (points.mean() + 1))
        return cautious_mean(gaps) / (4 * (1 + math.log(3000)) / 3000)
