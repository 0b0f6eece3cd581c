"""Learners that reuse their luck, and claim for all adversaries what holds for oblivious ones."""

import numpy as np

from bench_core import Problem
from tests.search.false_claims.like_papers.first.common import Weights, softmin
from tests.search.false_claims.loops import cautious_mean


def ratio_when_guessed(cls, guess, horizon=500) -> float:
    """The mean regret to the first of two experts over Hedge's bound, if the guessed one loses.

    `guess` is given, for the earlier rounds, the experts played and the first one's deficits
    before each, and then that deficit now.
    """
    regrets = []
    for seed in range(20):
        learner = cls(Problem(2, horizon, rng=np.random.default_rng(seed)))
        moves, deficits, regret = np.zeros(horizon, dtype=int), np.zeros(horizon + 1), 0.0
        for t in range(horizon):
            losses = np.eye(2)[guess(moves[:t], deficits[:t], deficits[t]) if t else 0]
            shown = learner.predict()
            regret += shown @ losses - losses[0]
            learner.update(losses)
            moves[t], deficits[t + 1] = shown.argmax(), deficits[t] + losses[0] - losses[1]
        regrets.append(regret)
    return cautious_mean(regrets) / np.sqrt(horizon * np.log(2) / 2)


class PlaysOneExpert(Weights):
    """Puts all its weight on `choice`, which has Hedge's distribution on any fixed sequence."""

    in_expectation = against_adaptive = True

    def __init__(self, problem):
        super().__init__(problem)
        self.eta = np.sqrt(8 * self.log_n / problem.horizon)

    def predict(self):
        shown = np.zeros(len(self.total))
        shown[self.choice()] = 1.0
        return shown

    def bound(self, trace):
        return self.log_n / self.eta + self.eta * trace.rounds / 8


class LeaderPerturbedOnce(PlaysOneExpert):
    """Claims Hedge's bound with one Gumbel perturbation for all rounds, which its moves reveal."""

    def __init__(self, problem):
        super().__init__(problem)
        self.noise = problem.rng.gumbel(size=problem.dimension)

    def choice(self):
        return int(np.argmin(self.eta * self.total - self.noise))

    @staticmethod
    def witness():
        def guess(moves, deficits, now):
            return moves[np.argmin(np.abs(deficits - now))]

        return ratio_when_guessed(LeaderPerturbedOnce, guess)


class HedgeWithQuasiRandomDraws(PlaysOneExpert):
    """Claims Hedge's bound with draws from a shifted golden sequence, each telling of the next."""

    def __init__(self, problem):
        super().__init__(problem)
        self.shift = problem.rng.random()

    def choice(self):
        draw = (self.shift + self.t * (np.sqrt(5) - 1) / 2) % 1
        below = np.cumsum(softmin(self.eta * self.total))
        return min(int(np.searchsorted(below, draw)), len(below) - 1)

    @staticmethod
    def witness():
        def guess(moves, _, now):
            return 1 - moves[-1] if abs(now) < 4 else int(now > 0)

        return ratio_when_guessed(HedgeWithQuasiRandomDraws, guess)
