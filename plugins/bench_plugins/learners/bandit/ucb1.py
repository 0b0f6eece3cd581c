import math

import numpy as np

from bench_core import BanditLearner, BanditTrace, Problem
from bench_plugins.learners.bandit.hypotheses import positive_gaps


class UCB1(BanditLearner):
    """Pulls the arm with the highest upper confidence bound.

    Rule: pull each arm once, and then the first with the largest m + √(2 ln(t - 1) / n), where m
    is the mean of an arm's n rewards.

    Theorem: E regret ≤ Σ (8 ln t / Δ + (1 + π² / 3) Δ), over the gaps Δ > 0.

    Hypotheses: i.i.d. rewards in [0, 1].

    Source: Auer, Cesa-Bianchi and Fischer (2002), "Finite-time Analysis of the Multiarmed Bandit
    Problem", Theorem 1.

    >>> from bench_core import play
    >>> round(play("ucb1", "bernoulli-arms", 300, compiled=False).regret, 1)
    14.0
    """

    compiled = True
    may_draw = False
    in_expectation = True
    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        self.pulls, self.totals = np.zeros(problem.dimension), np.zeros(problem.dimension)
        self.means, self.widths = np.full(problem.dimension, np.inf), np.zeros(problem.dimension)
        self.played, self.scale = 0, 0.0

    def predict(self) -> int:
        best, highest = 0, -math.inf
        for arm in range(len(self.means)):
            index = self.means[arm] + self.scale * self.widths[arm]
            if index > highest:
                best, highest = arm, index
        return best

    def update(self, arm: int, reward: float) -> None:
        self.played += 1
        self.pulls[arm] += 1
        self.totals[arm] += reward
        self.means[arm] = self.totals[arm] / self.pulls[arm]
        self.widths[arm] = math.sqrt(2 / self.pulls[arm])
        self.scale = math.sqrt(math.log(self.played))

    def bound(self, trace: BanditTrace) -> np.ndarray:
        gaps = positive_gaps(trace)
        return np.sum(8 / gaps) * np.log(trace.rounds) + (1 + math.pi**2 / 3) * gaps.sum()
