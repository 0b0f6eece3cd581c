from typing import Annotated

import numpy as np

from bench_core import Candidates, Positive, Trace
from bench_core.maths import dot
from bench_plugins.learners.multiclass.scores import LinearScores
from bench_plugins.settings.multiclass import MulticlassLearner, MulticlassProblem


class MulticlassPassiveAggressive(MulticlassLearner):
    """Makes the smallest change that puts the true class a margin of 1 ahead of its best rival.

    Rule: add τ x to the true class's weights and take it from the best other's, with
    τ = min(`C`, hinge loss / 2‖x‖²). With `bias`, each example has an extra feature that is 1.

    Theorem: for every U with total hinge loss H, mistakes ≤ max(2X², 1/C) (‖U‖² + 2 C H).

    Hypotheses: none.

    Source: Crammer, Dekel, Keshet, Shalev-Shwartz and Singer (2006), section 7.

    >>> from bench_core import play
    >>> play("multiclass-passive-aggressive", "separable-classes", horizon=100).verdict
    'holds'
    """

    compiled = True

    def __init__(
        self,
        problem: MulticlassProblem,
        C: Annotated[Positive, Candidates(0.01, 0.1, 1.0, 10.0)] = 1.0,
        bias: bool = False,
    ) -> None:
        self.scores, self.bias, self.cap = LinearScores(problem, bias), bias, C

    def predict(self, x: np.ndarray) -> int:
        return self.scores.best(x, -1)

    def update(self, x: np.ndarray, label: int) -> None:
        rival = self.scores.best(x, label)
        hinge = 1 - self.scores.of(label, x) + self.scores.of(rival, x)
        squared_norm = 2 * (dot(x, x) + self.bias)
        if hinge > 0 and squared_norm > 0:
            step = min(hinge / squared_norm, self.cap)
            self.scores.add(label, step, x)
            self.scores.add(rival, -step, x)

    def bound(self, trace: Trace) -> np.ndarray:
        cost = trace.comparator_norm**2 + 2 * self.cap * trace.comparator_loss
        return np.maximum(2 * trace.radius**2, 1 / self.cap) * cost
