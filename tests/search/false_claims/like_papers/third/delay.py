"""Claims that are wrong in the delay."""

import numpy as np

from bench_core import ExpertsLearner, NotApplicable, claim
from tests.search.false_claims.like_papers.first.common import (
    Means,
    fixed_arms_regret,
    growth,
    positive_gaps,
    softmin,
)
from tests.search.false_claims.loops import experts_regret, repeated

from .common import Tracker, coverage_gaps, score_range


class CopiesClaimAdditiveDelay(ExpertsLearner):
    """Claims O(d + ln N / Δ) on i.i.d. losses for d + 1 Hedges in turn, but each pays ln N / Δ."""

    handles_delay = True

    def __init__(self, problem):
        self.delay, self.log_n = problem.delay, float(np.log(max(problem.dimension, 2)))
        self.totals, self.seen = np.zeros((1 + problem.delay, problem.dimension)), 0

    def predict(self):
        # Every copy is uniform until the first losses arrive, so the turn need not be counted.
        visit, copy = divmod(self.seen + self.delay, 1 + self.delay)
        return softmin(2 * np.sqrt(self.log_n / (1 + visit)) * self.totals[copy])

    def update(self, losses):
        self.totals[self.seen % (1 + self.delay)] += losses
        self.seen += 1

    @claim(up_to_constant=True, in_expectation=True)
    def rate(self, trace):
        gaps = positive_gaps(trace)
        if len(gaps) != self.totals.shape[1] - 1:
            raise NotApplicable("it needs one best expert")
        return np.full(len(trace.rounds), self.delay + self.log_n / gaps.min(initial=1))

    @staticmethod
    def witness():
        def constant(delay):
            losses = repeated([0, 1 / delay], 4 * (1 + delay) * delay**2)
            return experts_regret(CopiesClaimAdditiveDelay, losses, delay) / delay

        return growth(constant, 2, 16)


class CommitsOnWhatHasArrived(Means):
    """Claims that delay adds d to explore-then-commit, but it commits with d rewards missing."""

    in_expectation = handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay, self.needed = problem.delay, 40 * problem.dimension - problem.delay

    def predict(self):
        if self.t <= self.needed:
            return np.full(len(self.n), 1 / len(self.n))
        return int(np.argmax(self.s / np.maximum(self.n, 1)))

    def update(self, arm, reward):
        if self.t <= self.needed:
            super().update(arm, reward)

    def bound(self, trace):
        # Hoeffding's bound for an error of Δ / 2 in either mean, over 40 K uniform pulls.
        gaps = positive_gaps(trace)
        wrong = 2 * np.exp(40 * np.expm1(-(gaps**2) / 2))
        return self.delay + 40 * gaps.sum() + trace.rounds * (gaps @ wrong)

    @staticmethod
    def witness():
        regret = fixed_arms_regret(CommitsOnWhatHasArrived, np.array([0.0, 1.0]), 1000, 80)
        return regret / (80 + 40 + 2000 * np.exp(40 * np.expm1(-0.5)))


class TrackerChargesDelayAtTheTargetRate(Tracker):
    """Claims a gap of (B / η + 1 + α d) / t, but all d outstanding rounds may be misses."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay, self.seen = problem.delay, 0
        self.shown = np.zeros(1 + problem.delay)

    def update(self, score):
        slot = self.seen % len(self.shown)
        self.threshold += self.eta * (float(score > self.shown[slot]) - self.alpha)
        self.shown[slot] = self.threshold
        self.seen += 1

    def bound(self, trace):
        return (score_range(trace) / self.eta + 1 + self.alpha * self.delay) / trace.rounds

    @staticmethod
    def witness():
        gaps = coverage_gaps(TrackerChargesDelayAtTheTargetRate, np.ones(100), 0.1, 10)
        return np.max(gaps * np.arange(1, 101)) / 12
