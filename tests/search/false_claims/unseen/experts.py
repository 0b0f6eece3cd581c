import math

import numpy as np

from bench_core import Problem, Trace
from bench_plugins.learners.experts.adahedge import AdaHedge
from bench_plugins.learners.experts.prod import Prod
from bench_plugins.learners.experts.regret_matching import RegretMatching
from tests.search.false_claims.loops import experts_paid, experts_regret, repeated
from tests.search.false_claims.tuning.fourth.experts import ExponentialWeights


class HedgeInHalfPrecision(ExponentialWeights):
    """The totals are rounded to 16-bit floats, so a large total no longer notices a small loss."""

    def update(self, losses: np.ndarray) -> None:
        self.total = (self.total + losses).astype(np.float16).astype(float)

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated([1, 1], 1024), repeated([0, 0.45], 476)])
        return experts_regret(HedgeInHalfPrecision, losses) / math.sqrt(1500 * math.log(2) / 2)


class HedgeInMiniBatches(ExponentialWeights):
    """The weights are refreshed every 8 rounds, and the bound pays for one batch in all."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.batch = []

    def update(self, losses: np.ndarray) -> None:
        self.batch.append(losses.copy())
        if len(self.batch) == 8:
            super().update(np.sum(self.batch, axis=0))
            self.batch = []

    def bound(self, trace: Trace) -> np.ndarray:
        return super().bound(trace) + 8

    @staticmethod
    def witness() -> float:
        losses = repeated([[1, 0]] * 8 + [[0, 1]] * 8, 50)
        return experts_regret(HedgeInMiniBatches, losses) / (math.sqrt(800 * math.log(2) / 2) + 8)


class FixedShareStaysForFree(ExponentialWeights):
    """It shares 1% a round, and the bound drops the t ln(1 / (1 - α)) paid for not switching."""

    bounded_quantity = "shifting_regret"
    switches = 1

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.cost = 2 * self.log_experts + math.log(1 / 0.01)
        self.eta = math.sqrt(8 * self.cost / problem.horizon)

    def update(self, losses: np.ndarray) -> None:
        super().update(losses)
        self.total = -np.log(0.99 * self.predict() + 0.01 / len(losses)) / self.eta

    def bound(self, trace: Trace) -> np.ndarray:
        return self.cost / self.eta + self.eta / 8 * trace.rounds

    @staticmethod
    def witness() -> float:
        regret = experts_regret(FixedShareStaysForFree, repeated([0, 1, 1, 1], 3000))
        return regret / math.sqrt(3000 * (2 * math.log(4) + math.log(100)) / 2)


class LeaderWithHysteresis(ExponentialWeights):
    """It keeps one expert until that trails by √T, and takes rare switches to mean low regret."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.followed = 0

    def predict(self) -> np.ndarray:
        return 1.0 * (np.arange(len(self.total)) == self.followed)

    def update(self, losses: np.ndarray) -> None:
        super().update(losses)
        if self.total[self.followed] - self.total.min() >= math.sqrt(self.horizon):
            self.followed = int(self.total.argmin())

    def bound(self, trace: Trace) -> float:
        return 2 * (math.sqrt(self.horizon) + 1) * (1 + self.log_experts)

    @staticmethod
    def witness() -> float:
        losses = repeated([[1, 0]] * 20 + [[0, 1]] * 40 + [[1, 0]] * 20, 5)
        return experts_regret(LeaderWithHysteresis, losses) / (2 * 21 * (1 + math.log(2)))


class HedgeClaimsPathLength(ExponentialWeights):
    """Without any hint, it claims the optimistic bound in the changes from round to round."""

    def bound(self, trace: Trace) -> np.ndarray:
        return self.log_experts / self.eta + self.eta / 8 * trace.squared_change_range

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated([[1, 0]] * 10 + [[0, 1]] * 10, 16), repeated([0, 1], 80)])
        changes = np.ptp(np.diff(losses, axis=0, prepend=0), axis=1)
        eta = math.sqrt(8 * math.log(2) / 400)
        claimed = math.log(2) / eta + eta / 8 * np.sum(changes**2)
        return experts_regret(HedgeClaimsPathLength, losses) / claimed


class RegretMatchingClipsEachRound(RegretMatching):
    """It sums the positive parts of the instant regrets, and not the positive part of their sum."""

    compiled = False

    def update(self, losses: np.ndarray) -> None:
        self.regret += np.maximum(self.weights @ losses - losses, 0)
        if self.regret.any():
            self.weights = self.regret / self.regret.sum()

    @staticmethod
    def witness() -> float:
        losses = repeated([[0, 1], [0.7, 0]], 1000)
        instant = experts_paid(RegretMatchingClipsEachRound, losses)[:, None] - losses
        return instant.sum(axis=0).max() / math.sqrt(np.sum(instant**2))


class AdaHedgeCountsItsGapOnce(AdaHedge):
    """The regret is taken to be at most the mixability gap Δ, where the proof gives 2 Δ."""

    def bound(self, trace: Trace) -> np.ndarray:
        return self.worst_case(trace) / 2

    @staticmethod
    def witness() -> float:
        losses = np.vstack([repeated([[1, 0], [0, 1]], 170), repeated([0, 1], 60)])
        claimed = (math.sqrt(400 * math.log(2)) + 4 / 3 * math.log(2) + 2) / 2
        return experts_regret(AdaHedgeCountsItsGapOnce, losses) / claimed


class ProdRateAboveOneHalf(Prod):
    """The rate 0.9 keeps every weight positive, but ln(1 - x) ≥ -x - x² fails for so large an x."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.eta = 0.9

    @staticmethod
    def witness() -> float:
        regret = experts_regret(ProdRateAboveOneHalf, repeated(np.eye(16), 30))
        return regret / (math.log(16) / 0.9 + 0.9 * 30)
