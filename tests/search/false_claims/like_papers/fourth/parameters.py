"""Claims that hold at a parameter's default, and fail elsewhere in its declared range."""

from functools import partial

import numpy as np

from bench_core import (
    AdviceLearner,
    BanditLearner,
    Classifier,
    Count,
    Fraction,
    NonNegative,
    NotApplicable,
    Positive,
)
from tests.search.false_claims.like_papers.first.common import Steps, Weights, line_regret, softmin
from tests.search.false_claims.like_papers.second.common import Tracker, coverage_gap
from tests.search.false_claims.like_papers.third.common import score_range
from tests.search.false_claims.loops import (
    advice_mistakes,
    arms_pulled,
    cautious_mean,
    classifier_mistakes,
    experts_paid,
    experts_regret,
    repeated,
)


class FixedShareAtAnyMultiple(Weights):
    """Claims √(T (1 + ln N) / 2) for a share near c / T with any c, but the 1 stands for c."""

    def __init__(self, problem, multiple: Positive = 1.0):
        super().__init__(problem)
        self.eta = np.sqrt(8 * (1 + self.log_n) / self.horizon)
        self.share, self.weights = -np.expm1(-multiple / self.horizon), softmin(self.total)

    def predict(self):
        return self.weights

    def update(self, losses):
        kept = self.weights * softmin(self.eta * losses)
        self.weights = (1 - self.share) * kept / kept.sum() + self.share / len(kept)

    def bound(self, trace):
        return np.full(len(trace.rounds), np.sqrt(self.horizon * (1 + self.log_n) / 2))

    @staticmethod
    def witness():
        learner = partial(FixedShareAtAnyMultiple, multiple=20.0)
        return experts_regret(learner, repeated([0, 1], 1000)) / np.sqrt(500 * (1 + np.log(2)))


class ProdAtAnyRate(Weights):
    """Claims ln N / η + η Σ ℓ² for every η < 1, but ln(1 - x) ≥ -x - x² fails beyond 0.68."""

    bounded_quantity = "expert_regret"

    def __init__(self, problem, eta: Fraction = 0.5):
        super().__init__(problem)
        self.eta = eta

    def update(self, losses):
        self.total -= np.log1p(-self.eta * np.minimum(losses, 1.0)) / self.eta

    def bound(self, trace):
        return self.log_n / self.eta + self.eta * trace.expert_squared_loss

    @staticmethod
    def witness():
        losses = np.vstack([[1, 0], repeated([0, 0.05], 200)])
        regret = experts_paid(partial(ProdAtAnyRate, eta=0.95), losses).sum() - 1
        return regret / (np.log(2) / 0.95 + 0.95)


class VoteSharpenedByAnySlope(AdviceLearner):
    """Claims Hedge's bound with its vote stretched about 1/2 by any slope, losing linearity."""

    bounded_quantity = "regret"

    def __init__(self, problem, slope: Positive = 1.0):
        self.total, self.slope = np.zeros(problem.dimension), slope
        self.eta = np.sqrt(8 * np.log(max(problem.dimension, 2)) / problem.horizon)
        self.limit = self.eta * problem.horizon / 4

    def predict(self, advice):
        vote = softmin(self.eta * self.total) @ advice
        return float(np.clip(0.5 + self.slope * (vote - 0.5), 0, 1))

    def update(self, advice, label):
        self.total += advice != label

    def bound(self, trace):
        return np.full(len(trace.rounds), self.limit)

    @staticmethod
    def witness():
        advice = repeated([[0, 1], [1, 0]], 500)
        regret = advice_mistakes(partial(VoteSharpenedByAnySlope, slope=4.0), advice) - 500
        return regret / np.sqrt(500 * np.log(2))


