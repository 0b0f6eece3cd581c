import numpy as np

from bench_core import Classifier, NotApplicable, Problem, Trace
from bench_core.maths import dot


class Winnow(Classifier):
    """Doubles and halves weights, to find the few Boolean features that matter among many.

    Rule: start at w = 1, and predict +1 if w · x ≥ n, the number of features. On a mistake,
    w_i ← w_i 2^(y x_i).

    Theorem: mistakes ≤ 3 k ⌈log₂ n⌉ + 1.

    Hypotheses: features are 0 or 1, and the label is the OR of k of them. The referee finds
    such features greedily, so its k can exceed the least.

    Source: after Littlestone (1988).

    >>> from bench_core import play
    >>> outcome = play("winnow", {"use": "disjunction", "dimension": 1024, "relevant": 2})
    >>> outcome.bound, outcome.verdict
    (61.0, 'holds')
    """

    compiled = True
    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        self.exponents = np.zeros(problem.dimension)
        self.weights = np.ones(problem.dimension)

    def predict(self, x: np.ndarray) -> float:
        excess = dot(self.weights, x) - len(x)
        return excess or 1.0  # reaching the threshold means +1, and a score of 0 would not

    def update(self, x: np.ndarray, label: int) -> None:
        if label * self.predict(x) <= 0:
            for i in range(len(x)):
                if x[i]:
                    self.exponents[i] += label * x[i]
                    # Only features far from Boolean reach this limit, which keeps scores finite.
                    self.weights[i] = 2.0 ** min(self.exponents[i], 500.0)

    def bound(self, trace: Trace) -> float:
        if trace.disjunction_size is None:
            raise NotApplicable("the theorem needs Boolean features, labelled by an OR of some")
        return 3 * trace.disjunction_size * (len(self.weights) - 1).bit_length() + 1
