import math

import numpy as np

from bench_core import CannotPlay, ExpertsLearner, Problem, Trace, two_expert_minimax


class Cover(ExpertsLearner):
    """The exactly minimax learner for two experts and a known horizon.

    Rule: play each expert with its chance of finishing ahead, ties halved, if fair coins gave
    opposed losses in the rounds after this one. A fractional lead is interpolated.

    Theorem: regret ≤ T C(T - 1, ⌊(T - 1)/2⌋) / 2^T, and no learner can promise less.

    Hypotheses: two experts, with losses in [0, 1].

    Source: Cover (1965).

    >>> from bench_core import RecordedLosses, play
    >>> round(play("cover", RecordedLosses([[0, 1]] * 10)).regret, 8)
    1.23046875
    """

    compiled = True
    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        if problem.dimension != 2:
            raise CannotPlay(f"needs two experts, and this sequence has {problem.dimension}")
        self.minimax = two_expert_minimax(problem.horizon)
        self.remaining = problem.horizon - 1
        self.central_chance = 2 * self.minimax / problem.horizon
        self.lead = 0.0
        self.weights = np.zeros(2)

    def predict(self) -> np.ndarray:
        """The walk's ends ±s cancel once s is past the lead, so only the middle is summed."""
        lead, end, chance, edge = abs(self.lead), self.remaining % 2, self.central_chance, 0.0
        while end < lead + 1 and chance > 1e-20:
            pair = min(lead + end, 1.0) + min(lead - end, 1.0)
            edge += chance * (pair if end else pair / 2)
            chance *= (self.remaining - end) / (self.remaining + end + 2)
            end += 2
        self.weights[0] = (1 + math.copysign(min(edge, 1.0), self.lead)) / 2
        self.weights[1] = 1 - self.weights[0]
        return self.weights

    def update(self, losses: np.ndarray) -> None:
        self.lead += losses[1] - losses[0]
        if self.remaining % 2:
            self.central_chance *= (self.remaining + 1) / self.remaining
        self.remaining = max(self.remaining - 1, 0)

    def bound(self, trace: Trace) -> float:
        return self.minimax
