import math
from bisect import bisect_left
from typing import Annotated

import numpy as np

from bench_core import BanditLearner, BanditTrace, Candidates, Probability, Problem
from bench_plugins.learners.bandit.hypotheses import positive_gaps


class EpsilonGreedy(BanditLearner):
    """Pulls the arm that looks best, except for a fixed share of rounds.

    Rule: with probability ε a uniform arm, and otherwise the first with the best mean so far.
    An arm that is untried counts as best.

    Theorem: E regret ≤ Σ Δ Σ_{s<t} [ε / K + min(1, 2 exp(-x / 4) + 2 exp(-x Δ² / 2))], over the
    arms' gaps Δ, with x = ε s / 2K. For a worse arm to lead, it or the best arm must have been
    explored under x times (Chernoff's bound), or have a mean that is off by Δ / 2 after x pulls
    or more (Hoeffding's maximal inequality).

    Hypotheses: i.i.d. rewards in [0, 1].

    Source: derived here, after the proof of Theorem 3 in Auer, Cesa-Bianchi and Fischer (2002),
    "Finite-time Analysis of the Multiarmed Bandit Problem".

    >>> from bench_core import play
    >>> round(play("epsilon-greedy", "bernoulli-arms", 300, compiled=False).regret, 1)
    17.0
    """

    compiled = True
    in_expectation = True
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        epsilon: Annotated[Probability, Candidates(0.01, 0.03, 0.1, 0.3)] = 0.1,
    ) -> None:
        self.epsilon, self.horizon = epsilon, problem.horizon
        self.pulls, self.totals = np.zeros(problem.dimension), np.zeros(problem.dimension)
        self.means, self.chances = np.full(problem.dimension, np.inf), np.zeros(problem.dimension)

    def predict(self) -> np.ndarray:
        best = 0
        for arm in range(len(self.means)):
            self.chances[arm] = self.epsilon / len(self.means)
            if self.means[arm] > self.means[best]:
                best = arm
        self.chances[best] += 1 - self.epsilon
        return self.chances

    def update(self, arm: int, reward: float) -> None:
        self.pulls[arm] += 1
        self.totals[arm] += reward
        self.means[arm] = self.totals[arm] / self.pulls[arm]

    def bound(self, trace: BanditTrace) -> np.ndarray:
        gaps, counts = np.unique(positive_gaps(trace), return_counts=True)
        share, limit = self.epsilon / len(self.means), np.zeros(len(trace.rounds))
        for gap, count in zip(gaps, counts, strict=True):
            leads = _leads(trace.rounds, (share / 8, share * gap**2 / 4), self.horizon)
            limit += count * gap * (share * trace.rounds + leads)
        return limit


def _leads(rounds: np.ndarray, rates: tuple[float, float], horizon: int) -> np.ndarray:
    """Σ_{s<t} min(1, Σ 2 exp(-rate s)), in closed form so that it needs no earlier rounds."""
    ones = bisect_left(
        range(horizon), True, key=lambda s: sum(2 * math.exp(-rate * s) for rate in rates) <= 1
    )
    total, later = np.minimum(rounds, ones), np.maximum(rounds - ones, 0)
    for rate in rates if ones < horizon else ():
        total = total + 2 * math.exp(-rate * ones) * np.expm1(-rate * later) / math.expm1(-rate)
    return total
