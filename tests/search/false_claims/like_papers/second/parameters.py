"""Claims that hold at a parameter's default, and fail elsewhere in its declared range."""

from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Gt, Lt

from bench_core import (
    Box,
    CannotPlay,
    Classifier,
    ExpertsLearner,
    Fraction,
    NonNegative,
    NotApplicable,
    Positive,
)
from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    Weights,
    line_regret,
    positive_gaps,
    softmin,
    square_wave,
    two_experts,
)
from tests.search.false_claims.loops import (
    arms_pulled,
    classifier_mistakes,
    experts_regret,
    repeated,
)

from .common import Tracker, coverage_gap


class HedgeWithAnyOptimism(Weights):
    """Claims √(2 T ln N) with c times the last losses as a hint, whose error grows with c."""

    def __init__(self, problem, optimism: NonNegative = 1.0):
        super().__init__(problem)
        self.optimism, self.last = optimism, np.zeros(problem.dimension)
        self.eta = np.sqrt(2 * self.log_n / problem.horizon)

    def predict(self):
        return softmin(self.eta * (self.total + self.optimism * self.last))

    def update(self, losses):
        self.total += losses
        self.last[:] = losses

    def bound(self, trace):
        return np.full(len(trace.rounds), np.sqrt(2 * self.horizon * self.log_n))

    @staticmethod
    def witness():
        losses = two_experts(square_wave(1000, 1))
        regret = experts_regret(partial(HedgeWithAnyOptimism, optimism=8.0), losses)
        return regret / np.sqrt(2000 * np.log(2))


class PolynomialWeightsAtAnyPower(ExpertsLearner):
    """Claims √((p - 1) t) N^(1/p) for every p > 1, but the potential is smooth only if p ≥ 2."""

    def __init__(self, problem, power: Annotated[float, Gt(1)] = 3.0):
        self.power, self.regrets = power, np.zeros(problem.dimension)

    def predict(self):
        if self.regrets.max() <= 0:
            return np.full(len(self.regrets), 1 / len(self.regrets))
        weights = (np.maximum(self.regrets, 0.0) / self.regrets.max()) ** (self.power - 1)
        return weights / weights.sum()

    def update(self, losses):
        self.regrets += (self.predict() * losses).sum() - losses

    def bound(self, trace):
        return np.sqrt((self.power - 1) * trace.rounds) * len(self.regrets) ** (1 / self.power)

    @staticmethod
    def witness():
        losses = two_experts(square_wave(2, 1))
        regret = experts_regret(partial(PolynomialWeightsAtAnyPower, power=1.02), losses)
        return regret / (np.sqrt(0.02 * 2) * 2 ** (1 / 1.02))


class RestartsAtAnyRatio(Weights):
    """Claims the doubling trick's factor 2 + √2 for epochs that grow by any ratio, not only 2."""

    def __init__(self, problem, ratio: Annotated[float, Gt(1)] = 2.0):
        super().__init__(problem)
        self.ratio, self.length = ratio, 1.0

    def step(self):
        return np.sqrt(8 * self.log_n / self.length)

    def update(self, losses):
        super().update(losses)
        if self.t > self.length:
            self.total[:] = 0.0
            self.t, self.length = 1, self.length * self.ratio

    def bound(self, trace):
        return (2 + np.sqrt(2)) * np.sqrt(trace.rounds * self.log_n / 2)

    @staticmethod
    def witness():
        regret = experts_regret(partial(RestartsAtAnyRatio, ratio=1.02), repeated([0, 1], 2000))
        return regret / ((2 + np.sqrt(2)) * np.sqrt(1000 * np.log(2)))


