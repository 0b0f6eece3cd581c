"""Rules that state no claim, and the loops that several witnesses play."""

import numpy as np

from bench_core import BanditLearner, CannotPlay, CoverageLearner, CoverageProblem, Problem
from tests.search.false_claims.like_papers.first.common import LINE, Steps, softmin


class Exp3(BanditLearner):
    """Exponential weights on estimated losses, at the rate √(2 ln K / (K T))."""

    def __init__(self, problem):
        self.total, self.horizon = np.zeros(problem.dimension), problem.horizon
        self.log_k = float(np.log(max(problem.dimension, 2)))
        self.eta = np.sqrt(2 * self.log_k / (problem.dimension * problem.horizon))

    def predict(self):
        return softmin(self.eta * self.total)

    def update(self, arm, reward):
        self.total[arm] += (1 - reward) / self.predict()[arm]


class StrongSteps(Steps):
    """Projected gradient descent with steps of 1 / (μ t)."""

    def __init__(self, problem):
        super().__init__(problem)
        if not problem.strong_convexity:
            raise CannotPlay("needs strongly convex losses")
        self.mu = problem.strong_convexity

    def update(self, gradient):
        self.t += 1
        self.x = self.domain.project(self.x - gradient / (self.mu * self.t))


class Tracker(CoverageLearner):
    """A threshold that starts at 0, and takes steps of η on the pinball loss."""

    def __init__(self, problem, eta):
        self.alpha, self.eta, self.threshold = problem.alpha, eta, 0.0

    def predict(self):
        return self.threshold

    def update(self, score):
        self.threshold += self.eta * (float(score > self.threshold) - self.alpha)


def coverage_gap(cls, scores, **known) -> float:
    learner, misses = cls(CoverageProblem(horizon=len(scores), alpha=0.1, **known)), 0
    for score in scores:
        misses += score > learner.predict()
        learner.update(score)
    return abs(misses / len(scores) - 0.1)


def curved_regret(cls, slopes, mu, delay=0) -> float:
    """The regret over [-1, 1] on the losses slope · x + μ x² / 2, for slopes of size at most 1."""
    known = {"domain": LINE, "lipschitz": 1 + mu, "strong_convexity": mu, "delay": delay}
    learner, points = cls(Problem(1, len(slopes), **known)), np.zeros(len(slopes))
    for t in range(len(slopes)):
        points[t] = learner.predict()[0]
        if t >= delay:
            learner.update(slopes[t - delay, None] + mu * points[t - delay])
    best = np.clip(-slopes.mean() / mu, -1, 1) if mu else -np.sign(slopes.sum())
    return slopes @ (points - best) + mu / 2 * np.sum(points**2 - best**2)
