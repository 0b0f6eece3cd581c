from typing import Annotated

import numpy as np

from bench_core import Candidates, Positive, Problem, Trace
from bench_plugins.learners.classification.second_order import RidgeOnSomeRounds


class AROW(RidgeOnSomeRounds):
    """Adaptive regularisation of weights: it moves most in the directions that it is least sure of.

    Rule: if y w · x < 1, then with β = 1 / (x · Σx + r): w += β (1 - y w · x) y Σx, and
    Σ -= β Σx xᵀΣ. At first w = 0 and Σ = I. With `bias`, each example has an extra feature of 1.

    Theorem: for every u with total hinge loss H, and with U updates that were no mistakes,
    mistakes ≤ H - U + √((r ‖u‖² + Σ (u · x)²) (ln det(I + Σ x xᵀ / r) + U)), summed over updates.

    Hypotheses: none.

    Source: Crammer, Kulesza and Dredze (2009), Theorem 2.

    >>> from bench_core import play
    >>> play("arow", "label-noise", horizon=200).verdict
    'holds'
    """

    def __init__(
        self,
        problem: Problem,
        r: Annotated[Positive, Candidates(0.1, 1.0, 10.0, 100.0)] = 1.0,
        bias: bool = False,
    ) -> None:
        super().__init__(problem, r, bias)

    def update(self, x: np.ndarray, label: int) -> None:
        score = self.predict(x)
        if label * score < 1:
            self.fit(x, label - score)

    def bound(self, trace: Trace) -> np.ndarray:
        is_update = trace.plays * trace.targets < 1
        size, log_determinant = self.terms(trace, is_update)
        others = np.cumsum(is_update) - trace.mistakes
        return trace.comparator_loss - others + np.sqrt(size * (log_determinant + others))
