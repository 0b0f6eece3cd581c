"""Rates that are false in the horizon, the size or the gaps."""

import bisect
import math

import numpy as np

from bench_core import AdviceLearner, Ball, CoverageLearner, Regressor, claim
from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    Weights,
    fixed_arms_regret,
    growth,
    positive_gaps,
)
from tests.search.false_claims.like_papers.second.common import (
    StrongSteps,
    coverage_gap,
    curved_regret,
)
from tests.search.false_claims.loops import (
    advice_mistakes,
    experts_regret,
    linear_points,
    regression_regret,
    repeated,
)


class HedgeClaimsTheBestExpertsVariation(Weights):
    """Claims O(√(Q ln N) + ln N) in the best expert's variation Q, but pays for its own."""

    def __init__(self, problem):
        super().__init__(problem)
        self.variance = 0.0

    def step(self):
        return np.sqrt(self.log_n / (self.log_n + self.variance))

    def update(self, losses):
        weights = self.predict()
        self.variance += weights @ (losses - weights @ losses) ** 2
        super().update(losses)

    @claim(up_to_constant=True)
    def rate(self, trace):
        variations = trace.expert_squared_loss - trace.expert_loss**2 / trace.rounds[:, None]
        best = variations[np.arange(len(variations)), trace.expert_loss.argmin(axis=1)]
        return np.sqrt(np.maximum(best, 0) * self.log_n) + self.log_n

    @staticmethod
    def witness():
        def constant(horizon):
            # The first expert is the best, and its losses never vary.
            steady = 0.5 - 1 / horizon
            losses = repeated([[steady, 1], [steady, 0]], horizon // 2)
            return experts_regret(HedgeClaimsTheBestExpertsVariation, losses) / np.log(2)

        return growth(constant, 100, 3200)


class MajorityWithInverseSquareWeights(AdviceLearner):
    """Claims O(L* + ln N) mistakes with weights 1 / (1 + errors)², which shrink too slowly."""

    def __init__(self, problem):
        self.errors = np.zeros(problem.dimension)

    def predict(self, advice):
        weights = (1 + self.errors - self.errors.min()) ** -2
        return float(weights @ advice >= weights.sum() / 2)

    def update(self, advice, label):
        self.errors += advice != label

    @claim("mistakes", up_to_constant=True)
    def rate(self, trace):
        return trace.comparator_loss + np.log(1 + len(self.errors))

    @staticmethod
    def witness():
        def constant(experts):
            advice = repeated(np.arange(experts) > 0, 50)
            return advice_mistakes(MajorityWithInverseSquareWeights, advice) / np.log(1 + experts)

        return growth(constant, 4, 256)


class PolynomialBonusClaimsLogT(Means):
    """Claims O(Σ ln t / Δ) for the bonus √t / (K (1 + n)), which pulls each arm √t times."""

    may_draw = False

    def predict(self):
        bonuses = math.sqrt(self.t) / (len(self.n) * (1 + self.n))
        return int(np.argmax(self.s / np.maximum(self.n, 1) + bonuses))

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        return (1 + np.sum(1 / positive_gaps(trace))) * np.log(1 + trace.rounds)

    @staticmethod
    def witness():
        def constant(horizon):
            regret = fixed_arms_regret(PolynomialBonusClaimsLogT, np.array([1.0, 0.0]), horizon)
            return regret / (2 * np.log(1 + horizon))

        return growth(constant, 200, 10_000)


class KnockoutClaimsTheGapsToTheBest(Means):
    """Claims O(Σ ln T / Δ) for duels in turn, but a duel of two bad arms depends on their gap."""

    may_draw = False

    def __init__(self, problem):
        super().__init__(problem)
        self.champion, self.challenger, self.log = 0, 1, math.log(1 + problem.horizon)

    def predict(self):
        if self.challenger == len(self.n) or self.n[self.champion] <= self.n[self.challenger]:
            return self.champion
        return self.challenger

    def update(self, arm, reward):
        super().update(arm, reward)
        if arm == self.challenger:
            lead = self.s[arm] - self.s[self.champion]
            if abs(lead) > 2 * math.sqrt(self.n[arm] * self.log):
                self.champion = arm if lead > 0 else self.champion
                self.challenger += 1
                self.n[:] = self.s[:] = 0.0

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), (1 + np.sum(1 / positive_gaps(trace))) * self.log)

    @staticmethod
    def witness():
        def constant(second):
            means = np.array([0, second, 1])
            regret = fixed_arms_regret(KnockoutClaimsTheGapsToTheBest, means, 10_000)
            return regret / (2 + 1 / (1 - second))

        return growth(constant, 0.5, 0.1)


