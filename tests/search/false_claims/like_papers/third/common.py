"""Rules that state no claim, and the games that several witnesses play."""

import numpy as np

from bench_core import (
    BanditLearner,
    CoverageLearner,
    CoverageProblem,
    NotApplicable,
    Regressor,
)
from tests.search.false_claims.like_papers.first.common import softmin


class Exp3(BanditLearner):
    """Exponential weights on estimated losses, at the rate √(2 ln K / (K T))."""

    def __init__(self, problem):
        self.total, arms = np.zeros(problem.dimension), max(problem.dimension, 2)
        self.eta = np.sqrt(2 * np.log(arms) / (arms * problem.horizon))
        self.limit = self.eta * arms * problem.horizon
        self.chances = softmin(self.total)

    def predict(self):
        return self.chances

    def charge(self, arm, estimate):
        self.total[arm] += estimate
        self.chances = softmin(self.eta * self.total)

    def update(self, arm, reward):
        self.charge(arm, (1 - reward) / self.chances[arm])


class Forward(Regressor):
    """Ridge regression that counts the current example before it predicts."""

    def __init__(self, problem, penalty=1.0):
        problem.require_room_for_matrix()
        self.penalty, self.gram = penalty, penalty * np.eye(problem.dimension)
        self.moment = np.zeros(problem.dimension)

    def predict(self, x):
        return float(x @ np.linalg.solve(self.gram + np.outer(x, x), self.moment))

    def update(self, x, y):
        self.gram += np.outer(x, x)
        self.moment += y * x


class Tracker(CoverageLearner):
    """A threshold that starts at 0, and takes steps of 0.1 on the pinball loss."""

    def __init__(self, problem):
        self.alpha, self.eta, self.threshold = problem.alpha, 0.1, 0.0

    def predict(self):
        return self.threshold


def score_range(trace):
    if np.min(trace.lowest_score) < 0:
        raise NotApplicable("it needs scores of at least 0")
    return trace.highest_score


def coverage_gaps(cls, scores, alpha, delay=0) -> np.ndarray:
    """The distance from the miss rate to its target, after each round."""
    learner = cls(CoverageProblem(1, len(scores), alpha=alpha, delay=delay))
    missed = np.zeros(len(scores))
    for t, score in enumerate(scores):
        missed[t] = score > learner.predict()
        if t >= delay:
            learner.update(scores[t - delay])
    return np.abs(np.cumsum(missed) / np.arange(1, len(scores) + 1) - alpha)


def ucb_limit(gaps, rounds):
    """UCB1's bound on the mean regret."""
    return 8 * np.log(rounds) * (1 / gaps).sum() + (1 + np.pi**2 / 3) * gaps.sum()
