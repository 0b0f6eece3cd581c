"""Claims that are wrong in the delay."""

import numpy as np

from bench_core import AdviceLearner, NotApplicable, Problem, claim
from tests.search.false_claims.like_papers.first.common import Means, Steps, growth, positive_gaps
from tests.search.false_claims.like_papers.second.common import curved_regret
from tests.search.false_claims.like_papers.third.common import Tracker, coverage_gaps, score_range
from tests.search.false_claims.loops import advice_mistakes, cautious_mean


class HalvingPaysForDelayOnce(AdviceLearner):
    """Claims log₂ N + d mistakes with a perfect expert, but each halving can cost d + 1."""

    bounded_quantity, handles_delay = "mistakes", True

    def __init__(self, problem):
        self.errors, self.delay = np.zeros(problem.dimension), problem.delay

    def predict(self, advice):
        return float(advice[self.errors == self.errors.min()].mean() >= 0.5)

    def update(self, advice, label):
        self.errors += advice != label

    def bound(self, trace):
        if trace.comparator_loss[-1] > 0:
            raise NotApplicable("no expert is perfect")
        return np.full(len(trace.rounds), np.log2(len(self.errors)) + self.delay)

    @staticmethod
    def witness():
        advice = np.repeat(np.arange(16) >> np.arange(4)[:, None] & 1, 6, axis=0)
        return advice_mistakes(HalvingPaysForDelayOnce, advice, 5) / (4 + 5)


class CopiesTunedToTheWholeHorizon(Steps):
    """Claims O(D G √((1 + d) T)) for d + 1 descents in turn, but each is tuned to all T rounds."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay, self.points = problem.delay, np.tile(self.x, (1 + problem.delay, 1))

    def update(self, gradient):
        # The copy whose gradient has just arrived is the one that plays next.
        copy = self.t % len(self.points)
        self.x = self.points[copy] = self.domain.project(self.points[copy] - self.eta * gradient)
        self.t += 1

    @claim(up_to_constant=True)
    def rate(self, trace):
        limit = self.D * self.G * np.sqrt((1 + self.delay) * self.horizon)
        return np.full(len(trace.rounds), limit)

    @staticmethod
    def witness():
        def constant(delay):
            regret = curved_regret(CopiesTunedToTheWholeHorizon, np.ones(2500), 0.0, delay)
            return regret / np.sqrt(1 + delay)

        return growth(constant, 1, 31)


class EliminationCountsOutstandingPulls(Means):
    """Claims d + Σ (32 ln T / Δ + 4), but its widths count pulls whose rewards have not come."""

    in_expectation = handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay, self.log = problem.delay, np.log(1 + problem.horizon)
        self.alive = np.ones(problem.dimension, dtype=bool)

    def predict(self):
        return self.alive / self.alive.sum()

    def update(self, arm, reward):
        super().update(arm, reward)
        if self.n.min() > 0:
            means = self.s / self.n
            widths = np.sqrt(self.log / (self.n + self.delay / len(self.n)))
            self.alive &= means + widths >= np.max((means - widths)[self.alive])

    def bound(self, trace):
        limit = self.delay + np.sum(32 * self.log / positive_gaps(trace) + 4)
        return np.full(len(trace.rounds), limit)

    @staticmethod
    def witness():
        # The first arm has a mean of 0.75, and the second always pays 0.5. The first ten pulls
        # are uniform. This counts only the games in which their rewards eliminate the first arm.
        lost, horizon, delay = [], 200_000, 400
        for draws in np.random.default_rng(0).random((1000, 10, 2)).tolist():
            learner = EliminationCountsOutstandingPulls(Problem(2, horizon, delay=delay))
            for draw, luck in draws:
                arm = int(draw >= 0.5)
                learner.update(arm, 0.5 if arm else float(luck < 0.75))
            lost.append(float(learner.predict()[0] == 0))
        regret = cautious_mean(lost) * 0.25 * (horizon - delay - 10)
        return regret / (delay + 32 * np.log(1 + horizon) / 0.25 + 4)


class TrackerJudgesLateScoresAfresh(Tracker):
    """Claims a gap of (B / η + 1 + d) / t, but tests late scores on a threshold they never met."""

    handles_delay = True

    def __init__(self, problem):
        super().__init__(problem)
        self.delay = problem.delay

    def update(self, score):
        self.threshold += self.eta * (float(score > self.threshold) - self.alpha)

    def bound(self, trace):
        return (score_range(trace) / self.eta + 1 + self.delay) / trace.rounds

    @staticmethod
    def witness():
        # The scores trace the threshold's own sawtooth, and the late threshold is out of phase.
        scores = np.tile([0.1, *np.linspace(0.085, 0.005, 9)], 50)
        gaps = coverage_gaps(TrackerJudgesLateScoresAfresh, scores, 0.1, 5)
        return gaps[-1] / ((1 + 1 + 5) / len(scores))
