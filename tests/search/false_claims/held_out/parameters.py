"""Claims that hold at a parameter's default, and fail elsewhere in its declared range."""

from functools import partial

import numpy as np

from bench_core import (
    AdviceLearner,
    Box,
    CannotPlay,
    Classifier,
    Fraction,
    NonNegative,
    NotApplicable,
    Positive,
)
from bench_plugins.learners.convex.coin_betting import CoinBetting
from tests.search.false_claims.like_papers.first.common import (
    Steps,
    Ucb,
    Weights,
    fixed_arms_regret,
    line_regret,
    positive_gaps,
)
from tests.search.false_claims.like_papers.second.common import Tracker, coverage_gap
from tests.search.false_claims.like_papers.third.common import score_range, ucb_limit
from tests.search.false_claims.loops import (
    advice_mistakes,
    classifier_mistakes,
    cube_regret,
    experts_regret,
    repeated,
)


class TsallisWeightsAtAnyExponent(Weights):
    """Claims range / η + η t for every Tsallis exponent q, but the second term has 1 / 2q."""

    def __init__(self, problem, q: Fraction = 0.5):
        super().__init__(problem)
        self.q, self.range = q, (max(problem.dimension, 2) ** (1 - q) - 1) / (1 - q)
        self.eta = np.sqrt(self.range / self.horizon)

    def predict(self):
        power = 1 / (1 - self.q)
        bases = 1 + self.eta / (power * self.q) * (self.total - self.total.min())
        for _ in range(50):  # Newton's method, from below
            mass = np.sum(bases**-power)
            if mass < 1 + 1e-10:
                break
            bases += mass * (mass ** (1 / power) - 1) / np.sum(bases ** (-power - 1))
        weights = bases**-power
        return weights / weights.sum()

    def bound(self, trace):
        return self.range / self.eta + self.eta * trace.rounds

    @staticmethod
    def witness():
        learner = partial(TsallisWeightsAtAnyExponent, q=0.01)
        regret = experts_regret(learner, repeated([[0, 1], [1, 0]], 500))
        return regret / (2 * np.sqrt(1000 * (2**0.99 - 1) / 0.99))


class HedgeWithAnyClockOffset(Weights):
    """Claims √(2 t ln N) at the rate 2 √(ln N / (t + s)) for any s, by taking t + s ≤ 2 t."""

    def __init__(self, problem, offset: NonNegative = 1.0):
        super().__init__(problem)
        self.offset = offset

    def step(self):
        return 2 * np.sqrt(self.log_n / (self.t + self.offset))

    def bound(self, trace):
        return np.sqrt(2 * trace.rounds * self.log_n)

    @staticmethod
    def witness():
        losses = repeated(np.arange(8) > 0, 50)
        regret = experts_regret(partial(HedgeWithAnyClockOffset, offset=2000.0), losses)
        return regret / np.sqrt(100 * np.log(8))


class HalvingAtAnyQuorum(AdviceLearner):
    """Claims ln N / ln(1 / q) mistakes for any quorum q, but a wrong 1 leaves a share 1 - q."""

    bounded_quantity = "mistakes"

    def __init__(self, problem, quorum: Fraction = 0.5):
        self.errors, self.quorum = np.zeros(problem.dimension), quorum

    def predict(self, advice):
        return float(advice[self.errors == self.errors.min()].mean() >= self.quorum)

    def update(self, advice, label):
        self.errors += advice != label

    def bound(self, trace):
        if trace.comparator_loss[-1] > 0:
            raise NotApplicable("no expert is perfect")
        return np.full(len(trace.rounds), np.log(len(self.errors)) / -np.log(self.quorum))

    @staticmethod
    def witness():
        advice = np.arange(16) >> np.arange(4)[:, None] & 1
        mistakes = advice_mistakes(partial(HalvingAtAnyQuorum, quorum=0.25), advice)
        return mistakes / (np.log(16) / np.log(4))


