import math

import numpy as np

from bench_core import BanditLearner, BanditTrace, NotApplicable, Problem, claim
from bench_core.maths import normalise, smallest
from bench_plugins.learners.lemmas import FURTHER


class TsallisINF(BanditLearner):
    """One rule with the best rate on both adversarial and i.i.d. arms.

    Rule: p = t / (L - x)², where x < min L makes the sum 1. The arm drawn adds (1 - reward) / p
    to its L: the plain estimate, not the one with reduced variance.

    Theorem: against each arm, E regret ≤ 4 √(K t) + 1. On i.i.d. arms with a single best one it
    is also at most Σ (4 ln t + 12) / Δ + 4 ln t + 2 / min Δ + 1.5 √K + 8, over the gaps Δ > 0.

    Hypotheses: rewards in [0, 1].

    Source: Zimmert and Seldin (2021), "Tsallis-INF: An Optimal Algorithm for Stochastic and
    Adversarial Bandits", Theorem 1.

    >>> from bench_core import play
    >>> round(play("tsallis-inf", "bernoulli-arms", 300, compiled=False).regret, 1)
    17.2
    """

    compiled = True
    in_expectation = True
    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        arms = problem.dimension
        self.costs, self.chances, self.round = np.zeros(arms), np.full(arms, 1 / arms), 1

    def predict(self) -> np.ndarray:
        return self.chances

    def update(self, arm: int, reward: float) -> None:
        self.update_with_chance(arm, reward, self.chances[arm])

    def update_with_chance(self, arm: int, reward: float, chance: float) -> None:
        self.costs[arm] += (1 - reward) / chance
        self.round += 1
        least, root = smallest(self.costs), math.sqrt(self.round)
        # (Σ p)^(-1/2) is concave and nearly linear in min L - x, so Newton's method rises to it.
        offset = root
        for _ in range(50):
            squares, cubes = 0.0, 0.0
            for i in range(len(self.costs)):
                inverse = 1 / (self.costs[i] - least + offset)
                self.chances[i] = inverse * inverse
                squares += inverse * inverse
                cubes += inverse * inverse * inverse
            step = (root * math.sqrt(squares) - 1) * squares / cubes
            if step <= 1e-13 * offset:
                break
            offset += step
        normalise(self.chances)

    def bound(self, trace: BanditTrace) -> np.ndarray:
        """The smaller of the two, where both apply."""
        try:
            return np.minimum(self.adversarial(trace), self.stochastic(trace))
        except NotApplicable:
            return self.adversarial(trace)

    @claim(**FURTHER)
    def adversarial(self, trace: BanditTrace) -> np.ndarray:
        """E regret ≤ 4 √(K t) + 1, whatever the rewards."""
        return 4 * np.sqrt(len(self.costs) * trace.rounds) + 1

    @claim(**FURTHER)
    def stochastic(self, trace: BanditTrace) -> np.ndarray:
        """On i.i.d. arms, E regret ≤ Σ (4 ln t + 12) / Δ + 4 ln t + 2 / min Δ + 1.5 √K + 8."""
        arms = len(self.costs)
        if trace.gaps is None or arms == 1 or np.count_nonzero(trace.gaps) < arms - 1:
            raise NotApplicable("the theorem needs i.i.d. arms with a single best one")
        gaps, logs = trace.gaps[trace.gaps > 0], 4 * np.log(trace.rounds)
        constant = 2 / gaps.min() + 1.5 * math.sqrt(arms) + 8
        return np.sum(1 / gaps) * (logs + 12) + logs + constant
