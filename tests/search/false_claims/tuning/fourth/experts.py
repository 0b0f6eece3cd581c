import math
from collections import deque

import numpy as np

from bench_core import ExpertsLearner, Problem, Trace
from tests.search.false_claims.loops import experts_paid, experts_regret, repeated


class ExponentialWeights(ExpertsLearner):
    """Hedge with its true bound, which the claims below alter."""

    def __init__(self, problem: Problem) -> None:
        self.total, self.horizon = np.zeros(problem.dimension), problem.horizon
        self.log_experts = math.log(max(problem.dimension, 2))
        self.eta = math.sqrt(8 * self.log_experts / problem.horizon)

    def predict(self) -> np.ndarray:
        weights = np.exp(-self.eta * (self.total - self.total.min()))
        return weights / weights.sum()

    def update(self, losses: np.ndarray) -> None:
        self.total += losses

    def bound(self, trace: Trace) -> np.ndarray | float:
        return self.log_experts / self.eta + self.eta / 8 * trace.rounds


class HedgeInBaseTwo(ExponentialWeights):
    """The weights are powers of 2, with the rate and the bound that belong to powers of e."""

    def predict(self) -> np.ndarray:
        weights = 2.0 ** (-self.eta * (self.total - self.total.min()))
        return weights / weights.sum()

    @staticmethod
    def witness() -> float:
        half = 1.0 * (np.arange(16) < 8)
        swings = repeated([half, 1 - half], 1920)
        losses = np.vstack([swings, repeated(1 - np.eye(16)[0], 160)])
        return experts_regret(HedgeInBaseTwo, losses) / math.sqrt(4000 * math.log(16) / 2)


class HedgeRateWithoutLogarithm(ExponentialWeights):
    """The rate is √(8 / T), and the bound √(T ln N) is taken to have room for the lost ln N."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.eta = math.sqrt(8 / problem.horizon)

    def bound(self, trace: Trace) -> float:
        return math.sqrt(self.horizon * self.log_experts)

    @staticmethod
    def witness() -> float:
        half = 1.0 * (np.arange(1024) < 512)
        swings = repeated([half, 1 - half], 440)
        losses = np.vstack([swings, repeated(np.arange(1024) > 0, 120)])
        return experts_regret(HedgeRateWithoutLogarithm, losses) / math.sqrt(1000 * math.log(1024))


class HedgeBorrowsFromProd(ExponentialWeights):
    """It claims Prod's bound in the rival's squared losses, where Hedge has the mixture's."""

    bounded_quantity = "expert_regret"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.eta = 0.5

    def bound(self, trace: Trace) -> np.ndarray:
        return self.log_experts / self.eta + self.eta * trace.expert_squared_loss

    @staticmethod
    def witness() -> float:
        losses = np.column_stack([np.full(2000, 0.05), np.arange(2000) % 20 == 10])
        regret = experts_paid(HedgeBorrowsFromProd, losses).sum() - losses[:, 0].sum()
        return regret / (2 * math.log(2) + 0.5 * 2000 * 0.05**2)


class HedgeOnEveryInterval(ExponentialWeights):
    """An interval's regret is taken for a difference of two regrets, so at most twice the bound."""

    bounded_quantity = "interval_regret"

    def bound(self, trace: Trace) -> np.ndarray:
        return 2 * super().bound(trace)

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated([0, 1], 50), repeated([1, 0], 50)])
        regret = experts_paid(HedgeOnEveryInterval, losses)[50:].sum()
        return regret / math.sqrt(2 * 100 * math.log(2))


class HedgeOnAWindow(ExponentialWeights):
    """Only the last 250 rounds count towards the weights, and the bound is for the whole game."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.window = deque()

    def update(self, losses: np.ndarray) -> None:
        self.window.append(losses.copy())
        self.total += losses
        if len(self.window) > 250:
            self.total -= self.window.popleft()

    @staticmethod
    def witness() -> float:
        regret = experts_regret(HedgeOnAWindow, repeated([0, 0.1], 2000))
        return regret / math.sqrt(2000 * math.log(2) / 2)


class HorizonRateSmallLossBound(ExponentialWeights):
    """The rate is tuned to the horizon, and the bound is that of a rate tuned to the best loss."""

    def bound(self, trace: Trace) -> np.ndarray:
        return 2 * np.sqrt(2 * trace.comparator_loss * self.log_experts) + 4 * self.log_experts

    @staticmethod
    def witness() -> float:
        regret = experts_regret(HorizonRateSmallLossBound, repeated([0, 1], 200))
        return regret / (4 * math.log(2))
