"""Rates that are false in the horizon, or in the number of experts, arms or dimensions."""

import numpy as np

from bench_core import Ball, Classifier, NotApplicable, Regressor, claim
from tests.search.false_claims.like_papers.first.common import (
    Steps,
    Weights,
    growth,
    line_regret,
    positive_gaps,
    two_experts,
)
from tests.search.false_claims.loops import (
    arms_pulled,
    classifier_mistakes,
    experts_paid,
    experts_regret,
    linear_points,
    regression_regret,
    repeated,
)

from .common import Exp3


class SharingClaimsIntervalsWithoutLogT(Weights):
    """Claims O(√(T ln N)) on every interval, but a weight takes ln T / η to recover from 1 / T."""

    def __init__(self, problem):
        super().__init__(problem)
        self.p = np.full(problem.dimension, 1 / problem.dimension)
        self.eta = np.sqrt(8 * self.log_n / problem.horizon)

    def predict(self):
        return self.p

    def update(self, losses):
        weights, share = self.p * np.exp(-self.eta * losses), 1 / self.horizon
        self.p = (1 - share) * weights / weights.sum() + share / len(weights)

    @claim("interval_regret", up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), np.sqrt(self.horizon * self.log_n))

    @staticmethod
    def witness():
        def constant(half):
            losses = two_experts(np.repeat([1.0, -1.0], half))
            paid = experts_paid(SharingClaimsIntervalsWithoutLogT, losses)
            return paid[half:].sum() / np.sqrt(half)

        return growth(constant, 16, 16_384)


class TreeOfPairsClaimsRootLog(Weights):
    """Claims O(√(T ln N)) for a tree of two-way Hedges, but its log N levels each add √T."""

    def __init__(self, problem):
        super().__init__(problem)
        self.eta = np.sqrt(8 * np.log(2) / problem.horizon)
        self.leaves = 1 << (problem.dimension - 1).bit_length()
        # Node i has the children 2 i and 2 i + 1. Spare leaves repeat the first experts.
        self.owners = np.arange(self.leaves) % problem.dimension
        self.lead = np.zeros(self.leaves)

    def predict(self):
        left, weights = (1 + np.tanh(self.eta * self.lead / 2)) / 2, np.ones(1)
        while len(weights) < self.leaves:
            level = left[len(weights) : 2 * len(weights)]
            weights = np.column_stack((weights * level, weights * (1 - level))).ravel()
        return np.bincount(self.owners, weights)

    def update(self, losses):
        left, values = (1 + np.tanh(self.eta * self.lead / 2)) / 2, losses[self.owners]
        while len(values) > 1:
            first, stop = len(values) // 2, len(values)
            ahead = values[1::2] - values[::2]
            self.lead[first:stop] += ahead
            values = values[1::2] - left[first:stop] * ahead

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), np.sqrt(self.horizon * self.log_n))

    @staticmethod
    def witness():
        def constant(experts):
            losses = repeated(np.arange(experts) > 0, 1000)
            return experts_regret(TreeOfPairsClaimsRootLog, losses) / np.sqrt(np.log(experts))

        return growth(constant, 2, 256)


class FrankWolfeClaimsRootT(Steps):
    """Claims O(D G √T) for online Frank-Wolfe, whose regulariser alone costs T^(3/4)."""

    def __init__(self, problem):
        super().__init__(problem)
        self.total, self.anchor = np.zeros(problem.dimension), self.domain.start()
        self.eta = self.D / (self.G * self.horizon**0.75)

    def update(self, gradient):
        self.t += 1
        self.total += gradient
        vertex = self.domain.furthest(self.anchor - self.x - self.eta * self.total)
        self.x = self.x + (vertex - self.x) / np.sqrt(self.t)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), self.D * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        return growth(
            lambda t: line_regret(FrankWolfeClaimsRootT, np.ones(t)) / np.sqrt(t), 256, 16_384
        )


