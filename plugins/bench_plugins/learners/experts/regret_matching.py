import numpy as np

from bench_core import Trace
from bench_core.maths import normalise
from bench_plugins.learners.experts.totals import RegretLearner


class RegretMatching(RegretLearner):
    """Plays each expert in proportion to its regret, where that is positive.

    Rule: p ∝ [R_i]₊, and uniform if no regret is positive.

    Theorem: regret ≤ √(Σ_i V_i), which for losses in [0, 1] is at most √(t N).

    Hypotheses: none; the rule and the bound scale together.

    Source: Hart and Mas-Colell (2000).

    >>> from bench_core import play
    >>> play("regret-matching", "hit-heaviest", horizon=1000).verdict
    'holds'
    """

    tuning_free = True
    loss_range = None
    blockwise_bound = True

    def update(self, losses: np.ndarray) -> None:
        self.observe(losses)
        for i in range(len(losses)):
            self.weights[i] = max(self.regret[i], 0.0)
        normalise(self.weights)

    def bound(self, trace: Trace) -> np.ndarray:
        return np.sqrt(trace.expert_variance.sum(axis=1)) + 1e-150  # tinier squares underflow
