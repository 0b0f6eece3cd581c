"""Rates that are false in the horizon, or in the number of experts, arms or dimensions."""

import numpy as np

from bench_core import Ball, CannotPlay, Classifier, NotApplicable, claim
from tests.search.false_claims.like_papers.first.common import (
    LINE,
    Means,
    Steps,
    Ucb,
    Weights,
    fixed_arms_regret,
    growth,
    positive_gaps,
    square_wave,
    two_experts,
)
from tests.search.false_claims.loops import (
    classifier_mistakes,
    experts_paid,
    experts_regret,
    experts_weights,
    linear_points,
    points_played,
    repeated,
)


def swap_regrets(plays, losses) -> np.ndarray:
    """The regret after each round to the best map from experts to experts."""
    regrets = np.zeros(len(plays))
    for i in range(plays.shape[1]):
        regrets += np.cumsum(plays[:, i, None] * (losses[:, i, None] - losses), axis=0).max(axis=1)
    return regrets


class DoublingHedgeClaimsEasyData(Weights):
    """Claims the falling rate's O(ln N / Δ) on i.i.d. losses, but each restart pays √t afresh."""

    def step(self):
        return np.sqrt(8 * self.log_n / 2 ** int(np.log2(self.t)))

    def update(self, losses):
        super().update(losses)
        if self.t & (self.t - 1) == 0:
            self.total[:] = 0.0

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        gaps = positive_gaps(trace)
        if len(gaps) != len(self.total) - 1:
            raise NotApplicable("it needs one best expert")
        return np.full(len(trace.rounds), self.log_n / gaps.min(initial=1))

    @staticmethod
    def witness():
        return growth(
            lambda t: experts_regret(DoublingHedgeClaimsEasyData, repeated([0, 1], t)), 255, 4095
        )


class HedgeClaimsSwapRegret(Weights):
    """Claims a swap regret of O(√(N t ln N)), by applying its bound to each expert's own rounds."""

    def step(self):
        return 2 * np.sqrt(self.log_n / self.t)

    def swap_regret(self, trace):
        return swap_regrets(trace.plays, trace.losses)

    @claim("swap_regret", up_to_constant=True, largest_game=300_000)
    def rate(self, trace):
        if trace.plays.ndim == 1:
            raise NotApplicable("it needs the weights")
        return np.sqrt(len(self.total) * trace.rounds * self.log_n)

    @staticmethod
    def witness():
        def constant(t):
            losses = np.repeat([[0, 1, 1], [1, 0, 1], [1, 0.5, 0]], t, axis=0)
            plays = experts_weights(HedgeClaimsSwapRegret, losses)
            return swap_regrets(plays, losses)[-1] / np.sqrt(t)

        return growth(constant, 100, 1600)


