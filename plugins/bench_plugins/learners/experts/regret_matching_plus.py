import numpy as np

from bench_core import Trace
from bench_core.maths import normalise
from bench_plugins.learners.experts.totals import RegretLearner


class RegretMatchingPlus(RegretLearner):
    """Regret matching that forgets negative regret, so an expert who improves is played at once.

    Rule: Q ← [Q + r]₊, where r holds the instant regrets; p ∝ Q, and uniform if Q is 0.

    Theorem: regret ≤ √(Σ_i V_i), where V_i sums r_i². For losses in [0, 1] that is at most √(t N).

    Hypotheses: none; the rule and the bound scale together.

    Source: Tammelin, Burch, Johanson and Bowling (2015), "Solving Heads-up Limit Texas Hold'em".

    >>> from bench_core import play
    >>> play("regret-matching-plus", [[0, 1], [1, 0], [1, 0]], compiled=False).loss
    1.8333333333333333
    """

    loss_range = None
    blockwise_bound = True

    def update(self, losses: np.ndarray) -> None:
        self.observe(losses)
        for i in range(len(losses)):
            self.weights[i] = self.regret[i] = max(self.regret[i], 0.0)
        normalise(self.weights)

    def bound(self, trace: Trace) -> np.ndarray:
        return np.sqrt(trace.expert_variance.sum(axis=1)) + 1e-150  # tinier squares underflow
