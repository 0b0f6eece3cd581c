import math

import numpy as np

from bench_core import AdviceLearner, NotApplicable, Problem, Trace
from tests.search.false_claims.loops import advice_mistakes


class TwoLivesEqualVotes(AdviceLearner):
    """Experts with at most one error vote equally, and claim the bound of binomial weights."""

    bounded_quantity = "mistakes"

    def __init__(self, problem: Problem) -> None:
        self.errors = np.zeros(problem.dimension)

    def predict(self, advice: np.ndarray) -> float:
        voters = self.errors <= max(self.errors.min(), 1)
        return float(advice[voters].mean() >= 0.5)

    def update(self, advice: np.ndarray, label: int) -> None:
        self.errors += advice != label

    def bound(self, trace: Trace) -> float:
        if trace.comparator_loss[-1] > 1:
            raise NotApplicable("the theorem needs an expert that errs at most once")
        return max(m for m in range(64) if 2**m <= len(self.errors) * (m + 1))

    @staticmethod
    def witness() -> float:
        splits = np.array([np.arange(32) >> bit & 1 for bit in range(5)], dtype=float)
        claimed = max(m for m in range(64) if 2**m <= 32 * (m + 1))
        return advice_mistakes(TwoLivesEqualVotes, np.repeat(splits, 2, axis=0)) / claimed


class HalvingTossesOnCloseVotes(AdviceLearner):
    """A coin settles votes closer than 2 to 1. The bound, log₃ N + 1, charges only two tosses."""

    bounded_quantity = "mistakes"

    def __init__(self, problem: Problem) -> None:
        self.errors = np.zeros(problem.dimension)

    def predict(self, advice: np.ndarray) -> float:
        votes = advice[self.errors == self.errors.min()]
        ones, zeros = votes.sum(), len(votes) - votes.sum()
        return 1.0 if ones > 2 * zeros else 0.0 if zeros > 2 * ones else 0.5

    def update(self, advice: np.ndarray, label: int) -> None:
        self.errors += advice != label

    def bound(self, trace: Trace) -> float:
        if trace.comparator_loss[-1] > 0:
            raise NotApplicable("the theorem needs an expert that is never wrong")
        return math.log(len(self.errors), 3) + 1

    @staticmethod
    def witness() -> float:
        survivors = [710]
        while survivors[-1] > 1:
            survivors.append(2 * survivors[-1] // 3)
        advice = 1.0 * (np.arange(710) >= np.array(survivors[1:])[:, None])
        return advice_mistakes(HalvingTossesOnCloseVotes, advice) / (math.log(710, 3) + 1)
