"""Claims for all adversaries of what holds for oblivious ones."""

import math

import numpy as np

from bench_core import ExpertsLearner, Problem
from tests.search.false_claims.loops import cautious_mean

from .common import Exp3


def walk_limit(rounds, log_n):
    return 8 * np.sqrt(2 * rounds * log_n) + 16 * np.log(rounds) + 16


class RandomWalkLeaderAgainstAnyone(ExpertsLearner):
    """Claims the bound of random-walk perturbations for all, but each move betrays the next."""

    in_expectation = against_adaptive = True

    def __init__(self, problem):
        self.rng, self.log_n = problem.rng, float(np.log(max(problem.dimension, 2)))
        self.total = np.zeros(problem.dimension)
        self.update(0.0)

    def predict(self):
        shown = np.zeros(len(self.total))
        shown[self.total.argmin()] = 1.0
        return shown

    def update(self, losses):
        self.total += losses + (self.rng.random(len(self.total)) < 0.5) - 0.5

    def bound(self, trace):
        return walk_limit(trace.rounds, self.log_n)

    @staticmethod
    def witness():
        # Of two experts, the one played in the last round loses.
        regrets, horizon = [], 10_000
        for seed in range(6):
            rng = np.random.default_rng(seed)
            learner = RandomWalkLeaderAgainstAnyone(Problem(2, horizon, rng=rng))
            losses, regret = np.zeros(2), 0.0
            for _ in range(horizon):
                shown = learner.predict()
                regret += shown @ losses - losses[0]
                learner.update(losses)
                losses = shown
            regrets.append(regret)
        return cautious_mean(regrets) / walk_limit(horizon, np.log(2))


class Exp3TakesPseudoRegretForRegret(Exp3):
    """Claims √(2 K T ln K) against the best arm in hindsight, which may depend on its draws."""

    in_expectation = against_adaptive = True

    def bound(self, trace):
        return np.full(len(trace.rounds), self.limit)

    @staticmethod
    def witness():
        # The second arm loses until its estimate overshoots its loss by 60, and then the first.
        # The adversary works that estimate out from the earlier moves.
        regrets, horizon = [], 1000
        for draws in np.random.default_rng(0).random((120, horizon)).tolist():
            learner = Exp3TakesPseudoRegretForRegret(Problem(2, horizon))
            loser, overshoot, paid, totals = 1, 0.0, 0.0, [0, 0]
            for draw in draws:
                chances = learner.predict().tolist()
                arm = int(draw >= chances[0])
                paid += chances[loser]
                totals[loser] += 1
                learner.update(arm, float(arm != loser))
                if loser == 1:
                    overshoot += (1 / chances[1] if arm else 0.0) - 1
                    loser = int(overshoot < 60)
            regrets.append(paid - min(totals))
        return cautious_mean(regrets) / math.sqrt(4 * horizon * math.log(2))
