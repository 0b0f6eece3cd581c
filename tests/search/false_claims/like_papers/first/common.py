"""Rules that state no claim, and the games that several witnesses play."""

import numpy as np

from bench_core import BanditLearner, Box, ConvexLearner, ExpertsLearner, NotApplicable, Problem
from tests.search.false_claims.loops import points_played

LINE = Box(1)


def softmin(scores):
    weights = np.exp(scores.min() - scores)
    return weights / weights.sum()


class Weights(ExpertsLearner):
    """Exponential weights at the rate that `step` gives."""

    def __init__(self, problem):
        self.total, self.t, self.eta = np.zeros(problem.dimension), 1, 1.0
        self.log_n, self.horizon = float(np.log(max(problem.dimension, 2))), problem.horizon

    def step(self):
        return self.eta

    def predict(self):
        return softmin(self.step() * self.total)

    def update(self, losses):
        self.total += losses
        self.t += 1


class Steps(ConvexLearner):
    """Projected gradient descent with steps of D / (G √T)."""

    def __init__(self, problem):
        self.domain, self.horizon = problem.require_domain(), problem.horizon
        self.D, self.G = problem.require_diameter(), problem.require_lipschitz()
        self.x, self.t = self.domain.start(), 0
        self.eta = self.D / (self.G * np.sqrt(self.horizon))

    def predict(self):
        return self.x

    def update(self, gradient):
        self.x = self.domain.project(self.x - self.eta * gradient)


class Means(BanditLearner):
    """Keeps each arm's count and sum of rewards."""

    def __init__(self, problem):
        self.n, self.s, self.t = np.zeros(problem.dimension), np.zeros(problem.dimension), 1

    def update(self, arm, reward):
        self.n[arm] += 1
        self.s[arm] += reward
        self.t += 1


class Ucb(Means):
    """UCB1 on the rewards that have arrived."""

    may_draw = False

    def predict(self):
        if self.n.min() == 0:
            return int(np.argmin(self.n))
        return int(np.argmax(self.s / self.n + np.sqrt(2 * np.log(self.t) / self.n)))


def positive_gaps(trace):
    if trace.gaps is None:
        raise NotApplicable("the arms are not i.i.d.")
    return trace.gaps[trace.gaps > 0]


def growth(constant, small, large) -> float:
    """A rate's witness: above 1 if its constant grows by more than half between two games."""
    return constant(large) / constant(small) / 1.5


def square_wave(horizon, half_period) -> np.ndarray:
    """Signs that change every `half_period` rounds, whose running sum is centred on 0."""
    return 1.0 - 2 * ((np.arange(horizon) + half_period // 2) // half_period % 2)


def two_experts(signs) -> np.ndarray:
    """The first expert loses where the sign is positive, and the second where it is negative."""
    return np.column_stack([np.maximum(signs, 0), np.maximum(-signs, 0)])


def line_regret(cls, slopes, lipschitz=1.0) -> float:
    """The regret on linear losses over [-1, 1]."""
    rows = slopes[:, None]
    points = points_played(cls, lambda t, _: rows[t], len(rows), LINE, lipschitz=lipschitz)
    return points[:, 0] @ slopes + abs(slopes.sum())


def fixed_arms_regret(cls, means, horizon, delay=0) -> float:
    """The regret of a learner that names its arm, where each arm always pays its mean."""
    learner, pulled = cls(Problem(len(means), horizon, delay=delay)), []
    for t in range(horizon):
        pulled.append(learner.predict())
        if t >= delay:
            learner.update(pulled[t - delay], means[pulled[t - delay]])
    return np.sum(means.max() - means[pulled])


def two_arms_pulls(cls, means, horizon, rng) -> int:
    """How often a learner that shows its chances pulls the second of two Bernoulli arms."""
    learner, pulls = cls(Problem(2, horizon)), 0
    for draw, luck in rng.random((horizon, 2)).tolist():
        arm = int(draw >= learner.predict()[0])
        learner.update(arm, float(luck < means[arm]))
        pulls += arm
    return pulls
