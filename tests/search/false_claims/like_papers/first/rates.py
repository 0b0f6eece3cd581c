"""Rates that are false in the horizon, or in the number of experts or dimensions."""

import numpy as np

from bench_core import Box, CannotPlay, ExpertsLearner, Problem, claim
from tests.search.false_claims.like_papers.first.common import (
    LINE,
    Means,
    Steps,
    Ucb,
    Weights,
    fixed_arms_regret,
    growth,
    line_regret,
    positive_gaps,
    softmin,
    square_wave,
    two_experts,
)
from tests.search.false_claims.loops import cube_regret, experts_regret, linear_points, repeated


class MirrorDescentWithFallingSteps(Weights):
    """Claims O(√(t ln N)) with falling steps, but the entropy's divergence is unbounded."""

    def predict(self):
        return softmin(self.total)

    def update(self, losses):
        self.total += np.sqrt(self.log_n / self.t) * losses
        self.t += 1

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.sqrt(trace.rounds * self.log_n)

    @staticmethod
    def witness():
        def constant(t):
            losses = two_experts(np.repeat([1.0, -1.0], [t, 2 * t]))
            return experts_regret(MirrorDescentWithFallingSteps, losses) / np.sqrt(t)

        return growth(constant, 100, 1600)


class FallingRateClaimsSmallLosses(Weights):
    """Claims O(√(L* ln N) + ln N), but its rate falls even in rounds where nobody loses."""

    def step(self):
        return np.sqrt(self.log_n / self.t)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.sqrt(np.maximum(trace.comparator_loss, 0) * self.log_n) + self.log_n

    @staticmethod
    def witness():
        def constant(t):
            return experts_regret(
                FallingRateClaimsSmallLosses, two_experts(np.repeat([0.0, 1.0], t))
            )

        return growth(constant, 100, 1600)


class EuclideanWeightsClaimLogExperts(ExpertsLearner):
    """Claims Hedge's O(√(T ln N)) for projected descent, whose gradients have a norm of √N."""

    def __init__(self, problem):
        self.p, self.horizon = np.full(problem.dimension, 1 / problem.dimension), problem.horizon
        self.eta = 1 / np.sqrt(problem.dimension * problem.horizon)

    def predict(self):
        return self.p

    def update(self, losses):
        moved = self.p - self.eta * losses
        shifts = (np.cumsum(np.sort(moved)[::-1]) - 1) / np.arange(1, len(moved) + 1)
        self.p = np.maximum(moved - shifts.max(), 0.0)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), np.sqrt(self.horizon * np.log(1 + len(self.p))))

    @staticmethod
    def witness():
        def constant(experts):
            losses = repeated(np.arange(experts) > 0, 1000)
            return experts_regret(EuclideanWeightsClaimLogExperts, losses) / np.sqrt(
                np.log(1 + experts)
            )

        return growth(constant, 4, 64)


class UcbClaimsMinimax(Ucb):
    """Claims the minimax O(√(K t)) for UCB1, which gaps near √(ln t / t) exceed by √(ln t)."""

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        positive_gaps(trace)
        return np.sqrt(len(self.n) * trace.rounds)

    @staticmethod
    def witness():
        def constant(t):
            means = np.array([1, 1 - 2 * np.sqrt(np.log(t) / t)])
            return fixed_arms_regret(UcbClaimsMinimax, means, t) / np.sqrt(t)

        return growth(constant, 16, 50_000)


class CommitAfterRootT(Means):
    """Claims O(√(K T)) by exploring for that long, but misses gaps T^(-1/4), costing T^(3/4)."""

    may_draw = False

    def __init__(self, problem):
        super().__init__(problem)
        self.horizon, self.each = (
            problem.horizon,
            np.ceil(np.sqrt(problem.horizon / problem.dimension)),
        )

    def predict(self):
        return int(np.argmin(self.n)) if self.n.min() < self.each else int(np.argmax(self.s))

    def update(self, arm, reward):
        if self.n[arm] < self.each:
            self.n[arm] += 1
            self.s[arm] += reward

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        positive_gaps(trace)
        return np.full(len(trace.rounds), np.sqrt(len(self.n) * self.horizon))

    @staticmethod
    def witness():
        rng = np.random.default_rng(0)

        def constant(each):
            horizon, gap, pulls = 2 * each**2, 0.5 / np.sqrt(each), []
            for _ in range(300):
                learner = CommitAfterRootT(Problem(2, horizon))
                for luck in rng.random(2 * each):
                    arm = learner.predict()
                    learner.update(arm, float(luck < 0.5 + gap * arm))
                pulls.append(each + (horizon - 2 * each) * (learner.predict() == 0))
            return gap * np.mean(pulls) / np.sqrt(horizon)

        return growth(constant, 8, 128)


class DescentClipsOutliers(Steps):
    """Claims O(D G √t) with gradients clipped at twice their root mean square, a biased rule."""

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = 0.0

    def update(self, gradient):
        self.t += 1
        norm = np.sqrt((gradient**2).sum())
        self.squares += norm**2
        if norm > 0:
            kept = min(1.0, 2 * np.sqrt(self.squares / self.t) / norm)
            self.x = self.domain.project(
                self.x - kept * self.D / (self.G * np.sqrt(self.t)) * gradient
            )

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.D * self.G * np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        def constant(t):
            slopes = np.where(np.arange(t) % 25 == 0, 1.0, -0.025)
            return line_regret(DescentClipsOutliers, slopes) / np.sqrt(t)

        return growth(constant, 1000, 32_000)


class DiagonalStepsClaimNoDimension(Steps):
    """Claims O(side · G √t) for AdaGrad on a box, but Σ √(Σ g²) over the coordinates hides √d."""

    def __init__(self, problem):
        super().__init__(problem)
        if not isinstance(self.domain, Box):
            raise CannotPlay("needs a box")
        self.side, self.squares = self.domain.high - self.domain.low, np.zeros(problem.dimension)

    def update(self, gradient):
        self.squares += gradient**2
        self.x = self.domain.project(
            self.x - self.side * gradient / np.sqrt(2 * self.squares + 1e-300)
        )

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.side * self.G * np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        def constant(d):
            gradients = np.outer(square_wave(200, 1), np.full(d, d**-0.5))
            return cube_regret(DiagonalStepsClaimNoDimension, gradients, Box(d))

        return growth(constant, 2, 32)


class DescentTracksWithoutTuning(Steps):
    """Claims a dynamic regret of O(G √(T D (D + P))), which needs a step tuned to the path P."""

    @claim("dynamic_regret", up_to_constant=True)
    def rate(self, trace):
        return self.G * np.sqrt(self.horizon * self.D * (self.D + trace.path_length))

    @staticmethod
    def witness():
        def constant(root):
            slopes = square_wave(root**2, root)
            points = linear_points(DescentTracksWithoutTuning, slopes[:, None], LINE)
            path = np.abs(np.diff(slopes)).sum()
            return (points[:, 0] @ slopes + root**2) / (root * np.sqrt(2 + path))

        return growth(constant, 16, 128)
