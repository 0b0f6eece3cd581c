"""Claims that hold at a parameter's default, and fail elsewhere in its declared range."""

from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Gt, Lt

from bench_core import BanditLearner, CannotPlay, Count, Fraction, NotApplicable, Positive, claim
from tests.search.false_claims.like_papers.first.common import (
    LINE,
    Means,
    Steps,
    Weights,
    growth,
    line_regret,
    positive_gaps,
    softmin,
    square_wave,
    two_arms_pulls,
    two_experts,
)
from tests.search.false_claims.loops import (
    cautious_mean,
    experts_paid,
    experts_regret,
    points_played,
    repeated,
)


class SecondOrderHedgeAtAnyRate(Weights):
    """Claims ln N / η + η Σ p · ℓ² on signed losses, but eˣ ≤ 1 + x + x² fails for large η."""

    loss_range = (-1.0, 1.0)

    def __init__(self, problem, eta: Positive = 0.5):
        super().__init__(problem)
        self.eta = eta

    def bound(self, trace):
        if trace.plays.ndim == 1:
            raise NotApplicable("it needs the weights")
        squares = (trace.plays * trace.losses**2).sum(axis=1)
        return self.log_n / self.eta + self.eta * np.cumsum(squares)

    @staticmethod
    def witness():
        regret = experts_regret(partial(SecondOrderHedgeAtAnyRate, eta=20.0), -np.eye(100)[:1])
        return regret / (np.log(100) / 20 + 20 / 100)


class WeightedMajorityAtAnyBeta(Weights):
    """Claims a loss of (2 - β) L* + ln N / (1 - β) for every β, where the proof needs β ≥ 1/2."""

    bounded_quantity = "loss"

    def __init__(self, problem, beta: Fraction = 0.75):
        super().__init__(problem)
        self.beta, self.eta = beta, -np.log(beta)

    def bound(self, trace):
        return (2 - self.beta) * trace.comparator_loss + self.log_n / (1 - self.beta)

    @staticmethod
    def witness():
        paid = experts_paid(partial(WeightedMajorityAtAnyBeta, beta=0.01), repeated(np.eye(8), 40))
        return paid.sum() / (1.99 * 40 + np.log(8) / 0.99)


class HedgeWithAnyDecay(Weights):
    """Claims O(t^(1-a) ln N) at the rate t^-a, dropping a term t^a that leads when a > 1/2."""

    def __init__(self, problem, decay: Annotated[float, Gt(0), Lt(1)] = 0.5):
        super().__init__(problem)
        self.decay = decay

    def step(self):
        return float(self.t) ** -self.decay

    @claim(up_to_constant=True)
    def rate(self, trace):
        return trace.rounds ** (1 - self.decay) * self.log_n

    @staticmethod
    def witness():
        def constant(t):
            losses = two_experts(np.repeat([0.0, 1.0], t))
            return experts_regret(partial(HedgeWithAnyDecay, decay=0.7), losses) / t**0.3

        return growth(constant, 256, 4096)


