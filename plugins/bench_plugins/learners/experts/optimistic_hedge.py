import math
from typing import Annotated

import numpy as np

from bench_core import Candidates, Positive, Problem, Trace, claim
from bench_core.maths import softmin
from bench_plugins.learners.experts.totals import TotalLossLearner
from bench_plugins.learners.lemmas import FURTHER
from bench_plugins.settings.matrix_game import MatrixProblem


class OptimisticHedge(TotalLossLearner):
    """Hedge that expects the last round to repeat, and gains when losses change slowly.

    Rule: p ∝ exp(-η (L + g)), where the hint g is the last round's losses, and 0 at first.

    Theorem: regret ≤ ln N / η + (η / 8) Σ range(loss - g)². In an N × M matrix game against a copy
    of itself, the two regrets sum to at most ln(N M) / η + η W² / 2, where W is the range of the
    matrix. So the duality gap shrinks as 1 / t.

    Hypotheses: none for the first, which holds for every rate and for losses of any scale. The
    second needs η W ≤ 1/2, and is then `bound`, with the first as the claim `own_regret`.

    Source: after Rakhlin and Sridharan (2013), and for games Syrgkanis, Agarwal, Luo and Schapire
    (2015), "Fast Convergence of Regularized Learning in Games". η W² / 2 pays for the first hint.

    >>> from bench_core import RecordedLosses, play
    >>> outcome = play("optimistic-hedge", RecordedLosses([[0, 1]] * 1000))
    >>> outcome.regret < outcome.bound < 1.5
    True
    """

    loss_range = None
    blockwise_bound = True

    def __init__(
        self, problem: Problem, eta: Annotated[Positive, Candidates(0.03, 0.1, 0.5, 2.0)] = 0.5
    ) -> None:
        super().__init__(problem)
        self.eta = eta
        self.expected = np.zeros(problem.dimension)
        self.joint_limit = 0.0
        if (
            isinstance(problem, MatrixProblem)
            and problem.is_self_play
            and eta * problem.width <= 0.5
        ):
            pairs = problem.dimension * problem.opponent_dimension
            self.joint_limit = math.log(pairs) / eta + eta * problem.width**2 / 2
            self.bounded_quantity = "joint_regret"

    def predict(self) -> np.ndarray:
        return softmin(self.expected, self.eta, self.weights)

    def update(self, losses: np.ndarray) -> None:
        for i in range(len(losses)):
            self.total[i] += losses[i]
            self.expected[i] = self.total[i] + losses[i]

    def bound(self, trace: Trace) -> np.ndarray | float:
        if self.bounded_quantity == "joint_regret":
            return self.joint_limit
        return self.regret_limit(trace)

    @claim(**FURTHER)
    def own_regret(self, trace: Trace) -> np.ndarray | None:
        """In a game against itself, each player's regret still keeps the first bound."""
        return self.regret_limit(trace) if self.bounded_quantity == "joint_regret" else None

    def regret_limit(self, trace: Trace) -> np.ndarray:
        return math.log(len(self.total)) / self.eta + self.eta / 8 * trace.squared_change_range
