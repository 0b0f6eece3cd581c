import math

import numpy as np

from bench_core import AdviceLearner, NotApplicable, Problem, Trace
from tests.search.false_claims.loops import advice_mistakes, repeated


class CountsErrors(AdviceLearner):
    """Counts the errors of each expert."""

    bounded_quantity = "mistakes"

    def __init__(self, problem: Problem) -> None:
        self.errors = np.zeros(problem.dimension)

    def share_for_one(self, advice: np.ndarray, beta: float) -> float:
        weights = beta ** (self.errors - self.errors.min())
        return min(float(weights @ advice / weights.sum()), 1.0)

    def update(self, advice: np.ndarray, label: int) -> None:
        self.errors += advice != label


class MajorityMisplacesABracket(CountsErrors):
    """The bound 2.41 (m + log₂ N) is copied as 2.41 m + log₂ N, with 1 added for rounding."""

    def predict(self, advice: np.ndarray) -> float:
        return float(self.share_for_one(advice, 0.5) >= 0.5)

    def bound(self, trace: Trace) -> np.ndarray:
        return 2.41 * trace.comparator_loss + math.log2(len(self.errors)) + 1

    @staticmethod
    def witness() -> float:
        weights, advice = np.ones(32), []
        while weights[1:].sum() >= 1:
            others = 1 + np.argsort(-weights[1:], kind="stable")
            wrong = others[: 1 + np.searchsorted(weights[others].cumsum(), weights.sum() / 2)]
            advice.append(1.0 * np.isin(np.arange(32), wrong))
            weights[wrong] /= 2
        return advice_mistakes(MajorityMisplacesABracket, np.array(advice)) / (5 + 1)


class RandomMajorityLinearisesTheLogarithm(CountsErrors):
    """The proof takes ln(1 / β) for 1 - β, which leaves a factor of 1 on the best expert."""

    def predict(self, advice: np.ndarray) -> float:
        return self.share_for_one(advice, 0.95)

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.comparator_loss + math.log(len(self.errors)) / 0.05

    @staticmethod
    def witness() -> float:
        advice = np.vstack([repeated([[1, 0], [0, 1]], 200), repeated([0, 1], 100)])
        mistakes = advice_mistakes(RandomMajorityLinearisesTheLogarithm, advice)
        return mistakes / (200 + math.log(2) / 0.05)


class HalvingNaturalLogarithm(CountsErrors):
    """The log N of the halving bound is read as ln N, and rounded up."""

    def predict(self, advice: np.ndarray) -> float:
        return float(advice[self.errors == self.errors.min()].mean() >= 0.5)

    def bound(self, trace: Trace) -> float:
        if trace.comparator_loss[-1] > 0:
            raise NotApplicable("the theorem needs an expert that is never wrong")
        return math.ceil(math.log(len(self.errors)))

    @staticmethod
    def witness() -> float:
        splits = np.array([np.arange(128) >> bit & 1 for bit in range(7)], dtype=float)
        return advice_mistakes(HalvingNaturalLogarithm, splits) / math.ceil(math.log(128))
