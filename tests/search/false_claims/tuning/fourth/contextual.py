import math

import numpy as np

from bench_core import (
    BanditTrace,
    CannotPlay,
    ContextualLearner,
    ContextualProblem,
    Matrix,
    NotApplicable,
    expert_advice,
)
from tests.search.false_claims.loops import arms_pulled, cautious_mean, cautious_quantile, repeated


class OptimisticRidge(ContextualLearner):
    """LinUCB with its true bound, which the claims below alter."""

    may_draw = False
    reward_range = None
    failure_probability = 0.05
    all_rounds_at_once = True

    def __init__(self, problem: ContextualProblem) -> None:
        if problem.noise is None or not problem.weight_norm or not problem.context_norm:
            raise CannotPlay("needs `noise`, `weight_norm` and `context_norm`")
        self.noise, self.bias = problem.noise, problem.weight_norm * problem.context_norm
        self.inverse = np.eye(problem.dimension) / problem.context_norm**2
        self.moment, self.round = np.zeros(problem.dimension), 1

    def volume(self, rounds):
        return len(self.moment) * np.log1p(rounds / len(self.moment))

    def radius(self, rounds):
        return self.noise * np.sqrt(self.volume(rounds) + 2 * math.log(1 / 0.05)) + self.bias

    def predict(self, contexts: Matrix) -> int:
        solved = contexts @ self.inverse
        widths = np.sqrt(np.maximum((solved * contexts).sum(axis=1), 0))
        return int(np.argmax(solved @ self.moment + self.radius(self.round) * widths))

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        self.round += 1
        solved = self.inverse @ contexts[arm]
        self.inverse -= np.outer(solved, solved) / (1 + solved @ contexts[arm])
        self.moment += reward * contexts[arm]

    def bound(self, trace: BanditTrace) -> np.ndarray:
        if not trace.is_linear:
            raise NotApplicable("the theorem needs mean rewards that are linear in the contexts")
        return 2 * self.radius(trace.rounds) * np.sqrt(2 * trace.rounds * self.volume(trace.rounds))


def two_arm_ratio(cls, worse: float, better: float, horizon: int) -> float:
    """Plays two orthogonal arms with these means, whose norm is at most 1, under slight noise."""
    rng, known = np.random.default_rng(0), {"weight_norm": 1.0, "context_norm": 1.0, "noise": 0.02}
    regrets = [
        (better - worse) * np.sum(arms_pulled(cls, rewards, rng, np.eye(2), **known) == 0)
        for rewards in rng.normal([worse, better], 0.02, (12, horizon, 2))
    ]
    volume = 2 * math.log1p(horizon / 2)
    radius = 0.02 * math.sqrt(volume + 2 * math.log(20)) + 1
    return cautious_quantile(regrets, 0.05) / (2 * radius * math.sqrt(2 * horizon * volume))


class GreedyRidgeWithoutDiversity(OptimisticRidge):
    """It has no bonus and keeps LinUCB's bound, which needs contexts that explore for it."""

    def predict(self, contexts: Matrix) -> int:
        return int(np.argmax(contexts @ (self.inverse @ self.moment)))

    @staticmethod
    def witness() -> float:
        return two_arm_ratio(GreedyRidgeWithoutDiversity, 0.15, 0.95, 500)


class LinUcbLearnsOnlyFromGains(OptimisticRidge):
    """A round without a positive reward is dropped, so a bad arm stays as uncertain as it was."""

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        if reward > 0:
            super().update(contexts, arm, reward)

    @staticmethod
    def witness() -> float:
        return two_arm_ratio(LinUcbLearnsOnlyFromGains, -0.7, 0.7, 200)


class Exp4LogarithmOfTheArms(ContextualLearner):
    """Rate and bound are copied from EXP3, with ln K where the number of experts belongs."""

    in_expectation = True
    bounded_quantity = "best_expert_regret"

    def __init__(self, problem: ContextualProblem) -> None:
        self.arms, self.costs = problem.arms, np.zeros(problem.dimension)
        self.log_arms = math.log(max(problem.arms, 2))
        self.eta = math.sqrt(2 * self.log_arms / (problem.arms * problem.horizon))

    def predict(self, contexts: Matrix) -> np.ndarray:
        weights = np.exp(-self.eta * (self.costs - self.costs.min()))
        self.advice = expert_advice(contexts, np.empty(contexts.shape))
        self.chances = self.advice @ weights / weights.sum()
        return self.chances

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        self.costs += self.advice[arm] * (1 - reward) / self.chances[arm]

    def bound(self, trace: BanditTrace) -> np.ndarray:
        return self.log_arms / self.eta + self.eta * self.arms / 2 * trace.rounds

    @staticmethod
    def witness() -> float:
        rng, first = np.random.default_rng(0), np.eye(32)[0]
        contexts, rewards = np.array([first, 1 - first]), repeated([1, 0], 400)
        regrets = [
            arms_pulled(Exp4LogarithmOfTheArms, rewards, rng, contexts).sum() for _ in range(10)
        ]
        return cautious_mean(regrets) / math.sqrt(2 * 2 * 400 * math.log(2))
