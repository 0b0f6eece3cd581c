import numpy as np

from bench_core import Trace
from bench_core.maths import leaders
from bench_plugins.learners.experts.totals import TotalLossLearner


class FollowTheLeader(TotalLossLearner):
    """Plays the expert with the least loss so far.

    Rule: p is uniform over the leaders.

    Theorem: regret ≤ the number of rounds in which some leader stops leading. That is small
    on easy data, and can be linear.

    Hypotheses: losses in [0, 1].

    Source: de Rooij, van Erven, Grünwald and Koolen (2014).

    >>> from bench_core import play
    >>> play("follow-the-leader", "leader-trap", horizon=1000).regret
    499.75
    """

    tuning_free = True
    blockwise_bound = True

    def predict(self) -> np.ndarray:
        return leaders(self.total, self.weights)

    def bound(self, trace: Trace) -> np.ndarray:
        return trace.leader_changes