class HedgeClaimsQuantiles(Weights):
    """Claims O(√T) against the median expert whatever N, but its rate is tuned to √(ln N)."""

    def step(self):
        return np.sqrt(8 * self.log_n / self.horizon)

    def median_regret(self, trace):
        return trace.loss - np.median(trace.expert_loss, axis=1)

    @claim("median_regret", up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), np.sqrt(self.horizon))

    @staticmethod
    def witness():
        def constant(experts):
            losses = np.tile(two_experts(square_wave(1000, 1)), experts // 2)
            return experts_paid(HedgeClaimsQuantiles, losses).sum() - 500

        return growth(constant, 2, 128)


class AdaGradClaimsCurvatureForFree(Steps):
    """Claims O(G² ln t / μ) on strongly convex losses, but steps of 1 / √t always pay √t."""

    def __init__(self, problem):
        super().__init__(problem)
        if not problem.strong_convexity:
            raise CannotPlay("needs strongly convex losses")
        self.mu, self.squares = problem.strong_convexity, 0.0

    def update(self, gradient):
        self.squares += gradient @ gradient
        if self.squares > 0:
            self.x = self.domain.project(self.x - self.D / np.sqrt(2 * self.squares) * gradient)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.G**2 / self.mu * (1 + np.log(trace.rounds))

    @staticmethod
    def witness():
        def constant(horizon):
            centres = square_wave(horizon, 1)
            points = points_played(
                AdaGradClaimsCurvatureForFree,
                lambda t, x: x - centres[t],
                horizon,
                LINE,
                lipschitz=2.0,
                strong_convexity=1.0,
            )
            return (np.sum((points[:, 0] - centres) ** 2) - horizon) / (1 + np.log(horizon))

        return growth(constant, 256, 4096)


class ErrorFeedbackClaimsNoDimension(Steps):
    """Claims O(D G √T) when it sends one coordinate and keeps the rest, which lag by d rounds."""

    def __init__(self, problem):
        super().__init__(problem)
        self.unsent = np.zeros(problem.dimension)

    def update(self, gradient):
        self.unsent += gradient
        largest, sent = np.argmax(np.abs(self.unsent)), np.zeros(len(gradient))
        sent[largest], self.unsent[largest] = self.unsent[largest], 0.0
        super().update(sent)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return np.full(len(trace.rounds), self.D * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        def constant(size):
            gradients = np.outer(square_wave(4096, 2 * size), np.full(size, size**-0.5))
            points = linear_points(ErrorFeedbackClaimsNoDimension, gradients, Ball(size))
            return np.sum(points * gradients) + np.linalg.norm(gradients.sum(axis=0))

        return growth(constant, 2, 16)


class ExploresEvenlyUntilSure(Means):
    """Claims O(Σ ln T / Δ), but pulls every arm until the closest two are told apart."""

    may_draw = False

    def __init__(self, problem):
        super().__init__(problem)
        self.log_t, self.chosen = np.log(2 + problem.horizon), -1

    def predict(self):
        return self.chosen if self.chosen >= 0 else int(np.argmin(self.n))

    def update(self, arm, reward):
        super().update(arm, reward)
        if self.chosen < 0 and len(self.n) > 1 and self.n.min() == self.n.max():
            second, first = np.sort(self.s / self.n)[-2:]
            if first - second > np.sqrt(2 * self.log_t / self.n[0]):
                self.chosen = int(np.argmax(self.s))

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        gaps = positive_gaps(trace)
        if len(gaps) != len(self.n) - 1:
            raise NotApplicable("it needs one best arm")
        return np.full(len(trace.rounds), (1 + (1 / gaps).sum()) * self.log_t)

    @staticmethod
    def witness():
        def constant(horizon):
            gap = 4 / np.sqrt(horizon)
            regret = fixed_arms_regret(ExploresEvenlyUntilSure, np.array([1, 1 - gap, 0]), horizon)
            return regret / ((2 + 1 / gap) * np.log(2 + horizon))

        return growth(constant, 256, 4096)


class UcbSwitchesWhenTimeDoubles(Ucb):
    """Claims O(Σ ln t / Δ) though it switches only when t doubles, not when an arm's pulls do."""

    def __init__(self, problem):
        super().__init__(problem)
        self.held = 0

    def predict(self):
        return int(np.argmin(self.n)) if self.t <= len(self.n) else self.held

    def update(self, arm, reward):
        super().update(arm, reward)
        since = self.t - len(self.n)
        if since > 0 and since & (since - 1) == 0:
            self.held = super().predict()

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        return (1 + (1 / positive_gaps(trace)).sum()) * np.log(2 + trace.rounds)

    @staticmethod
    def witness():
        def constant(arms):
            horizon = 2 ** (arms + 1)
            regret = fixed_arms_regret(UcbSwitchesWhenTimeDoubles, np.eye(arms)[0], horizon)
            return regret / (arms * np.log(2 + horizon))

        return growth(constant, 4, 12)


class NearestNeighbourClaimsTheMargin(Classifier):
    """Claims O((X ‖u‖)²) for the nearest neighbour, but a cover at that margin grows with d."""

    def __init__(self, problem):
        self.kept, self.labels = np.zeros((0, problem.dimension)), np.zeros(0)

    def predict(self, x):
        if len(self.labels) == 0:
            return 1.0
        return float(self.labels[np.argmin(((self.kept - x) ** 2).sum(axis=1))])

    def update(self, x, label):
        if not (self.kept == x).all(axis=1).any():
            self.kept, self.labels = np.vstack([self.kept, x]), np.append(self.labels, label)

    @claim(up_to_constant=True)
    def rate(self, trace):
        if not np.all(trace.separable):
            raise NotApplicable("the examples are not separable")
        return 1 + (trace.radius * trace.comparator_norm) ** 2

    @staticmethod
    def witness():
        # The first feature is half the label, so X ‖u‖ is √5 in every dimension.
        def constant(size):
            labels = np.tile([-1, 1], size)
            features = np.column_stack([labels / 2, np.repeat(np.eye(size), 2, axis=0)])
            return classifier_mistakes(NearestNeighbourClaimsTheMargin, features, labels)

        return growth(constant, 4, 32)
