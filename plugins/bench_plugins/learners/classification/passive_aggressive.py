import math
from typing import Annotated

import numpy as np

from bench_core import Candidates, NotApplicable, Positive, Problem, Trace
from bench_core.maths import add_scaled, dot
from bench_plugins.learners.classification.perceptron import Perceptron


class PassiveAggressive(Perceptron):
    """Makes the smallest change that gives the last example a margin of 1.

    Rule: w += τ y x with τ = hinge loss / ‖x‖², capped at `C` (PA-I) unless `capped` is false.

    Theorem: capped, for every u with total hinge loss H, mistakes ≤ max(X², 1/C) (‖u‖² + 2 C H).
    Uncapped, the sum of its squared hinge losses is at most X² ‖u‖².

    Hypotheses: uncapped, u separates the data with margin 1.

    Source: Crammer, Dekel, Keshet, Shalev-Shwartz and Singer (2006).

    >>> from bench_core import play
    >>> outcome = play({"use": "passive-aggressive", "capped": False}, "orthonormal")
    >>> round(outcome.bound_ratio, 6)
    1.0
    """

    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        C: Annotated[Positive, Candidates(0.01, 0.1, 1.0, 10.0)] = 1.0,
        capped: bool = True,
        bias: bool = False,
    ) -> None:
        super().__init__(problem, bias)
        self.cap = C if capped else math.inf
        self.bounded_quantity = "mistakes" if capped else "squared_hinge_loss"

    def update(self, x: np.ndarray, label: int) -> None:
        hinge = 1 - label * self.predict(x)
        squared_norm = dot(x, x) + self.bias
        if hinge > 0 and squared_norm > 0:
            step = label * min(hinge / squared_norm, self.cap)
            add_scaled(self.weights, step, x)
            self.intercept += step * self.bias

    def bound(self, trace: Trace) -> np.ndarray:
        if self.cap < math.inf:
            cost = trace.comparator_norm**2 + 2 * self.cap * trace.comparator_loss
            return np.maximum(trace.radius**2, 1 / self.cap) * cost
        if not trace.separable:
            raise NotApplicable("the theorem needs separable data, and no separator was found")
        return (trace.radius * trace.comparator_norm) ** 2