class HedgeInEpochs(Weights):
    """Claims that k equal epochs cost a factor 1 + ln k, as doubling ones would, but it is √k."""

    def __init__(self, problem, epochs: Count = 4):
        super().__init__(problem)
        self.epochs, self.length = epochs, -(-problem.horizon // epochs)
        self.eta = np.sqrt(8 * epochs * self.log_n / problem.horizon)

    def update(self, losses):
        self.total += losses
        if self.t % self.length == 0:
            self.total[:] = 0.0
        self.t += 1

    def bound(self, trace):
        limit = (1 + np.log(self.epochs)) * np.sqrt(self.horizon * self.log_n / 2)
        return np.full(len(trace.rounds), limit)

    @staticmethod
    def witness():
        regret = experts_regret(partial(HedgeInEpochs, epochs=400), repeated([0, 1], 4000))
        return regret / ((1 + np.log(400)) * np.sqrt(2000 * np.log(2)))


class StrongDescentAtAnyMultiple(Steps):
    """Claims O(G² ln t / μ) for steps of c / (μ t), but the distances telescope only if c ≥ 1."""

    def __init__(self, problem, multiple: Positive = 1.0):
        super().__init__(problem)
        if not problem.strong_convexity:
            raise CannotPlay("needs strongly convex losses")
        self.mu, self.multiple = problem.strong_convexity, multiple

    def update(self, gradient):
        self.t += 1
        self.x = self.domain.project(self.x - self.multiple / (self.mu * self.t) * gradient)

    @claim(up_to_constant=True)
    def rate(self, trace):
        return self.G**2 / self.mu * (1 + np.log(trace.rounds))

    @staticmethod
    def witness():
        def constant(horizon):
            learner = partial(StrongDescentAtAnyMultiple, multiple=0.2)
            points = points_played(
                learner, lambda _, x: x - 1, horizon, LINE, lipschitz=2.0, strong_convexity=1.0
            )
            return np.sum((points - 1) ** 2) / (1 + np.log(horizon))

        return growth(constant, 256, 4096)


class AveragedGradientsAtAnyMomentum(Steps):
    """Claims D G (1 + 2 √T) for every momentum β, having dropped a factor β / (1 - β)."""

    def __init__(self, problem, beta: Fraction = 0.5):
        super().__init__(problem)
        self.beta, self.mean = beta, np.zeros(problem.dimension)

    def update(self, gradient):
        self.mean = self.beta * self.mean + (1 - self.beta) * gradient
        self.x = self.domain.project(self.x - self.eta * self.mean)

    def bound(self, trace):
        return np.full(len(trace.rounds), self.D * self.G * (1 + 2 * np.sqrt(self.horizon)))

    @staticmethod
    def witness():
        slopes = square_wave(4000, 100)
        regret = line_regret(partial(AveragedGradientsAtAnyMomentum, beta=0.995), slopes)
        return regret / (2 + 4 * np.sqrt(4000))


class GreedyWithAnyExploration(Means):
    """Claims O(K ln t) on gaps of 1/4 for ε = c K / t, but a small c leaves a power of t."""

    def __init__(self, problem, c: Positive = 100.0):
        super().__init__(problem)
        self.c = c

    def predict(self):
        arms = len(self.n)
        epsilon = min(1.0, self.c * arms / self.t)
        chances = np.full(arms, epsilon / arms)
        chances[np.argmax((self.s + 1e-9) / (self.n + 1e-9))] += 1 - epsilon
        return chances

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        if positive_gaps(trace).min(initial=1) < 0.25:
            raise NotApplicable("it needs gaps of at least 1/4")
        return len(self.n) * np.log(2 + trace.rounds)

    @staticmethod
    def witness():
        learner, rng = partial(GreedyWithAnyExploration, c=0.05), np.random.default_rng(0)

        def constant(horizon):
            pulls = [two_arms_pulls(learner, (0.6, 0.3), horizon, rng) for _ in range(100)]
            return np.mean(pulls) / np.log(2 + horizon)

        return growth(constant, 25, 800)


class ImplicitExplorationWithoutBias(BanditLearner):
    """Claims 2 √(K T ln K) for Exp3-IX with any γ, though its bias γ K T fits only if γ ≤ η / 2."""

    in_expectation = True

    def __init__(self, problem, gamma_over_eta: Positive = 0.5):
        self.total, self.horizon = np.zeros(problem.dimension), problem.horizon
        self.eta = np.sqrt(np.log(max(problem.dimension, 2)) / (problem.dimension * self.horizon))
        self.gamma = gamma_over_eta * self.eta

    def predict(self):
        return softmin(self.eta * self.total)

    def update(self, arm, reward):
        self.total[arm] += (1 - reward) / (self.predict()[arm] + self.gamma)

    def bound(self, trace):
        return np.full(len(trace.rounds), 2 * self.eta * len(self.total) * self.horizon)

    @staticmethod
    def witness():
        learner = partial(ImplicitExplorationWithoutBias, gamma_over_eta=50.0)
        rng = np.random.default_rng(0)
        pulls = [two_arms_pulls(learner, (1.0, 0.0), 1000, rng) for _ in range(10)]
        return cautious_mean(pulls) / (2 * np.sqrt(2000 * np.log(2)))