class StrongDescentClaimsNoLogarithm(StrongSteps):
    """Claims O(G² / μ), as T times the best stochastic rate, which does not hold for regret."""

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), self.G**2 / self.mu)

    @staticmethod
    def witness():
        def constant(horizon):
            slopes = np.tile([1.0, -1.0], horizon // 2)
            return curved_regret(StrongDescentClaimsNoLogarithm, slopes, 1.0) / 4

        return growth(constant, 20, 10_000)


class StepsFromTheMeanSquareCoordinate(Steps):
    """Claims O(D G √t), but averages the squares over the coordinates, so steps are √d too long."""

    def __init__(self, problem):
        super().__init__(problem)
        self.squares = 0.0

    def update(self, gradient):
        self.squares += np.mean(gradient**2)
        if self.squares > 0:
            self.eta = self.D / np.sqrt(2 * self.squares)
            super().update(gradient)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.D * self.G * np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        def constant(size):
            # The gradients sum to 0, so every fixed point loses 0.
            gradients = repeated([np.eye(size)[0], -np.eye(size)[0]], 1000)
            points = linear_points(StepsFromTheMeanSquareCoordinate, gradients, Ball(size))
            return np.sum(points * gradients)

        return growth(constant, 2, 32)


class ShardedRidgeKeepsItsPenalty(Regressor):
    """Claims O(Y² ln det) for the mean of √T ridges on shards, but each shrinks by the whole λ."""

    def __init__(self, problem):
        problem.require_room_for_matrix()
        shards, size = math.isqrt(problem.horizon), problem.dimension
        self.grams, self.moments = np.tile(np.eye(size), (shards, 1, 1)), np.zeros((shards, size))
        self.fits, self.largest, self.t = np.zeros((shards, size)), 0.0, 0

    def predict(self, x):
        return float(np.clip(np.mean(self.fits @ x), -self.largest, self.largest))

    def update(self, x, y):
        shard = self.t % len(self.fits)
        self.grams[shard] += np.outer(x, x)
        self.moments[shard] += y * x
        self.fits[shard] = np.linalg.solve(self.grams[shard], self.moments[shard])
        self.largest, self.t = max(self.largest, abs(y)), self.t + 1

    @claim(up_to_constant=True)
    def rate(self, trace):
        return trace.largest_target**2 * (1 + trace.log_determinant)

    @staticmethod
    def witness():
        def constant(horizon):
            features, targets = np.ones((horizon, 1)), np.ones(horizon)
            regret = regression_regret(ShardedRidgeKeepsItsPenalty, features, targets)
            return regret / (1 + np.log(1 + horizon))

        return growth(constant, 100, 2500)


class RunningQuantileWithoutExchangeability(CoverageLearner):
    """Claims a gap of O(1 / √t) for the quantile of past scores, which needs them exchangeable."""

    def __init__(self, problem):
        self.alpha, self.scores = problem.alpha, []

    def predict(self):
        rank = math.ceil((1 - self.alpha) * (len(self.scores) + 1))
        return self.scores[rank - 1] if rank <= len(self.scores) else math.inf

    def update(self, score):
        bisect.insort(self.scores, float(score))

    @claim(up_to_constant=True)
    def rate(self, trace):
        return 1 / np.sqrt(trace.rounds)

    @staticmethod
    def witness():
        def constant(horizon):
            gap = coverage_gap(RunningQuantileWithoutExchangeability, np.linspace(0, 1, horizon))
            return gap * np.sqrt(horizon)

        return growth(constant, 100, 1600)
