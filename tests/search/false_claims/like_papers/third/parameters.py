"""Claims that hold at a parameter's default, and fail elsewhere in its declared range."""

from functools import partial

import numpy as np

from bench_core import Classifier, Count, Fraction, NotApplicable, Positive, Problem
from tests.search.false_claims.like_papers.first.common import (
    Means,
    Steps,
    Weights,
    fixed_arms_regret,
    line_regret,
    positive_gaps,
    two_arms_pulls,
)
from tests.search.false_claims.loops import (
    cautious_mean,
    classifier_mistakes,
    experts_regret,
    predictions,
    repeated,
)

from .common import Exp3, Forward, Tracker, coverage_gaps, score_range, ucb_limit


class DiscountedHedgeAtAnyRate(Weights):
    """Claims that a discount of 1% costs t ln N / 100 at any rate, but that term has a 1 / η."""

    def __init__(self, problem, eta: Positive = 1.0):
        super().__init__(problem)
        self.eta = eta

    def update(self, losses):
        self.total = 0.99 * (self.total + losses)

    def bound(self, trace):
        return self.log_n / self.eta + trace.rounds * (self.eta / 8 + self.log_n / 100)

    @staticmethod
    def witness():
        regret = experts_regret(
            partial(DiscountedHedgeAtAnyRate, eta=0.05), repeated([0, 0.3], 2000)
        )
        return regret / (np.log(2) / 0.05 + 2000 * (0.05 / 8 + np.log(2) / 100))


class LabelEfficientAtAnyBudget(Weights):
    """Claims √(2 T ln N) from any share ε of the rounds, but its estimates have variance 1 / ε."""

    in_expectation = True

    def __init__(self, problem, share: Fraction = 0.5):
        super().__init__(problem)
        self.share, self.rng = share, problem.rng
        self.eta = np.sqrt(2 * self.log_n / problem.horizon)

    def update(self, losses):
        if self.rng.random() < self.share:
            self.total += losses / self.share

    def bound(self, trace):
        return np.full(len(trace.rounds), np.sqrt(2 * self.horizon * self.log_n))

    @staticmethod
    def witness():
        rng, losses = np.random.default_rng(0), repeated([0, 1], 300)

        def learner(_):
            return LabelEfficientAtAnyBudget(Problem(2, 300, rng=rng), share=0.005)

        regrets = [experts_regret(learner, losses) for _ in range(60)]
        return cautious_mean(regrets) / np.sqrt(600 * np.log(2))


class DescentAnnealsToAnyShare(Steps):
    """Claims 3/2 D G √T for steps that fall linearly to any share, but D² / η has the last step."""

    def __init__(self, problem, final_share: Fraction = 0.5):
        super().__init__(problem)
        self.fall = (1 - final_share) / problem.horizon

    def update(self, gradient):
        self.t += 1
        self.x = self.domain.project(self.x - self.eta * (1 - self.fall * self.t) * gradient)

    def bound(self, trace):
        return np.full(len(trace.rounds), 1.5 * self.D * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        slopes = np.repeat([-1.0, 0.0, 1.0], [40, 3260, 700])
        regret = line_regret(partial(DescentAnnealsToAnyShare, final_share=0.01), slopes)
        return regret / (3 * np.sqrt(4000))


class UcbWithAnyPriorStrength(Means):
    """Claims UCB1's bound with m imagined rewards of 1/2 an arm, whose bias outgrows the width."""

    in_expectation, may_draw = True, False

    def __init__(self, problem, imagined: Count = 1):
        super().__init__(problem)
        self.n += imagined
        self.s += imagined / 2

    def predict(self):
        return int(np.argmax(self.s / self.n + np.sqrt(2 * np.log(1 + self.t) / self.n)))

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), 1 + trace.rounds)

    @staticmethod
    def witness():
        learner = partial(UcbWithAnyPriorStrength, imagined=200)
        regret = fixed_arms_regret(learner, np.array([0.8, 1.0]), 5000)
        return regret / ucb_limit(np.array([0.2]), 5001)


class Exp3WithAnyTempering(Exp3):
    """Claims √(2 K T ln K) for importance weights p^-β with any β, but only β = 1 is unbiased."""

    in_expectation = True

    def __init__(self, problem, beta: Positive = 1.0):
        super().__init__(problem)
        self.beta = beta

    def update(self, arm, reward):
        self.charge(arm, (1 - reward) / max(self.chances[arm] ** self.beta, 1e-100))

    def bound(self, trace):
        return np.full(len(trace.rounds), self.limit)

    @staticmethod
    def witness():
        learner, rng = partial(Exp3WithAnyTempering, beta=0.3), np.random.default_rng(0)
        pulls = [two_arms_pulls(learner, (0.5, 0.1), 3000, rng) for _ in range(8)]
        return 0.4 * cautious_mean(pulls) / np.sqrt(4 * 3000 * np.log(2))


class VawAtAnyPenalty(Forward):
    """Claims d Y² ln(1 + Σ ‖x‖² / d) for every penalty λ, but the logarithm also has 1 / λ."""

    def __init__(self, problem, penalty: Positive = 1.0):
        super().__init__(problem, penalty)

    def bound(self, trace):
        size, squares = len(self.moment), np.cumsum((trace.features**2).sum(axis=1))
        return size * trace.largest_target**2 * np.log1p(squares / size)

    @staticmethod
    def witness():
        x, y, penalty = 2.0 ** np.arange(-7, 1), (-1.0) ** np.arange(8), 1e-4
        guesses = predictions(partial(VawAtAnyPenalty, penalty=penalty), x[:, None], y)
        least = y @ y - (x @ y) ** 2 / (penalty + x @ x)
        return (np.sum((guesses - y) ** 2) - least) / np.log1p(x @ x)


class WinnowAtAnyThreshold(Classifier):
    """Claims 2 + 3 k (1 + log₂ n) for a threshold θ of any share of n, but the 2 is 2 n / θ."""

    def __init__(self, problem, share: Positive = 1.0):
        self.weights, self.threshold = np.ones(problem.dimension), share * problem.dimension

    def predict(self, x):
        return 1.0 if self.weights @ x >= self.threshold else -1.0

    def update(self, x, label):
        if label * self.predict(x) < 0:
            self.weights[x > 0] *= 2.0**label

    def bound(self, trace):
        if trace.disjunction_size is None:
            raise NotApplicable("the labels are not those of a monotone disjunction")
        each = 1 + np.log2(max(self.threshold, len(self.weights)))
        return np.full(len(trace.rounds), 2 + 3 * trace.disjunction_size * each)

    @staticmethod
    def witness():
        labels = np.where(np.arange(64) == 0, 1, -1)
        mistakes = classifier_mistakes(
            partial(WinnowAtAnyThreshold, share=0.01), np.eye(64), labels
        )
        return mistakes / (2 + 3 * 7)


class TrackerSmoothsItsErrors(Tracker):
    """Claims a gap of (B + 2 η) / (η t) for any smoothing β, whose lag adds β / (1 - β) rounds."""

    def __init__(self, problem, beta: Fraction = 0.5):
        super().__init__(problem)
        self.beta, self.error = beta, 0.0

    def update(self, score):
        self.error += (1 - self.beta) * (float(score > self.threshold) - self.alpha - self.error)
        self.threshold += self.eta * self.error

    def bound(self, trace):
        return (score_range(trace) + 2 * self.eta) / (self.eta * trace.rounds)

    @staticmethod
    def witness():
        gaps = coverage_gaps(partial(TrackerSmoothsItsErrors, beta=0.98), np.ones(100), 0.1)
        return np.max(gaps * np.arange(1, 101)) / 12
