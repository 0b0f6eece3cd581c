"""Claims for all adversaries of what holds for oblivious ones."""

import math

import numpy as np

from bench_core import AdviceLearner, Problem
from tests.search.false_claims.like_papers.first.common import Weights, softmin
from tests.search.false_claims.loops import cautious_mean


class HedgeSamplesEachBlockOnce(Weights):
    """Claims its bound for one random look in 4 rounds, but its move shows the rest go unseen."""

    in_expectation = against_adaptive = True

    def __init__(self, problem):
        super().__init__(problem)
        blocks, self.rng = math.ceil(self.horizon / 4), problem.rng
        self.eta = math.sqrt(8 * self.log_n / (3 * blocks))
        self.limit, self.look = 8 * self.log_n / self.eta, 0

    def update(self, losses):
        place = (self.t - 1) % 4
        if place == 0:
            self.look = self.rng.integers(4)
        if place == self.look:
            self.total += losses
        self.t += 1

    def bound(self, trace):
        # For each round of a block: ln N / η, Hedge's η / 8 a block, and η / 4 for moving early.
        return np.full(len(trace.rounds), self.limit)

    @staticmethod
    def witness():
        # The expert that was heavier at the start of the block loses, until the weights have been
        # seen to move. For the rest of the block the first expert loses. The weights at the
        # start of a block follow from the earlier moves.
        regrets, horizon = [], 2000
        for seed in range(8):
            rng = np.random.default_rng(seed)
            learner, regret = HedgeSamplesEachBlockOnce(Problem(2, horizon, rng=rng)), 0.0
            for _ in range(horizon // 4):
                first = learner.predict()
                losses = np.eye(2)[first.argmax()]
                for _ in range(4):
                    shown = learner.predict()
                    regret += shown @ losses - losses[1]
                    learner.update(losses)
                    if shown[0] != first[0]:
                        losses = np.array([1.0, 0.0])
            regrets.append(regret)
        return cautious_mean(regrets) / math.sqrt(6 * horizon * math.log(2))


class VoteAgainstOneRandomThreshold(AdviceLearner):
    """Claims Hedge's bound when one uniform threshold rounds every vote, but answers locate it."""

    bounded_quantity = "regret"
    in_expectation = against_adaptive = True

    def __init__(self, problem):
        self.total, self.threshold = np.zeros(problem.dimension), problem.rng.random()
        self.eta = math.sqrt(8 * math.log(max(problem.dimension, 2)) / problem.horizon)
        self.limit = self.eta * problem.horizon / 4

    def predict(self, advice):
        return float(softmin(self.eta * self.total) @ advice > self.threshold)

    def update(self, advice, label):
        self.total += advice != label

    def bound(self, trace):
        return np.full(len(trace.rounds), self.limit)

    @staticmethod
    def witness():
        # One expert says 0 and the other 1. The label is the opposite of the previous answer.
        regrets, horizon, advice = [], 2000, np.array([0, 1])
        for seed in range(8):
            rng = np.random.default_rng(seed)
            learner = VoteAgainstOneRandomThreshold(Problem(2, horizon, rng=rng))
            label, regret = 0, 0.0
            for _ in range(horizon):
                answer = learner.predict(advice)
                regret += abs(answer - label) - label
                learner.update(advice, label)
                label = 1 - int(answer)
            regrets.append(regret)
        return cautious_mean(regrets) / math.sqrt(horizon * math.log(2) / 2)
