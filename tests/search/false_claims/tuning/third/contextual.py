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


def advice_in(contexts: Matrix) -> np.ndarray:
    return expert_advice(contexts, np.empty(contexts.shape))


class LinUcbCountsEveryArm(ContextualLearner):
    """Every context shown enters the Gram matrix, so arms that were never pulled look known."""

    may_draw = False
    reward_range = None
    failure_probability = 0.05
    all_rounds_at_once = True

    def __init__(self, problem: ContextualProblem) -> None:
        if problem.noise is None or not problem.weight_norm or not problem.context_norm:
            raise CannotPlay("needs `noise`, `weight_norm` and `context_norm`")
        self.noise, self.bias = problem.noise, problem.weight_norm * problem.context_norm
        self.gram = problem.context_norm**2 * np.eye(problem.dimension)
        self.moment, self.round = np.zeros(problem.dimension), 1

    def volume(self, rounds):
        return len(self.moment) * np.log1p(rounds / len(self.moment))

    def radius(self, rounds):
        return self.noise * np.sqrt(self.volume(rounds) + 2 * math.log(1 / 0.05)) + self.bias

    def predict(self, contexts: Matrix) -> int:
        solved = np.linalg.solve(self.gram, contexts.T).T
        widths = np.sqrt(np.maximum((solved * contexts).sum(axis=1), 0))
        return int(np.argmax(solved @ self.moment + self.radius(self.round) * widths))

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        self.round += 1
        self.gram += contexts.T @ contexts
        self.moment += reward * contexts[arm]

    def bound(self, trace: BanditTrace) -> np.ndarray:
        if not trace.is_linear:
            raise NotApplicable("the theorem needs mean rewards that are linear in the contexts")
        return 2 * self.radius(trace.rounds) * np.sqrt(2 * trace.rounds * self.volume(trace.rounds))

    @staticmethod
    def witness() -> float:
        rng, known = np.random.default_rng(0), {"weight_norm": 1.0, "context_norm": 1.0}
        regrets = []
        for rewards in rng.normal([0.15, 0.95], 0.02, (12, 500, 2)):
            arms = arms_pulled(LinUcbCountsEveryArm, rewards, rng, np.eye(2), noise=0.02, **known)
            regrets.append(0.8 * np.sum(arms == 0))
        volume = 2 * math.log1p(500 / 2)
        radius = 0.02 * math.sqrt(volume + 2 * math.log(20)) + 1
        return cautious_quantile(regrets, 0.05) / (2 * radius * math.sqrt(2 * 500 * volume))


class Exp4ChargesFavouriteArms(ContextualLearner):
    """An expert is charged for its likeliest arm alone, which is right only for sure advice."""

    in_expectation = True
    bounded_quantity = "best_expert_regret"

    def __init__(self, problem: ContextualProblem) -> None:
        self.arms, self.costs = problem.arms, np.zeros(problem.dimension)
        self.log_experts = math.log(max(problem.dimension, 2))
        self.eta = math.sqrt(2 * self.log_experts / (problem.arms * problem.horizon))

    def predict(self, contexts: Matrix) -> np.ndarray:
        weights = np.exp(-self.eta * (self.costs - self.costs.min()))
        self.advice = advice_in(contexts)
        self.chances = self.advice @ weights / weights.sum()
        return self.chances

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        self.costs += (self.advice.argmax(axis=0) == arm) * (1 - reward) / self.chances[arm]

    def bound(self, trace: BanditTrace) -> np.ndarray:
        return self.log_experts / self.eta + self.eta * self.arms / 2 * trace.rounds

    @staticmethod
    def witness() -> float:
        rng, contexts = np.random.default_rng(0), np.array([[1.0, 0.6], [0.0, 0.4]])
        regrets = [
            arms_pulled(Exp4ChargesFavouriteArms, repeated([1, 0], 400), rng, contexts).sum()
            for _ in range(12)
        ]
        return cautious_mean(regrets) / math.sqrt(2 * 2 * 400 * math.log(2))


class GreedyPoliciesClaimRootT(ContextualLearner):
    """ε-greedy over the experts, with ε = t^(-1/3), claims 2 √(K t ln M) for its t^(2/3)."""

    in_expectation = True
    bounded_quantity = "best_expert_regret"

    def __init__(self, problem: ContextualProblem) -> None:
        self.arms, self.gains, self.round = problem.arms, np.zeros(problem.dimension), 1

    def predict(self, contexts: Matrix) -> np.ndarray:
        epsilon, self.advice = self.round ** (-1 / 3), advice_in(contexts)
        self.chances = (1 - epsilon) * self.advice[:, self.gains.argmax()] + epsilon / self.arms
        return self.chances

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        self.round += 1
        self.gains += self.advice[arm] * reward / self.chances[arm]

    def bound(self, trace: BanditTrace) -> np.ndarray:
        return 2 * np.sqrt(self.arms * trace.rounds * math.log(max(len(self.gains), 2)))

    @staticmethod
    def witness() -> float:
        rng, contexts = np.random.default_rng(0), np.eye(4)[:, :2]
        rewards = repeated(np.eye(4)[0], 3000)
        regrets = [
            np.count_nonzero(arms_pulled(GreedyPoliciesClaimRootT, rewards, rng, contexts))
            for _ in range(5)
        ]
        return cautious_mean(regrets) / (2 * math.sqrt(4 * 3000 * math.log(2)))
