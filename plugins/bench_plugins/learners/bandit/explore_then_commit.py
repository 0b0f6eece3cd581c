import math
from typing import Annotated

import numpy as np

from bench_core import BanditLearner, BanditTrace, Candidates, Count, Problem
from bench_plugins.learners.bandit.hypotheses import positive_gaps


class ExploreThenCommit(BanditLearner):
    """Tries every arm equally, and then keeps the one that paid most.

    Rule: pull the K arms in turn, k = `pulls` times each, and then the one with the best mean,
    the first if several tie. By default k = ⌈(T / K)^(2/3)⌉.

    Theorem: from round k K, E regret ≤ Σ Δ (k + (t - k K) exp(-k Δ²)), over the arms' gaps Δ.

    Hypotheses: i.i.d. rewards in [0, 1].

    Source: Lattimore and Szepesvári (2020), "Bandit Algorithms", Theorem 6.1, for rewards that
    are ½-sub-Gaussian.

    >>> from bench_core import play
    >>> round(play("explore-then-commit", "bernoulli-arms", 300, compiled=False).regret, 1)
    13.2
    """

    compiled = True
    may_draw = False
    in_expectation = True
    blockwise_bound = True

    def __init__(
        self, problem: Problem, pulls: Annotated[Count, Candidates(10, 30, 100, 300)] | None = None
    ) -> None:
        usual = math.ceil((problem.horizon / problem.dimension) ** (2 / 3))
        self.pulls = min(pulls or usual, problem.horizon + 1)
        self.totals, self.counts = np.zeros(problem.dimension), np.zeros(problem.dimension)
        self.best, self.is_committed = 0, False

    def predict(self) -> int:
        return self.best if self.is_committed else int(self.counts.argmin())

    def update(self, arm: int, reward: float) -> None:
        if self.is_committed:
            return
        self.totals[arm] += reward
        self.counts[arm] += 1  # late rewards give some arms more than their turn
        if self.counts.min() >= self.pulls:
            self.best = int((self.totals * (self.pulls / self.counts)).argmax())
            self.is_committed = True

    def bound(self, trace: BanditTrace) -> np.ndarray:
        gaps, committed = positive_gaps(trace), trace.rounds - self.pulls * len(self.totals)
        limit = self.pulls * gaps.sum() + committed * (gaps @ np.exp(-self.pulls * gaps**2))
        return np.where(committed >= 0, limit, np.inf)
