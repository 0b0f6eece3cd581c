import math
from typing import Annotated

import numpy as np

from bench_core import (
    BanditLearner,
    BanditTrace,
    Candidates,
    Natural,
    NotApplicable,
    Positive,
    Probability,
    Problem,
)
from bench_core.maths import softmin


class Exp3S(BanditLearner):
    """EXP3 that shares a little weight each round, to track a best arm that changes.

    Rule: multiply the drawn arm's p by exp(-η (1 - reward) / p) and normalise, to get v. Then
    p = (1 - α) v + α / K. By default α = k / (T - 1) and η = √(2 C_T / K T), where
    k = `switches`: by default the sequence's, or else 1.

    Theorem: against the best sequence of arms with at most k switches, E regret ≤ C_t / η +
    η K t / 2, where C_t = ln K + k ln(K / α) - (t - 1 - k) ln(1 - α + α / K) and k ≤ t - 1.
    `measured` uses this k, and the column `shifting_regret` the sequence's. With α = 0 only the
    plain regret is bounded.

    Hypotheses: rewards in [0, 1] that do not depend on the learner's moves.

    Source: after EXP3.S of Auer, Cesa-Bianchi, Freund and Schapire (2002), "The Nonstochastic
    Multiarmed Bandit Problem". This form is `fixed-share` on estimated losses. Its bound is
    derived here from that one's, with the estimates' second moment of at most K a round.

    >>> from bench_core import play
    >>> round(play("exp3-s", "switching-arms", 300, compiled=False).regret, 1)
    -15.5
    """

    compiled = True
    in_expectation = True
    bounded_quantity = "shifting_regret"
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        eta: Annotated[Positive, Candidates(0.003, 0.01, 0.03, 0.1)] | None = None,
        alpha: Probability | None = None,
        switches: Natural | None = None,
    ) -> None:
        arms = problem.dimension
        wanted = next(k for k in (switches, problem.switches, 1) if k is not None)
        self.switches = min(wanted, problem.horizon - 1)
        self.alpha = self.switches / max(problem.horizon - 1, 1) if alpha is None else alpha
        if self.alpha == 0:
            self.switches, self.bounded_quantity = 0, "regret"
        self.costs, self.chances = np.zeros(arms), np.full(arms, 1 / arms)
        final = float(self.complexity(np.array([problem.horizon]))[0])
        self.eta = eta or math.sqrt(2 * max(final, math.log(2)) / (arms * problem.horizon))

    def predict(self) -> np.ndarray:
        return self.chances

    def update(self, arm: int, reward: float) -> None:
        self.update_with_chance(arm, reward, self.chances[arm])

    def update_with_chance(self, arm: int, reward: float, chance: float) -> None:
        self.costs[arm] += self.eta * (1 - reward) / chance
        softmin(self.costs, 1.0, self.chances)
        if self.alpha > 0:
            for i in range(len(self.costs)):
                self.chances[i] += self.alpha * (1 / len(self.costs) - self.chances[i])
                self.costs[i] = -math.log(self.chances[i])

    def complexity(self, rounds: np.ndarray) -> np.ndarray:
        arms, switches = len(self.costs), np.minimum(self.switches, rounds - 1)
        switching = switches * math.log(arms / self.alpha) if self.alpha else 0.0
        staying = (rounds - 1 - switches) * math.log1p(-self.alpha * (1 - 1 / arms))
        return math.log(arms) + switching - staying

    def bound(self, trace: BanditTrace) -> np.ndarray:
        if trace.is_adaptive:
            raise NotApplicable("the theorem needs rewards that are fixed beforehand")
        variance = len(self.costs) * trace.rounds
        return self.complexity(trace.rounds) / self.eta + self.eta * variance / 2
