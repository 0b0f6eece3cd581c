import math
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from bench_core import (
    Count,
    Iterate,
    Loss,
    NonNegative,
    NotApplicable,
    Objective,
    Pointwise,
    Positive,
    Problem,
    Solver,
    Trace,
    smoothness_of,
)
from bench_plugins.losses.logistic import Logistic
from bench_plugins.losses.square import Square


class GradientDescent(Solver):
    """Full gradient steps on the mean loss plus penalty/2 ‖w‖².

    Rule: from w = 0, w ← w - η_t ∇F(w), where η_t is `step` times 1, 1/t or 1/√t by `schedule`.
    The default step is 1/L, where F is L-smooth, or 1 over the features' largest second moment
    where the loss has a kink. `loss` and `penalty` default to the sequence's, or else to logistic
    or square loss and 0.01.

    Theorem: with a constant step η ≤ 1/L, F(w_t) - F* ≤ L r² / (4 t L η + 2), where r is the
    distance from 0 to the optimum. Steps of 1/t carry no such promise: they can stall.

    Hypotheses: F is convex and L-smooth, and has a minimiser.

    Source: Drori and Teboulle (2014).

    >>> from bench_core import play
    >>> outcome = play("gradient-descent", "label-noise", horizon=200)
    >>> outcome.gap < 1e-8, outcome.verdict
    (True, 'holds')
    """

    objective: Objective
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        loss: Loss | None = None,
        penalty: NonNegative | None = None,
        schedule: Literal["constant", "1/t", "1/sqrt(t)"] = "constant",
        step: Positive | None = None,
        iterations: Count = 1000,
    ) -> None:
        usual = Logistic() if problem.setting == "classification" else Square()
        penalty = next(p for p in (penalty, problem.strong_convexity, 0.01) if p is not None)
        self.objective = Objective(loss or problem.loss or usual, penalty)
        self.schedule, self.step, self.iterations = schedule, step, iterations

    def solve(self, features: Any, targets: np.ndarray) -> Iterator[Iterate]:
        loss, penalty = self.objective.loss, self.objective.penalty
        curvature = 1.0 if loss.smoothness is None else loss.smoothness
        step = self.step or 1 / (smoothness_of(features, curvature, penalty) or 1.0)
        slopes, weights = Pointwise(loss).slopes, np.zeros(features.shape[1])
        for t in range(1, self.iterations + 1):
            pull = features.T @ slopes(features @ weights, targets) / len(targets)
            slowing = {"constant": 1, "1/t": t, "1/sqrt(t)": math.sqrt(t)}[self.schedule]
            weights -= step / slowing * (pull + penalty * weights)
            yield Iterate(t, weights=weights)

    def bound(self, trace: Trace) -> np.ndarray:
        if trace.smoothness is None:
            raise NotApplicable("the theorem needs a smooth loss")
        if np.isinf(trace.start_distance).any():
            raise NotApplicable("the theorem needs a minimiser, and the loss falls for ever")
        share = self.step * trace.smoothness if self.step else 1.0
        if self.schedule != "constant" or share > 1 + 1e-12:
            raise NotApplicable("the theorem needs a constant step of at most 1/L")
        return trace.smoothness * trace.start_distance**2 / (4 * trace.rounds * share + 2)