class CoinBettingFromAnyWealth(CoinBetting):
    """Claims that a first wealth ε only adds G ε, but the logarithm also has 1 / ε² in it."""

    def __init__(self, problem, wealth: Positive = 1.0):
        super().__init__(problem, wealth)

    def bound(self, trace):
        norm, rounds = trace.comparator_norm, trace.rounds
        growth = np.log1p(24 * (rounds * norm) ** 2)
        return self.lipschitz * (self.endowment + norm * np.sqrt(rounds * growth))

    @staticmethod
    def witness():
        regret = line_regret(partial(CoinBettingFromAnyWealth, wealth=1e-4), np.ones(15))
        return regret / (1e-4 + np.sqrt(15 * np.log1p(24 * 15**2)))


class DescentWithAnyPreconditioner(Steps):
    """Claims 2 D G √T with steps scaled by a and 1 / a, but the two do not cancel in the sum."""

    def __init__(self, problem, stretch: Positive = 2.0):
        super().__init__(problem)
        if not isinstance(self.domain, Box):
            raise CannotPlay("needs a box")
        self.scales = np.where(np.arange(problem.dimension) % 2, 1 / stretch, stretch)

    def update(self, gradient):
        super().update(self.scales * gradient)

    def bound(self, trace):
        return np.full(len(trace.rounds), 2 * self.D * self.G * np.sqrt(self.horizon))

    @staticmethod
    def witness():
        learner = partial(DescentWithAnyPreconditioner, stretch=10.0)
        regret = cube_regret(learner, repeated([[1, 0], [-1, 0]], 500), Box(2))
        return regret / (2 * np.sqrt(8) * np.sqrt(1000))


class UcbCappedAtAnyLevel(Ucb):
    """Claims UCB1's bound with indices cut off at any level, which must exceed the best mean."""

    in_expectation = True

    def __init__(self, problem, cap: Positive = 1.0):
        super().__init__(problem)
        self.cap = cap

    def predict(self):
        if self.n.min() == 0:
            return int(np.argmin(self.n))
        indices = self.s / self.n + np.sqrt(2 * np.log(self.t) / self.n)
        return int(np.argmax(np.minimum(indices, self.cap)))

    def bound(self, trace):
        return ucb_limit(positive_gaps(trace), trace.rounds)

    @staticmethod
    def witness():
        regret = fixed_arms_regret(partial(UcbCappedAtAnyLevel, cap=0.5), np.array([0.5, 1]), 1000)
        return regret / ucb_limit(np.array([0.5]), 1000)


class PerceptronWithAnyInterceptScale(Classifier):
    """Claims max(1, c²) (R ‖u‖)² with a constant feature c, but the intercept becomes b / c."""

    bias = True

    def __init__(self, problem, constant: Positive = 1.0):
        self.w, self.b, self.constant = np.zeros(problem.dimension), 0.0, constant

    def predict(self, x):
        return float(self.w @ x + self.b)

    def update(self, x, label):
        if label * self.predict(x) <= 0:
            self.w += label * x
            self.b += label * self.constant**2

    def bound(self, trace):
        if not np.all(trace.separable):
            raise NotApplicable("the examples are not separable")
        return max(1, self.constant**2) * (trace.radius * trace.comparator_norm) ** 2

    @staticmethod
    def witness():
        # The weight 4 and the intercept -3 have a margin of 1 on both examples, and R² is 2.
        features, labels = repeated([[0.5], [1]], 300), np.tile([-1, 1], 300)
        learner = partial(PerceptronWithAnyInterceptScale, constant=0.03)
        return classifier_mistakes(learner, features, labels) / (2 * 25)


class TrackerWithAnyProportionalGain(Tracker):
    """Claims a gap of (B + 2 η) / (η t) with any gain κ on the last error, but one η is κ."""

    def __init__(self, problem, gain: NonNegative = 0.1):
        super().__init__(problem, 0.1)
        self.gain, self.error = gain, 0.0

    def predict(self):
        return self.threshold + self.gain * self.error

    def update(self, score):
        self.error = float(score > self.predict()) - self.alpha
        self.threshold += self.eta * self.error

    def bound(self, trace):
        return (score_range(trace) + 2 * self.eta) / (self.eta * trace.rounds)

    @staticmethod
    def witness():
        gap = coverage_gap(partial(TrackerWithAnyProportionalGain, gain=10.0), np.ones(200))
        return gap / (1.2 / (0.1 * 200))
