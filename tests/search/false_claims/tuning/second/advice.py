import math

import numpy as np

from bench_core import Trace
from bench_plugins.learners.advice.consistent import Consistent
from bench_plugins.learners.advice.halving import Halving
from bench_plugins.learners.advice.weighted_majority import WeightedMajority
from tests.search.false_claims.loops import advice_mistakes, repeated


class ConsistentRestartsForFree(Consistent):
    """Each restart is charged N - 1 mistakes, which forgets the one that ends the last survivor."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        return max(len(self.alive) - 1, 1) * (trace.comparator_loss + 1)

    @staticmethod
    def witness() -> float:
        return advice_mistakes(ConsistentRestartsForFree, repeated(np.eye(4), 10)) / (3 * (10 + 1))


class HalvingPollsAFew(Halving):
    """Only the first 101 survivors vote, so a mistake need not remove half of them all."""

    compiled = False

    def predict(self, advice: np.ndarray) -> float:
        return float(advice[np.flatnonzero(self.alive)[:101]].mean() >= 0.5)

    def update(self, advice: np.ndarray, label: int) -> None:
        self.alive *= advice == label
        if not self.alive.any():
            self.alive[:] = 1.0

    @staticmethod
    def witness() -> float:
        advice = np.repeat(np.eye(16), 64, axis=1)[:-1]
        return advice_mistakes(HalvingPollsAFew, advice) / math.log2(1024)


class WeightedMajorityWeightFloor(WeightedMajority):
    """No weight falls below 1/64 of the largest, so a crowd of bad experts keeps its say."""

    compiled = False

    def predict(self, advice: np.ndarray) -> float:
        weights = np.maximum(self.beta ** (self.errors - self.errors.min()), 1 / 64)
        return float(weights @ advice >= weights.sum() / 2)

    def update(self, advice: np.ndarray, label: int) -> None:
        self.errors += advice != label

    @staticmethod
    def witness() -> float:
        advice = repeated(1 - np.eye(100)[0], 40)
        claimed = math.log(100) / math.log(4 / 3)
        return advice_mistakes(WeightedMajorityWeightFloor, advice) / claimed
