from typing import Annotated

import numpy as np

from bench_core import Candidates, Positive, Problem, Trace
from bench_plugins.learners.classification.second_order import RidgeOnSomeRounds


class SecondOrderPerceptron(RidgeOnSomeRounds):
    """The perceptron, with each direction scaled down by how much its mistakes have varied in it.

    Rule: score w · x with w = (a I + Σ x xᵀ)⁻¹ Σ y x, where the sums are over its mistakes. The
    paper's matrix also counts the current x, which changes no sign. With `bias`, each example has
    an extra feature that is 1.

    Theorem: for every u with total hinge loss H,
    mistakes ≤ H + √((a ‖u‖² + Σ (u · x)²) ln det(I + Σ x xᵀ / a)), with sums over the mistakes.

    Hypotheses: none.

    Source: Cesa-Bianchi, Conconi and Gentile (2005), Theorem 3.1.

    >>> from bench_core import play
    >>> play("second-order-perceptron", "separable", horizon=200).verdict
    'holds'
    """

    def __init__(
        self,
        problem: Problem,
        a: Annotated[Positive, Candidates(0.1, 1.0, 10.0, 100.0)] = 1.0,
        bias: bool = False,
    ) -> None:
        super().__init__(problem, a, bias)

    def update(self, x: np.ndarray, label: int) -> None:
        score = self.predict(x)
        if label * score <= 0:
            self.fit(x, label - score)

    def bound(self, trace: Trace) -> np.ndarray:
        size, log_determinant = self.terms(trace, trace.paid > 0)
        return trace.comparator_loss + np.sqrt(size * log_determinant)