class RandomCoordinateClaimsNoDimension(Steps):
    """Claims O(D G √T) from one random coordinate a round, an estimate of variance d G²."""

    def __init__(self, problem):
        super().__init__(problem)
        self.rng = problem.rng

    def update(self, gradient):
        chosen, estimate = self.rng.integers(len(gradient)), np.zeros(len(gradient))
        estimate[chosen] = len(gradient) * gradient[chosen]
        self.x = self.domain.project(self.x - self.eta * estimate)

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), self.D * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        def constant(d):
            gradients = np.full((10_000, d), d**-0.5)
            points = linear_points(RandomCoordinateClaimsNoDimension, gradients, Ball(d))
            return np.sum(points * gradients) + len(gradients)

        return growth(constant, 2, 16)


class Exp3ClaimsBothWorlds(Exp3):
    """Claims O(Σ ln T / Δ) on i.i.d. arms, but its rate needs √T rounds to drop any arm."""

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        limit = (1 + (1 / positive_gaps(trace)).sum()) * np.log(2 + self.horizon)
        return np.full(len(trace.rounds), limit)

    @staticmethod
    def witness():
        rng = np.random.default_rng(0)

        def constant(horizon):
            rewards = repeated([1, 0], horizon)
            pulls = [arms_pulled(Exp3ClaimsBothWorlds, rewards, rng).sum() for _ in range(4)]
            return np.mean(pulls) / np.log(2 + horizon)

        return growth(constant, 100, 6400)


class Exp3WithAFloorOnEachArm(Exp3):
    """Claims O(√(K T ln K)) with a chance of at least 1 / √T for each arm, which costs K √T."""

    def predict(self):
        arms = len(self.total)
        share = min(1.0, arms / np.sqrt(self.horizon))
        return (1 - share) * super().predict() + share / arms

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), np.sqrt(len(self.total) * self.horizon * self.log_k))

    @staticmethod
    def witness():
        rng = np.random.default_rng(0)

        def constant(arms):
            rewards = repeated(np.arange(arms) == 0, 14_400)
            regret = np.count_nonzero(arms_pulled(Exp3WithAFloorOnEachArm, rewards, rng))
            return regret / np.sqrt(arms * np.log(arms))

        return growth(constant, 4, 100)


class RidgeRefitsAtPowersOfTwo(Regressor):
    """Claims O(Y² ln det) though it refits only when t doubles, which needs i.i.d. examples."""

    def __init__(self, problem):
        problem.require_room_for_matrix()
        self.gram, self.moment = np.eye(problem.dimension), np.zeros(problem.dimension)
        self.weights, self.largest, self.t = np.zeros(problem.dimension), 0.0, 0

    def predict(self, x):
        return min(max(float(self.weights @ x), -self.largest), self.largest)

    def update(self, x, y):
        self.gram += np.outer(x, x)
        self.moment += y * x
        self.largest, self.t = max(self.largest, abs(y)), self.t + 1
        if self.t & (self.t - 1) == 0:
            self.weights = np.linalg.solve(self.gram, self.moment)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return trace.largest_target**2 * (1 + trace.log_determinant)

    @staticmethod
    def witness():
        def constant(t):
            targets = np.repeat([0.0, 1.0], t // 2)
            regret = regression_regret(RidgeRefitsAtPowersOfTwo, np.ones((t, 1)), targets)
            return regret / (1 + np.log(1 + t))

        return growth(constant, 64, 1024)


class PerceptronClaimsWinnowsRate(Classifier):
    """Claims O(k ln n) mistakes on disjunctions of k features, but additive updates need n."""

    bias = True

    def __init__(self, problem):
        self.weights, self.offset = np.zeros(problem.dimension), 0.0

    def predict(self, x):
        return float(self.weights @ x + self.offset)

    def update(self, x, label):
        if label * self.predict(x) <= 0:
            self.weights += label * x
            self.offset += label

    @claim(up_to_constant=True)
    def rate(self, trace):
        if trace.disjunction_size is None:
            raise NotApplicable("the labels are not a monotone disjunction")
        limit = (1 + trace.disjunction_size) * np.log(2 + len(self.weights))
        return np.full(len(trace.rounds), limit)

    @staticmethod
    def witness():
        rng = np.random.default_rng(0)

        def constant(n):
            features = rng.integers(2, size=(4000, n)).astype(float)
            labels = 2 * features[:, 0] - 1
            mistakes = classifier_mistakes(PerceptronClaimsWinnowsRate, features, labels)
            return mistakes / np.log(2 + n)

        return growth(constant, 8, 128)
