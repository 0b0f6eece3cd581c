"""A linear score for each class, which the multiclass learners share."""

import numpy as np

from bench_core.maths import add_scaled, dot
from bench_plugins.settings.multiclass import MulticlassProblem


class LinearScores:
    def __init__(self, problem: MulticlassProblem, bias: bool) -> None:
        self.weights = np.zeros((problem.classes, problem.dimension))
        self.intercepts, self.bias = np.zeros(problem.classes), bias

    def of(self, label: int, x: np.ndarray) -> float:
        return float(dot(self.weights[label], x) + self.intercepts[label])

    def best(self, x: np.ndarray, besides: int) -> int:
        """The class with the highest score, the first in a tie. `besides` is left out, or is -1."""
        best, highest = 1 if besides == 0 else 0, -np.inf
        for label in range(len(self.weights)):
            score = dot(self.weights[label], x) + self.intercepts[label]
            # Rounding must not break a tie, or compiled and interpreted games would part.
            if label != besides and score - highest > 1e-12 * abs(score):
                best, highest = label, score
        return best

    def add(self, label: int, step: float, x: np.ndarray) -> None:
        add_scaled(self.weights[label], step, x)
        self.intercepts[label] += step * self.bias
