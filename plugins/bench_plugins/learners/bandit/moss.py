import math

import numpy as np

from bench_core import BanditLearner, BanditTrace, NotApplicable, Problem
from bench_plugins.learners.bandit.hypotheses import positive_gaps


class MOSS(BanditLearner):
    """An upper confidence bound that gives no bonus to an arm that has had its share of pulls.

    Rule: pull each arm once, and then the first with the largest m + √(max(0, ln(T / K n)) / n),
    where m is the mean of an arm's n rewards.

    Theorem: E regret ≤ 19.5 √(K T) + Σ Δ, over the arms' gaps Δ: at the horizon, and so before
    it, since a sum of gaps never falls. That exceeds T until T = 380 K.

    Hypotheses: i.i.d. rewards in [0, 1], and T ≥ K.

    Source: Audibert and Bubeck (2009), "Minimax Policies for Adversarial and Stochastic Bandits".
    The bound is Theorem 9.1 of Lattimore and Szepesvári (2020), "Bandit Algorithms", for rewards
    that are ½-sub-Gaussian.

    >>> from bench_core import play
    >>> round(play("moss", "bernoulli-arms", 300, compiled=False).regret, 1)
    5.8
    """

    compiled = True
    may_draw = False
    in_expectation = True
    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        self.pulls, self.totals = np.zeros(problem.dimension), np.zeros(problem.dimension)
        self.indices = np.full(problem.dimension, np.inf)
        self.share = problem.horizon / problem.dimension

    def predict(self) -> int:
        best, highest = 0, -math.inf
        for arm in range(len(self.indices)):
            if self.indices[arm] > highest:
                best, highest = arm, self.indices[arm]
        return best

    def update(self, arm: int, reward: float) -> None:
        self.pulls[arm] += 1
        self.totals[arm] += reward
        pulls = self.pulls[arm]
        bonus = math.sqrt(math.log(self.share / pulls) / pulls) if pulls < self.share else 0.0
        self.indices[arm] = self.totals[arm] / pulls + bonus

    def bound(self, trace: BanditTrace) -> float:
        gaps = positive_gaps(trace)
        if self.share < 1:
            raise NotApplicable("the theorem needs at least as many rounds as arms")
        return 19.5 * len(self.pulls) * math.sqrt(self.share) + gaps.sum()
