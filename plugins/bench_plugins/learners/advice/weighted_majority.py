import math
from typing import Annotated

import numpy as np

from bench_core import AdviceLearner, Candidates, Fraction, Problem, Trace
from bench_core.maths import dot, softmin, tied


class WeightedMajority(AdviceLearner):
    """Takes a weighted vote, and shrinks the weight of each expert that errs.

    Rule: expert i has weight β^(its mistakes). Predict the heavier side, and 1 on a tie.

    Theorem: mistakes ≤ (ln N + m ln(1/β)) / ln(2/(1+β)), where the best expert makes m. At
    β = 1/2 that is 2.41 (m + log₂ N). At β = 1 - ε with ε ≤ 1/2, it is at most
    (2 + ε) m + 2 ln N / ε. It bounds mistakes: the regret can grow linearly.

    Hypotheses: none.

    Source: Littlestone and Warmuth (1994).

    >>> from bench_core import play
    >>> outcome = play("weighted-majority", "flip", horizon=100)
    >>> outcome.mistakes, outcome.regret, outcome.verdict
    (100.0, 50.0, 'holds')
    """

    compiled = True
    bounded_quantity = "mistakes"
    blockwise_bound = True

    def __init__(
        self, problem: Problem, beta: Annotated[Fraction, Candidates(0.1, 0.5, 0.8, 0.95)] = 0.5
    ) -> None:
        self.beta = beta
        self.errors = np.zeros(problem.dimension)
        self.weights = np.zeros(problem.dimension)

    def predict(self, advice: np.ndarray) -> float:
        share = dot(softmin(self.errors, -math.log(self.beta), self.weights), advice)
        return 1.0 if share > 0.5 or tied(share, 0.5) else 0.0

    def update(self, advice: np.ndarray, label: int) -> None:
        for i in range(len(advice)):
            self.errors[i] += abs(advice[i] - label)

    def bound(self, trace: Trace) -> np.ndarray:
        cost = math.log(len(self.errors)) - trace.comparator_loss * math.log(self.beta)
        return cost / math.log(2 / (1 + self.beta))
