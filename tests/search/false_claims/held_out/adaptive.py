"""Claims for all adversaries of what holds for oblivious ones."""

import math

import numpy as np

from bench_core import AdviceLearner, Problem
from tests.search.false_claims.like_papers.first.common import Weights, softmin
from tests.search.false_claims.loops import cautious_mean


class HedgeWithStratifiedDraws(Weights):
    """Claims Hedge's bound with one draw from each quarter of [0, 1], but three tell the last."""

    in_expectation = against_adaptive = True

    def __init__(self, problem):
        super().__init__(problem)
        self.eta, self.rng = math.sqrt(8 * self.log_n / self.horizon), problem.rng
        self.draws = self.stratified()

    def stratified(self):
        return (self.rng.permutation(4) + self.rng.random(4)) / 4

    def predict(self):
        edges, shown = np.cumsum(super().predict())[:-1], np.zeros(len(self.total))
        shown[np.searchsorted(edges, self.draws[self.t % 4 - 1])] = 1.0
        return shown

    def update(self, losses):
        if self.t % 4 == 0:
            self.draws = self.stratified()
        super().update(losses)

    def bound(self, trace):
        return np.full(len(trace.rounds), math.sqrt(self.horizon * self.log_n / 2))

    @staticmethod
    def witness():
        # Nobody loses in a block's first three rounds. In the last, the expert loses that has
        # been shown less often than its weight suggests.
        regrets, horizon = [], 2000
        for seed in range(8):
            rng = np.random.default_rng(seed)
            learner = HedgeWithStratifiedDraws(Problem(2, horizon, rng=rng))
            paid, total = 0.0, np.zeros(2)
            for _ in range(horizon // 4):
                owed = 4 * softmin(learner.eta * total)
                for _ in range(3):
                    owed -= learner.predict()
                    learner.update(np.zeros(2))
                losses = np.eye(2)[owed.argmax()]
                paid += learner.predict() @ losses
                learner.update(losses)
                total += losses
            regrets.append(paid - total.min())
        return cautious_mean(regrets) / math.sqrt(horizon * math.log(2) / 2)


class LeaderBreaksTiesInOneRandomOrder(AdviceLearner):
    """Claims (1 + L*) (1 + ln N) mistakes with ties broken in one order, which answers reveal."""

    bounded_quantity = "mistakes"
    in_expectation = against_adaptive = True

    def __init__(self, problem):
        self.errors = np.zeros(problem.dimension)
        self.order = problem.rng.permutation(problem.dimension)

    def predict(self, advice):
        return float(advice[self.order[np.argmin(self.errors[self.order])]])

    def update(self, advice, label):
        self.errors += advice != label

    def bound(self, trace):
        return (1 + trace.comparator_loss) * (1 + math.log(len(self.errors)))

    @staticmethod
    def witness():
        # In each of 100 passes every expert errs once, alone. The first one that the learner did
        # not follow goes last in the next pass, so the passes come to take the learner's order.
        experts, passes, counts = 8, 100, []
        for seed in range(8):
            rng = np.random.default_rng(seed)
            learner = LeaderBreaksTiesInOneRandomOrder(Problem(experts, experts * passes, rng=rng))
            rows, mistakes = list(np.eye(experts, dtype=int)), 0.0
            for _ in range(passes):
                answers = []
                for advice in rows:
                    answers.append(learner.predict(advice))
                    learner.update(advice, 0)
                mistakes += sum(answers)
                if 0 in answers:
                    rows.append(rows.pop(answers.index(0)))
            counts.append(mistakes)
        return cautious_mean(counts) / ((1 + passes) * (1 + math.log(experts)))
