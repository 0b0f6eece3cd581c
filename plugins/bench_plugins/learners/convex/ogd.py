import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from bench_core import (
    Candidates,
    ConvexLearner,
    InputError,
    NotApplicable,
    Positive,
    Problem,
    Trace,
    claim,
)
from bench_core.maths import norms
from bench_plugins.learners.lemmas import COSTLY, FURTHER


class OnlineGradientDescent(ConvexLearner):
    """Steps against each gradient, and projects back onto the domain.

    Rule: w ← Π(w - (c / √t) g), where c = `scale` is by default D / (G √2). With a fixed
    `step` η, w ← Π(w - η g).

    Theorem: regret ≤ (D² / 2c + c G²) √t, which by default is √2 D G √t. With a fixed step,
    regret ≤ min(D, ‖u‖)² / 2η + η G² t / 2 for the best point u. If the sequence gives a path of
    length P, `bound` is on the dynamic regret, (D² + 2 D P) / 2η + η G² t / 2, and the regret's is
    the claim `fixed_comparator`. Under a `delay` d, G² (1 + 2d) stands for G² in the first bound
    and in c. In the others t + 2 O stands for t, where O sums each round's outstanding feedback.

    Lemma: for every u of the domain, a step at the rate η from w to w' has
    g · (w - u) ≤ (‖w - u‖² - ‖w' - u‖²) / 2η + η ‖g‖² / 2. Over the rounds the distances telescope.

    Hypotheses: convex losses, a domain of diameter D, and gradients of norm at most G.

    Source: Zinkevich (2003), "Online convex programming and generalized infinitesimal gradient
    ascent". The bounds under a delay are derived here, in docs/derivations.md, by the method of
    Quanrud and Khashabi (2015), "Online learning with adversarial delays".

    >>> from bench_core import play
    >>> outcome = play("ogd", "orthogonal", horizon=100)
    >>> outcome.regret >= 10, round(outcome.bound, 2)
    (True, 28.28)
    """

    compiled = True
    handles_delay = True
    blockwise_bound = True

    def __init__(
        self,
        problem: Problem,
        scale: Annotated[Positive, Candidates(0.03, 0.1, 0.3, 1.0, 3.0)] | None = None,
        step: Positive | None = None,
    ) -> None:
        self.domain = problem.require_domain()
        self.point, self.round = self.domain.start(), 0
        self.lipschitz, self.delay = problem.lipschitz, problem.delay
        self.is_fixed = step is not None
        self.scale = step or scale or self.tuned_scale(problem)
        if self.is_fixed and problem.has_comparator_path and self.domain.diameter < math.inf:
            self.bounded_quantity = "dynamic_regret"

    @classmethod
    def check_parameters(cls, given: Mapping[str, Any]) -> None:
        if given.get("scale") and given.get("step"):
            raise InputError("Give 'scale' for steps that fall, or a fixed 'step', but not both.")

    @staticmethod
    def tuned_scale(problem: Problem) -> float:
        diameter = problem.require_diameter()
        return diameter / (problem.require_lipschitz() * math.sqrt(2 + 4 * problem.delay))

    def predict(self) -> np.ndarray:
        return self.point

    def update(self, gradient: np.ndarray) -> None:
        self.round += 1
        step = self.scale if self.is_fixed else self.scale / math.sqrt(self.round)
        self.domain.step_in_place(self.point, -step, gradient)

    def bound(self, trace: Trace) -> np.ndarray:
        diameter = self.domain.diameter
        if not self.is_fixed:
            return self.constant(diameter) * np.sqrt(trace.rounds)
        if self.bounded_quantity == "dynamic_regret":
            return self.fixed_step_bound(trace, diameter**2 + 2 * diameter * trace.path_length)
        return self.fixed_step_bound(trace, np.minimum(diameter, trace.comparator_norm) ** 2)

    @claim(**FURTHER)
    def fixed_comparator(self, trace: Trace) -> np.ndarray | None:
        """With a fixed step, regret ≤ min(D, ‖u‖)² / 2η + η G² t / 2, with a path too."""
        if self.bounded_quantity != "dynamic_regret":
            return None
        distance = np.minimum(self.domain.diameter, trace.comparator_norm)
        return self.fixed_step_bound(trace, distance**2)

    @claim("excess_over_progress", reads=["point"], **COSTLY)
    def lemma(self, trace: Trace) -> np.ndarray:
        """g · (w - u) exceeds the step's progress towards u by at most η ‖g‖² / 2."""
        sizes = norms(trace.gradients)
        return np.append((self.steps(trace) * sizes * sizes / 2)[:-1], np.inf)

    def excess_over_progress(self, trace: Trace) -> np.ndarray:
        """For the best point u. The last round has no next point."""
        away = trace.state["point"] - trace.comparator
        squares = (away**2).sum(axis=1)
        progress = -np.diff(squares, append=squares[-1]) / (2 * self.steps(trace))
        return (trace.gradients * away).sum(axis=1) - progress

    def steps(self, trace: Trace) -> np.ndarray:
        return self.scale / (trace.rounds**0 if self.is_fixed else np.sqrt(trace.rounds))

    def fixed_step_bound(self, trace: Trace, travel: np.ndarray) -> np.ndarray:
        if self.lipschitz is None:
            raise NotApplicable("the theorem needs bounded gradients")
        rounds = trace.rounds + 2 * trace.total_outstanding
        return travel / (2 * self.scale) + self.scale * self.lipschitz * self.lipschitz * rounds / 2

    def constant(self, distance: float) -> float:
        if self.lipschitz is None or distance == math.inf:
            raise NotApplicable("the theorem needs a bounded domain and bounded gradients")
        lag = 1 + 2 * self.delay
        return distance**2 / (2 * self.scale) + self.scale * self.lipschitz * self.lipschitz * lag
