import math

import numpy as np

from bench_core import Problem, Trace
from bench_plugins.learners.advice.halving import Halving
from bench_plugins.learners.advice.version_space import require_realizable
from bench_plugins.learners.advice.weighted_majority import WeightedMajority
from tests.search.false_claims.loops import advice_mistakes


class HalvingAddsDelay(Halving):
    """Halving claims that a delay of d rounds costs d mistakes once, and not at each halving."""

    compiled = False
    handles_delay = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.delay = problem.delay

    def bound(self, trace: Trace) -> float:
        return super().bound(trace) + self.delay

    @staticmethod
    def witness() -> float:
        splits = np.array([np.arange(16) >> bit & 1 for bit in range(4)], dtype=float)
        advice = np.repeat(splits, 3, axis=0)
        return advice_mistakes(HalvingAddsDelay, advice, delay=2) / (math.log2(16) + 2)


class RandomHalvingEvenSplits(Halving):
    """Following a random survivor claims ½ log₂ N mistakes, as if even splits were the worst."""

    compiled = False

    def predict(self, advice: np.ndarray) -> float:
        return float(self.alive @ advice / self.alive.sum())

    def bound(self, trace: Trace) -> float:
        require_realizable(trace)
        return math.log2(len(self.alive)) / 2

    @staticmethod
    def witness() -> float:
        one_errs_at_a_time = np.eye(64)[1:]
        return advice_mistakes(RandomHalvingEvenSplits, one_errs_at_a_time) / (math.log2(64) / 2)


class WeightedMajorityTwiceTheBest(WeightedMajority):
    """The factor on the best expert's mistakes is 2, which is only its limit as β nears 1."""

    compiled = True

    def bound(self, trace: Trace) -> np.ndarray:
        cost = math.log(len(self.errors)) / math.log(2 / (1 + self.beta))
        return 2 * trace.comparator_loss + cost

    @staticmethod
    def witness() -> float:
        advice, errors = np.zeros((500, 64)), np.zeros(64)
        for row in advice:
            heaviest_first = np.argsort(errors, kind="stable")
            weight_so_far = np.cumsum(0.5 ** (errors[heaviest_first] - errors.min()))
            bare_majority = np.searchsorted(weight_so_far, weight_so_far[-1] / 2) + 1
            row[heaviest_first[:bare_majority]] = 1
            errors += row
        claimed = 2 * errors.min() + math.log(64) / math.log(4 / 3)
        return advice_mistakes(WeightedMajorityTwiceTheBest, advice) / claimed