class DescentInBatchesOfAnySize(Steps):
    """Claims 2 D G √T with one step for every b gradients, but a batch's sum has b² G² in it."""

    def __init__(self, problem, batch: Count = 2):
        super().__init__(problem)
        self.batch, self.waiting = batch, np.zeros(problem.dimension)

    def update(self, gradient):
        self.t += 1
        self.waiting += gradient
        if self.t % self.batch == 0:
            super().update(self.waiting)
            self.waiting[:] = 0.0

    def bound(self, trace):
        return np.full(len(trace.rounds), 2 * self.D * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        slopes = np.tile(np.repeat([1.0, -1.0], 10), 50)
        regret = line_regret(partial(DescentInBatchesOfAnySize, batch=10), slopes)
        return regret / (4 * np.sqrt(1000))


class PrivateDescentAtAnyNoise(Steps):
    """Claims (1 + σ / 2) D G √T with noise of norm σ G on each gradient, by taking σ² ≤ σ."""

    in_expectation = True

    def __init__(self, problem, sigma: NonNegative = 0.5):
        super().__init__(problem)
        self.sigma, self.rng = sigma, problem.rng

    def update(self, gradient):
        noise = self.rng.standard_normal(len(gradient)) / np.sqrt(len(gradient))
        super().update(gradient + self.sigma * self.G * noise)

    def bound(self, trace):
        limit = (1 + self.sigma / 2) * self.D * self.G * np.sqrt(self.horizon)
        return np.full(len(trace.rounds), limit)

    @staticmethod
    def witness():
        rng = np.random.default_rng(0)

        def learner(problem):
            noisy = PrivateDescentAtAnyNoise(problem, sigma=6.0)
            noisy.rng = rng
            return noisy

        regrets = [line_regret(learner, np.ones(1600)) for _ in range(12)]
        return cautious_mean(regrets) / (4 * 2 * 40)


class GainsExp3WithAnyExploration(BanditLearner):
    """Claims ln K / η + (η K + γ) T on estimated gains for any γ, but η ĝ ≤ 1 needs γ ≥ η K."""

    in_expectation = True

    def __init__(self, problem, multiple: Positive = 1.0):
        arms, self.total = max(problem.dimension, 2), np.zeros(problem.dimension)
        self.eta = np.sqrt(np.log(arms) / (arms * problem.horizon))
        self.gamma = min(1.0, multiple * self.eta * arms)
        self.limit = (2 * self.eta * arms + self.gamma) * problem.horizon
        self.chances = softmin(self.total)

    def predict(self):
        return self.chances

    def update(self, arm, reward):
        if reward:
            self.total[arm] += reward / self.chances[arm]
            weights = softmin(-self.eta * self.total)
            self.chances = (1 - self.gamma) * weights + self.gamma / len(weights)

    def bound(self, trace):
        return np.full(len(trace.rounds), self.limit)

    @staticmethod
    def witness():
        rewards = np.vstack([repeated([0, 1], 900), repeated([1, 0], 1100)])
        learner, rng = partial(GainsExp3WithAnyExploration, multiple=1e-4), np.random.default_rng(0)
        regrets = [
            1100 - rewards[np.arange(2000), arms_pulled(learner, rewards, rng)].sum()
            for _ in range(12)
        ]
        return cautious_mean(regrets) / ((2 + 1e-4) * np.sqrt(4000 * np.log(2)))


class PerceptronWithAnyMargin(Classifier):
    """Claims 3 (R ‖u‖)² mistakes with updates up to any margin τ R², but the 3 is 1 + 2 τ."""

    def __init__(self, problem, margin: NonNegative = 1.0):
        self.w, self.margin, self.largest = np.zeros(problem.dimension), margin, 0.0

    def predict(self, x):
        return float(self.w @ x)

    def update(self, x, label):
        self.largest = max(self.largest, x @ x)
        if label * (self.w @ x) <= self.margin * self.largest:
            self.w += label * x

    def bound(self, trace):
        if not np.all(trace.separable):
            raise NotApplicable("the examples are not separable")
        return 3 * (trace.radius * trace.comparator_norm) ** 2

    @staticmethod
    def witness():
        # u = (1, -2) has a margin of 1 on both examples.
        features, labels = np.repeat([[1, 0], [0.6, 0.8]], 50, axis=0), np.repeat([1, -1], 50)
        learner = partial(PerceptronWithAnyMargin, margin=50.0)
        return classifier_mistakes(learner, features, labels) / (3 * 5)


class TrackerFromAnyStart(Tracker):
    """Claims a gap of (B + η) / (η t) from any first threshold, which must itself be below B."""

    def __init__(self, problem, start: NonNegative = 0.0):
        super().__init__(problem, 0.1)
        self.threshold = start

    def bound(self, trace):
        return (score_range(trace) + self.eta) / (self.eta * trace.rounds)

    @staticmethod
    def witness():
        gap = coverage_gap(partial(TrackerFromAnyStart, start=3.0), np.ones(200))
        return gap / (1.1 / (0.1 * 200))
