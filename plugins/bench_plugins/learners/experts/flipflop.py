import math

import numpy as np

from bench_core import Problem, Trace, accelerated, claim
from bench_core.maths import dot, leaders
from bench_plugins.learners.experts.adahedge import AdaHedge, spread
from bench_plugins.learners.lemmas import COSTLY

PHI, ALPHA = 2.37, 1.243


class FlipFlop(AdaHedge):
    """Alternates between Follow the Leader and AdaHedge, to be nearly as good as either.

    Rule: each regime keeps its own mixability gap Δ. Start by following the leader. Change to
    AdaHedge when Δ_leader > (φ/α) Δ_hedge, and back when Δ_hedge > α Δ_leader, with φ = 2.37
    and α = 1.243.

    Theorem: regret ≤ 5.64 F + 4.64 S, where F is the regret of Follow the Leader and S the
    largest range of a round's losses. Also, with the U of `adahedge`,
    regret ≤ 5.64 √(U ln N) + S (35.53 ln N + 7.78 √(ln N) + 7.54). The smaller is checked. F is
    taken at its limit, S for each round in which a leader falls. The claim `against_the_leader`
    takes F itself, and so does `bound` with `leader_regret = true`.

    Hypotheses: none.

    Source: de Rooij, van Erven, Grünwald and Koolen (2014), "Follow the leader if you can, hedge
    if you must".

    >>> from bench_core import play
    >>> round(play("flipflop", "leader-trap", horizon=1000).regret, 3)
    31.673
    """

    blockwise_bound = True

    def __init__(self, problem: Problem, leader_regret: bool = False) -> None:
        super().__init__(problem)
        self.reads_leader_regret = leader_regret
        if leader_regret:
            self.blockwise_bound = False
        self.leader_gap = 0.0
        self.is_following = True

    def update(self, losses: np.ndarray) -> None:
        if self.is_following:
            self.leader_gap += self.absorb(losses, 0.0)
            self.is_following = self.leader_gap <= PHI / ALPHA * self.gap
        else:
            self.gap += self.absorb(losses, self.gap / self.log_experts)
            self.is_following = self.gap > ALPHA * self.leader_gap
        self.potential = self.reweigh(0.0 if self.is_following else self.gap / self.log_experts)

    def bound(self, trace: Trace) -> np.ndarray:
        scale, log = trace.largest_range, self.log_experts
        leader = _leader_regret(trace) if self.reads_leader_regret else scale * trace.leader_changes
        constant = 35.53 * log + 7.78 * math.sqrt(log) + 7.54
        hedging = 5.64 * np.sqrt(spread(trace) * log) + scale * constant
        return np.minimum(5.64 * leader + 4.64 * scale, hedging)

    @claim(**COSTLY)
    def against_the_leader(self, trace: Trace) -> np.ndarray:
        """regret ≤ 5.64 F + 4.64 S, with the regret F that Follow the Leader really has."""
        return 5.64 * _leader_regret(trace) + 4.64 * trace.largest_range


def _leader_regret(trace: Trace) -> np.ndarray:
    """The regret of playing uniformly over the leaders, with ties settled as the learner does."""
    excess = trace.losses - trace.losses.min(axis=1, keepdims=True)
    totals, paid = np.cumsum(excess, axis=0), np.empty(len(excess))
    _follow(totals, excess, paid)
    return np.maximum(np.cumsum(paid) - totals.min(axis=1), 0)


@accelerated
def _follow(totals: np.ndarray, losses: np.ndarray, paid: np.ndarray) -> None:
    weights = np.full(totals.shape[1], 1 / totals.shape[1])
    for t in range(len(paid)):
        paid[t] = dot(weights, losses[t])
        leaders(totals[t], weights)
