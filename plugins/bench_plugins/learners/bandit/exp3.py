import math
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

from bench_core import BanditLearner, BanditTrace, Candidates, NotApplicable, Problem
from bench_core.maths import softmin


class Exp3(BanditLearner):
    """Exponential weights on unbiased estimates of the losses that it does not see.

    Rule: p ∝ exp(-η L), with η = √(ln K / t K). The arm drawn adds (1 - reward) / p to its L.
    With `gamma` it is the mixed form: p = (1 - γ) w / Σ w + γ / K, and the arm drawn adds
    γ reward / K p to its ln w. Keeping the logarithm prevents overflow.

    Theorem: against each arm, E regret ≤ 2 √(t K ln K). For the mixed form the bound is
    (e - 1) γ t + K ln K / γ.

    Hypotheses: rewards in [0, 1]. For the mixed form, they do not depend on the learner's moves.

    Source: Auer, Cesa-Bianchi, Freund and Schapire (2002), "The Nonstochastic Multiarmed Bandit
    Problem", Theorem 3.1, for the mixed form. The other is after Theorem 3.1 of Bubeck and
    Cesa-Bianchi (2012), "Regret Analysis of Stochastic and Nonstochastic Multi-armed Bandit
    Problems".

    >>> from bench_core import play
    >>> round(play("exp3", "bernoulli-arms", 300, compiled=False).regret, 1)
    18.4
    """

    compiled = True
    in_expectation = True
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        gamma: Annotated[float, Gt(0), Le(1), Candidates(0.01, 0.03, 0.1, 0.3)] | None = None,
    ) -> None:
        arms = problem.dimension
        self.costs, self.chances = np.zeros(arms), np.full(arms, 1 / arms)
        self.gamma, self.first_rate = gamma or 0.0, math.sqrt(math.log(arms) / arms)
        self.round = 1

    def predict(self) -> np.ndarray:
        return self.chances

    def update(self, arm: int, reward: float) -> None:
        self.update_with_chance(arm, reward, self.chances[arm])

    def update_with_chance(self, arm: int, reward: float, chance: float) -> None:
        self.round += 1
        if self.gamma == 0:
            self.costs[arm] += (1 - reward) / chance
            softmin(self.costs, self.first_rate / math.sqrt(self.round), self.chances)
        else:
            share = self.gamma / len(self.costs)
            self.costs[arm] -= reward / chance
            softmin(self.costs, share, self.chances)
            for i in range(len(self.chances)):
                self.chances[i] = (1 - self.gamma) * self.chances[i] + share

    def bound(self, trace: BanditTrace) -> np.ndarray:
        complexity = len(self.costs) * math.log(len(self.costs))
        if self.gamma == 0:
            return 2 * np.sqrt(complexity * trace.rounds)
        if trace.is_adaptive:
            raise NotApplicable("the mixed form's theorem needs rewards that are fixed beforehand")
        return (math.e - 1) * self.gamma * trace.rounds + complexity / self.gamma
