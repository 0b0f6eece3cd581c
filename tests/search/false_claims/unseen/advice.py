import math

import numpy as np

from bench_core import Problem, Trace
from bench_plugins.learners.advice.weighted_majority import WeightedMajority
from tests.search.false_claims.loops import advice_mistakes, repeated
from tests.search.false_claims.tuning.fourth.advice import CountsErrors


class MajorityVotesByAccuracy(WeightedMajority):
    """Each vote counts by the expert's right answers so far, with the bound of halved weights."""

    compiled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.right = np.ones(problem.dimension)

    def predict(self, advice: np.ndarray) -> float:
        return float(self.right @ advice >= self.right.sum() / 2)

    def update(self, advice: np.ndarray, label: int) -> None:
        self.right += advice == label

    @staticmethod
    def witness() -> float:
        advice = repeated([[0, 0, 0, 0], [0, 1, 1, 1]], 20)
        return advice_mistakes(MajorityVotesByAccuracy, advice) / math.log(4, 4 / 3)


class MajorityAlsoRewards(WeightedMajority):
    """Right experts are doubled as wrong ones are halved, which makes β 1/4 under 1/2's bound."""

    compiled = False

    def update(self, advice: np.ndarray, label: int) -> None:
        self.errors += np.where(advice == label, -1, 1)

    @staticmethod
    def witness() -> float:
        errors, advice = np.zeros(16), []
        for _ in range(400):
            weights, wrong = 0.25 ** (errors - errors.min()), np.zeros(16)
            needed = weights.sum() / 2
            for expert in np.argsort(errors, kind="stable"):
                if needed > 0:
                    wrong[expert], needed = 1, needed - weights[expert]
            advice.append(wrong)
            errors += wrong
        claimed = math.log(16 * 2 ** errors.min(), 4 / 3)
        return advice_mistakes(MajorityAlsoRewards, np.array(advice)) / claimed


class RandomMajorityIsConservative(CountsErrors):
    """It learns only when its likelier answer is wrong, which suits only the deterministic vote."""

    def predict(self, advice: np.ndarray) -> float:
        return self.share_for_one(advice, 0.5)

    def update(self, advice: np.ndarray, label: int) -> None:
        if abs(self.predict(advice) - label) >= 0.5:
            super().update(advice, label)

    def bound(self, trace: Trace) -> np.ndarray:
        return 2 * (math.log(2) * trace.comparator_loss + math.log(len(self.errors)))

    @staticmethod
    def witness() -> float:
        mistakes = advice_mistakes(RandomMajorityIsConservative, repeated([0, 0, 1], 30))
        return mistakes / (2 * math.log(3))
