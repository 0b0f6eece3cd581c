import math

import numpy as np

from bench_core import BanditLearner, BanditTrace, Fraction, Problem
from bench_plugins.learners.bandit.hypotheses import positive_gaps


class SuccessiveElimination(BanditLearner):
    """Pulls the surviving arms in turn, and drops each one that is clearly worse.

    Rule: after n pulls of each survivor, drop those whose mean is more than 2 c_n below the best,
    where c_n = √(ln(4 K n² / δ) / 2n).

    Theorem: with probability 1 - δ, at all rounds at once, regret ≤ Σ Δ min{n: 4 c_n < Δ}, over
    the gaps Δ > 0. By Hoeffding's inequality every mean then stays within c_n of the truth.

    Hypotheses: i.i.d. rewards in [0, 1].

    Source: Even-Dar, Mannor and Mansour (2006), "Action Elimination and Stopping Conditions for
    the Multi-Armed Bandit and Reinforcement Learning Problems". The constants are derived here.

    >>> from bench_core import play
    >>> round(play("successive-elimination", "bernoulli-arms", 300, compiled=False).regret, 1)
    60.0
    """

    compiled = True
    may_draw = False
    all_rounds_at_once = True
    blockwise_bound = True

    def __init__(self, problem: Problem, delta: Fraction = 0.05) -> None:
        self.failure_probability = delta
        self.confidence = math.log(4 * problem.dimension) - math.log(delta)
        self.totals, self.survivors = np.zeros(problem.dimension), np.arange(problem.dimension)
        self.counts = np.zeros(problem.dimension)
        self.alive, self.turn, self.pulls = problem.dimension, 0, 0

    def predict(self) -> int:
        return int(self.survivors[self.turn])

    def update(self, arm: int, reward: float) -> None:
        self.totals[arm] += reward
        self.counts[arm] += 1
        # Late rewards give some arms more than their turn.
        while self.alive > 1 and self.counts[self.survivors[self.turn]] > self.pulls:
            self.turn = (self.turn + 1) % self.alive
            if self.turn == 0:
                self.pulls += 1
                self.eliminate()

    def total(self, arm: int) -> float:
        """Its mean, times the pulls that every survivor has had."""
        return float(self.totals[arm] * (self.pulls / self.counts[arm]))

    def eliminate(self) -> None:
        highest, kept = -math.inf, 0
        for i in range(self.alive):
            highest = max(highest, self.total(self.survivors[i]))
        margin = math.sqrt(2 * self.pulls * (self.confidence + 2 * math.log(self.pulls)))  # 2n c_n
        for i in range(self.alive):
            if self.total(self.survivors[i]) >= highest - margin:
                self.survivors[kept] = self.survivors[i]
                kept += 1
        self.alive = kept

    def bound(self, trace: BanditTrace) -> float:
        gaps = positive_gaps(trace)
        pulls, needed = np.zeros(len(gaps)), np.ones(len(gaps))
        while (needed > pulls).any():  # rises to the least n with 4 c_n < Δ
            pulls = np.maximum(pulls, needed)
            with np.errstate(divide="ignore", over="ignore"):
                needed = np.floor(8 * (self.confidence + 2 * np.log(pulls)) / gaps**2) + 1
        return float(gaps @ pulls)
