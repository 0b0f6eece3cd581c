import numpy as np

from bench_core import Classifier, Problem, Trace, claim
from bench_core.maths import add_scaled, dot
from bench_plugins.learners.lemmas import COSTLY


def perceptron_bound(trace: Trace) -> np.ndarray:
    size, hinge = trace.radius * trace.comparator_norm, trace.comparator_loss
    return hinge + size**2 / 2 + size * np.sqrt(size**2 / 4 + hinge)


class Perceptron(Classifier):
    """Adds each example that it gets wrong to its weights.

    Rule: start at w = 0, score w · x, and on a mistake w += y x. With `bias`, each example has
    an extra feature that is 1.

    Theorem: for every u with total hinge loss H, mistakes ≤ H + a²/2 + a √(a²/4 + H), where
    a = X ‖u‖ and ‖x‖ ≤ X. On separable data H = 0, which leaves Novikoff's (X / margin)².

    Lemma: a mistake adds at most ‖x‖² to ‖w‖², so ‖w‖² is at most the sum of ‖x‖² over the
    mistakes. Each also adds at least the margin to w · u, and the two together limit their number.

    Hypotheses: none.

    Source: Rosenblatt (1958); the bounds are from Novikoff (1962) and Shalev-Shwartz (2012).

    >>> from bench_core import play
    >>> outcome = play("perceptron", {"use": "orthonormal", "dimension": 25}, horizon=100)
    >>> outcome.mistakes, round(outcome.bound, 6)
    (25.0, 25.0)
    """

    compiled = True
    blockwise_bound = True

    def __init__(self, problem: Problem, bias: bool = False) -> None:
        self.bias = bias
        self.weights = np.zeros(problem.dimension)
        self.intercept = 0.0

    def predict(self, x: np.ndarray) -> float:
        return dot(self.weights, x) + self.intercept

    def update(self, x: np.ndarray, label: int) -> None:
        if label * self.predict(x) <= 0:
            add_scaled(self.weights, label, x)
            self.intercept += label * self.bias

    def bound(self, trace: Trace) -> np.ndarray:
        return perceptron_bound(trace)

    @claim("squared_norm", **COSTLY)
    def lemma(self, trace: Trace) -> np.ndarray:
        """‖w‖² is at most the sum of ‖x‖² over the mistakes so far."""
        return np.cumsum(trace.paid * ((trace.features**2).sum(axis=1) + self.bias))

    def squared_norm(self, trace: Trace) -> np.ndarray:
        """Of the sum of y x over the mistakes that the referee saw."""
        steps = trace.paid * trace.targets
        weights = np.cumsum(steps[:, None] * trace.features, axis=0)
        return (weights**2).sum(axis=1) + self.bias * np.cumsum(steps) ** 2
