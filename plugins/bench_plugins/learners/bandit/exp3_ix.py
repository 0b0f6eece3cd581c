import math
from typing import Annotated

import numpy as np

from bench_core import BanditLearner, BanditTrace, Candidates, Fraction, Positive, Problem
from bench_core.maths import softmin


class Exp3IX(BanditLearner):
    """EXP3 with estimates that are biased low, so that a single game is rarely bad.

    Rule: p ∝ exp(-η L). The arm drawn adds (1 - reward) / (p + η / 2) to its L. By default
    η = √(2 ln K / K T).

    Theorem: at any one round, with probability 1 - δ, the realised regret is at most
    ln K / η + η K t + (1 + 1 / η) ln((K + 1) / δ).

    Hypotheses: rewards in [0, 1].

    Source: Neu (2015), "Explore no more: Improved high-probability regret bounds for
    non-stochastic bandits". This form, for any η, gives Theorem 12.1 of Lattimore and Szepesvári
    (2020), "Bandit Algorithms".

    >>> from bench_core import play
    >>> round(play("exp3-ix", "bernoulli-arms", 300, compiled=False).regret, 1)
    22.2
    """

    compiled = True
    bounded_quantity = "realised_regret"
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        eta: Annotated[Positive, Candidates(0.003, 0.01, 0.03, 0.1)] | None = None,
        delta: Fraction = 0.05,
    ) -> None:
        arms = problem.dimension
        self.costs, self.chances = np.zeros(arms), np.full(arms, 1 / arms)
        self.failure_probability = self.delta = delta
        # One arm counts as two, which keeps the rate above 0.
        self.eta = eta or math.sqrt(2 * math.log(max(arms, 2)) / (arms * problem.horizon))

    def predict(self) -> np.ndarray:
        return self.chances

    def update(self, arm: int, reward: float) -> None:
        self.update_with_chance(arm, reward, self.chances[arm])

    def update_with_chance(self, arm: int, reward: float, chance: float) -> None:
        self.costs[arm] += (1 - reward) / (chance + self.eta / 2)
        softmin(self.costs, self.eta, self.chances)

    def bound(self, trace: BanditTrace) -> np.ndarray:
        arms = len(self.costs)
        luck = (1 + 1 / self.eta) * math.log((arms + 1) / self.delta)
        return math.log(arms) / self.eta + self.eta * arms * trace.rounds + luck
