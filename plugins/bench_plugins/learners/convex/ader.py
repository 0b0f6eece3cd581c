import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bench_core import ConvexLearner, InputError, Positive, Problem, Trace, claim
from bench_core.maths import add_scaled, dot, softmin
from bench_plugins.learners.convex.ogd import OnlineGradientDescent
from bench_plugins.learners.lemmas import FURTHER


class Ader(ConvexLearner):
    """Mixes gradient descents of many steps, to follow a comparator that moves at any speed.

    Rule: run K = ⌈log₂(1 + 2T) / 2⌉ + 1 copies of `ogd`, with `steps` η_i = 2^(i-1) D / (G √T),
    all fed the gradient at the point played. Play the mean of their points w_i under Hedge on
    the losses g · w_i, with rate α = √(8 / T) / (G D) and prior π_i = (1 + 1/K) / (i (i + 1)).

    Theorem: against a path of length P, dynamic regret is at most α t G² D² / 8 plus the least,
    over i, of (D² + 2 D P) / 2η_i + η_i t G² / 2 + ln(1 / π_i) / α. Where the sequence gives no
    path, the regret is checked, with P = 0.

    Hypotheses: convex losses, a domain of diameter D, and gradients of norm at most G.

    Source: the rule is that of Zhang, Lu and Zhou (2018), "Adaptive online learning in dynamic
    environments", in the form that needs one gradient a round. This bound is derived here, in
    docs/derivations.md.

    >>> from bench_core import play
    >>> outcome = play("ader", "shifting-gradients", horizon=1000)
    >>> outcome.bounded_quantity, outcome.verdict
    ('dynamic_regret', 'holds')
    """

    compiled = True
    blockwise_bound = True

    def __init__(self, problem: Problem, steps: list[Positive] | None = None) -> None:
        self.diameter, self.lipschitz = problem.require_diameter(), problem.require_lipschitz()
        if steps is None:
            count = math.ceil(math.log2(1 + 2 * problem.horizon) / 2) + 1
            least = self.diameter / (self.lipschitz * math.sqrt(problem.horizon))
            steps = [least * 2**i for i in range(count)]
        self.steps, ranks = np.array(steps, dtype=float), np.arange(1, len(steps) + 1)
        self.copies = [OnlineGradientDescent(problem, step=float(step)) for step in steps]
        self.rate = math.sqrt(8 / problem.horizon) / (self.lipschitz * self.diameter)
        self.prior = (1 + 1 / len(steps)) / (ranks * (ranks + 1))
        self.costs, self.weights = -np.log(self.prior), self.prior.copy()
        self.point = problem.require_domain().start()
        if problem.has_comparator_path:
            self.bounded_quantity = "dynamic_regret"

    @classmethod
    def check_parameters(cls, given: Mapping[str, Any]) -> None:
        if given.get("steps") == []:
            raise InputError("'steps' needs at least one step.")

    def predict(self) -> np.ndarray:
        return self.point

    def update(self, gradient: np.ndarray) -> None:
        for i in range(len(self.copies)):
            self.costs[i] += self.rate * dot(gradient, self.copies[i].predict())
            self.copies[i].update(gradient)
        softmin(self.costs, 1.0, self.weights)
        self.point[:] = 0.0
        for i in range(len(self.copies)):
            add_scaled(self.point, self.weights[i], self.copies[i].predict())

    def bound(self, trace: Trace) -> np.ndarray:
        is_dynamic = self.bounded_quantity == "dynamic_regret"
        return self.limit(trace, trace.path_length if is_dynamic else 0.0)

    @claim(**FURTHER)
    def fixed_comparator(self, trace: Trace) -> np.ndarray | None:
        """The same with P = 0 limits the regret, also where a path is given."""
        return self.limit(trace, 0.0) if self.bounded_quantity == "dynamic_regret" else None

    def limit(self, trace: Trace, path: np.ndarray | float) -> np.ndarray:
        travel, largest = self.diameter * (self.diameter + 2 * path), self.lipschitz
        each = [
            travel / (2 * step) + step * largest * largest * trace.rounds / 2 + cost / self.rate
            for step, cost in zip(self.steps, -np.log(self.prior), strict=True)
        ]
        spread = self.diameter * largest
        return np.min(each, axis=0) + self.rate * spread * spread * trace.rounds / 8
