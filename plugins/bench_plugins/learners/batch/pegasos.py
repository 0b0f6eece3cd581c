import math
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from bench_core import (
    Candidates,
    Count,
    Iterate,
    Kernel,
    Objective,
    Positive,
    Problem,
    Solver,
    Trace,
    accelerated,
)
from bench_core.maths import add_scaled, dot, rescale
from bench_plugins.losses.hinge import Hinge


class Pegasos(Solver):
    """Stochastic subgradient descent on the SVM's primal, linear or with a kernel.

    Rule: minimise F = λ ‖f‖² / 2 + the mean hinge loss, with no intercept, where λ = `penalty`.
    From f = 0, draw an example with replacement, step by 1 / (λ t), and project onto the ball
    of radius 1 / √λ. The answer is the mean of the points at which gradients were taken.
    By default it makes ten `iterations` for each example.

    Theorem: E F(mean f) - F* ≤ (√λ + X)² H_T / (2 λ T), where ‖x‖ ≤ X.

    Hypotheses: the kernel, if any, is positive semi-definite.

    Source: Shalev-Shwartz, Singer, Srebro and Cotter (2011).

    >>> from bench_core import play
    >>> outcome = play({"use": "pegasos", "penalty": 0.1}, "label-noise", horizon=200)
    >>> 0 < outcome.gap < outcome.bound
    True
    """

    compiled = True
    any_objects = True
    in_expectation = True
    objective: Objective
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        penalty: Annotated[Positive, Candidates(0.001, 0.01, 0.1)] | None = None,
        kernel: Kernel | None = None,
        iterations: Count | None = None,
    ) -> None:
        self.objective = Objective(Hinge(), penalty or problem.strong_convexity or 0.01, kernel)
        self.iterations, self.rng = iterations or 10 * problem.horizon, problem.rng

    def solve(self, features: Any, targets: np.ndarray) -> Iterator[Iterate]:
        kernel, penalty = self.objective.kernel, self.objective.penalty
        if kernel:
            gram = kernel.gram(features, features) * np.outer(targets, targets)
            point, total, margins = np.zeros((3, len(targets)))
        else:
            point, total = np.zeros((2, features.shape[1]))
        longest = max(2**20 // len(point), 1)
        done = 0
        while done < self.iterations:
            steps = min(done // 4 + 1, longest, self.iterations - done)
            drawn = self.rng.integers(len(targets), size=steps)
            if kernel:
                _kernel_steps(gram, drawn, done, penalty, point, margins, total)
            else:
                rows = (
                    features[drawn].toarray() if hasattr(features, "toarray") else features[drawn]
                )
                _linear_steps(rows * targets[drawn, None], done, penalty, point, total)
            done += steps
            yield (
                Iterate(done, multipliers=total / done)
                if kernel
                else Iterate(done, weights=total / done)
            )

    def bound(self, trace: Trace) -> np.ndarray:
        from scipy.special import digamma

        penalty, harmonic = self.objective.penalty, digamma(trace.rounds + 1) + np.euler_gamma
        return (math.sqrt(penalty) + trace.radius) ** 2 * harmonic / (2 * penalty * trace.rounds)


@accelerated
def _linear_steps(
    signed_rows: np.ndarray, done: int, penalty: float, weights: np.ndarray, total: np.ndarray
) -> None:
    for s in range(len(signed_rows)):
        t = done + s + 1
        add_scaled(total, 1.0, weights)
        is_short = dot(weights, signed_rows[s]) < 1
        rescale(weights, 1 - 1 / t)
        if is_short:
            add_scaled(weights, 1 / (penalty * t), signed_rows[s])
            rescale(weights, 1 / math.sqrt(max(penalty * dot(weights, weights), 1.0)))


@accelerated
def _kernel_steps(
    signed_gram: np.ndarray,
    drawn: np.ndarray,
    done: int,
    penalty: float,
    multipliers: np.ndarray,
    margins: np.ndarray,
    total: np.ndarray,
) -> None:
    for s in range(len(drawn)):
        t, i = done + s + 1, drawn[s]
        add_scaled(total, 1.0, multipliers)
        is_short = margins[i] < 1
        rescale(multipliers, 1 - 1 / t)
        rescale(margins, 1 - 1 / t)
        if is_short:
            multipliers[i] += 1 / (penalty * t)
            add_scaled(margins, 1 / (penalty * t), signed_gram[i])
            shrink = 1 / math.sqrt(max(penalty * dot(multipliers, margins), 1.0))
            rescale(multipliers, shrink)
            rescale(margins, shrink)
