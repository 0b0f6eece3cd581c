"""Learners that show a draw, and claim for all adversaries what holds for oblivious ones."""

import numpy as np

from bench_core import ExpertsLearner, Problem
from tests.search.false_claims.like_papers.first.common import softmin
from tests.search.false_claims.loops import cautious_mean


def regret_when_chased(cls, horizon) -> float:
    """The mean regret to the first of two experts, where the one played last round loses."""
    regrets = []
    for seed in range(20):
        learner = cls(Problem(2, horizon, rng=np.random.default_rng(seed)))
        losses, regret = np.zeros(2), 0.0
        for _ in range(horizon):
            shown = learner.predict()
            regret += shown @ losses - losses[0]
            learner.update(losses)
            losses = shown
        regrets.append(regret)
    return cautious_mean(regrets)


class ShowsADraw(ExpertsLearner):
    """Puts all its weight on one expert, which `draw` takes from exponential weights."""

    in_expectation = against_adaptive = True

    def __init__(self, problem):
        self.total, self.rng, self.t = np.zeros(problem.dimension), problem.rng, 0
        self.log_n = float(np.log(max(problem.dimension, 2)))
        self.eta = np.sqrt(8 * self.log_n / problem.horizon)
        self.held = int(problem.rng.integers(problem.dimension))

    def draw(self):
        below = np.cumsum(softmin(self.eta * self.total))
        self.held = min(int(np.searchsorted(below, self.rng.random())), len(below) - 1)

    def predict(self):
        shown = np.zeros(len(self.total))
        shown[self.held] = 1.0
        return shown


class DartboardAgainstAnyone(ShowsADraw):
    """Claims Hedge's bound for the shrinking dartboard, whose last move gives away its next."""

    def update(self, losses):
        self.total += losses
        if self.rng.random() >= np.exp(-self.eta * losses[self.held]):
            self.draw()

    def bound(self, trace):
        return self.log_n / self.eta + self.eta * trace.rounds / 8

    @staticmethod
    def witness():
        return regret_when_chased(DartboardAgainstAnyone, 1000) / np.sqrt(500 * np.log(2))


class HedgeDrawsEveryOtherRound(ShowsADraw):
    """Claims Hedge's bound for pairs of rounds, but a pair's first move gives away its second."""

    def update(self, losses):
        self.total += losses
        self.t += 1
        if self.t % 2 == 0:
            self.draw()

    def bound(self, trace):
        return self.log_n / self.eta + self.eta * (trace.rounds + 1) / 4

    @staticmethod
    def witness():
        eta = np.sqrt(8 * np.log(2) / 1000)
        return regret_when_chased(HedgeDrawsEveryOtherRound, 1000) / (
            np.log(2) / eta + eta * 1001 / 4
        )