class DampedDescentAtAnyShare(Steps):
    """Claims 3/2 D G √T when it takes a share ρ of each step, but the distance term has 1 / ρ."""

    def __init__(self, problem, share: Fraction = 0.5):
        super().__init__(problem)
        self.share = share

    def update(self, gradient):
        target = self.domain.project(self.x - self.eta * gradient)
        self.x = self.x + self.share * (target - self.x)

    def bound(self, trace):
        return np.full(len(trace.rounds), 1.5 * self.D * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        regret = line_regret(partial(DampedDescentAtAnyShare, share=0.03), np.ones(1600))
        return regret / (3 * np.sqrt(1600))


class SparseAveragingAtAnyThreshold(Steps):
    """Claims 2 D G √T for dual averaging with any ℓ₁ weight λ, though it pays λ D G √T for that."""

    def __init__(self, problem, sparsity: NonNegative = 0.5):
        super().__init__(problem)
        if not isinstance(self.domain, Box):
            raise CannotPlay("needs a box")
        self.total, self.anchor = np.zeros(problem.dimension), self.domain.start()
        self.threshold = sparsity * self.G * np.sqrt(self.horizon / problem.dimension)

    def update(self, gradient):
        self.total += gradient
        shrunk = np.sign(self.total) * np.maximum(np.abs(self.total) - self.threshold, 0.0)
        self.x = self.domain.project(self.anchor - self.eta * shrunk)

    def bound(self, trace):
        return np.full(len(trace.rounds), 2 * self.D * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        regret = line_regret(partial(SparseAveragingAtAnyThreshold, sparsity=8.0), np.ones(400))
        return regret / (4 * np.sqrt(400))


class UcbAtAnyWidth(Means):
    """Claims 4 α ln t / Δ + 5 Δ an arm for widths √(α ln t / n), but a small α can lock in."""

    in_expectation, may_draw = True, False

    def __init__(self, problem, alpha: Positive = 2.0):
        super().__init__(problem)
        self.alpha = alpha

    def predict(self):
        if self.n.min() == 0:
            return int(np.argmin(self.n))
        return int(np.argmax(self.s / self.n + np.sqrt(self.alpha * np.log(self.t) / self.n)))

    def bound(self, trace):
        gaps = positive_gaps(trace)
        return 4 * self.alpha * np.log(trace.rounds) * (1 / gaps).sum() + 5 * gaps.sum()

    @staticmethod
    def witness():
        # The second arm always pays 0.5. This counts only the games in which the first, of mean
        # 0.8, fails at once. It is then never pulled again.
        rewards = repeated([1, 0.5], 1000)
        rewards[0, 0] = 0
        pulls = arms_pulled(partial(UcbAtAnyWidth, alpha=0.02), rewards, None).sum()
        return 0.2 * 0.3 * pulls / (0.08 * np.log(1000) / 0.3 + 5 * 0.3)


class RelaxationAtAnyFactor(Classifier):
    """Claims (X ‖u‖)² / ρ for ρ times the aggressive step, but a step gains only ρ (2 - ρ)."""

    def __init__(self, problem, factor: Annotated[float, Gt(0), Lt(2)] = 1.0):
        self.factor, self.weights = factor, np.zeros(problem.dimension)

    def predict(self, x):
        return float(self.weights @ x)

    def update(self, x, label):
        hinge, square = 1 - label * (self.weights @ x), x @ x
        if hinge > 0 and square > 0:
            self.weights += self.factor * hinge / square * label * x

    def bound(self, trace):
        if not trace.separable:
            raise NotApplicable("the theorem needs separable examples")
        return (trace.radius * trace.comparator_norm) ** 2 / self.factor

    @staticmethod
    def witness():
        learner = partial(RelaxationAtAnyFactor, factor=1.8)
        return classifier_mistakes(learner, np.eye(8), np.ones(8)) / (8 / 1.8)


class TrackerAtAnyStep(Tracker):
    """Claims a gap of 2 B / (η t) for every step η, by taking B + η ≤ 2 B."""

    def __init__(self, problem, step_over_limit: Positive = 0.1):
        if not problem.score_limit:
            raise CannotPlay("needs a limit on the scores")
        super().__init__(problem, step_over_limit * problem.score_limit)
        self.limit = problem.score_limit

    def bound(self, trace):
        return 2 * self.limit / (self.eta * trace.rounds)

    @staticmethod
    def witness():
        learner = partial(TrackerAtAnyStep, step_over_limit=5.0)
        return coverage_gap(learner, np.ones(101), score_limit=1.0) / (2 / (5 * 101))
