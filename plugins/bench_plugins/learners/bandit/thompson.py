import math

import numpy as np

from bench_core import BanditLearner, BanditTrace, NotApplicable, Problem


class Thompson(BanditLearner):
    """Pulls each arm with the posterior probability that it is the best.

    Rule: draw from Beta(1 + wins, 1 + failures) for each arm, and pull the largest. A reward
    between 0 and 1 is a win with that probability.

    Theorem: E regret ≤ √(K t ln K / 2), averaged over means that are drawn from its prior.

    Hypotheses: Bernoulli arms with independent uniform means, as `bernoulli-arms` draws when it
    is given `arms`. On fixed means it gets no verdict, since the known bounds hide a constant.

    Source: Thompson (1933). The bound is from Russo and Van Roy (2016), "An Information-Theoretic
    Analysis of Thompson Sampling", and is Theorem 36.5 of Lattimore and Szepesvári (2020).

    >>> from bench_core import play
    >>> round(play("thompson", "bernoulli-arms", 300, compiled=False).regret, 1)
    4.8
    """

    compiled = True
    in_expectation = True
    blockwise_bound = True

    def __init__(self, problem: Problem) -> None:
        self.wins, self.failures = np.zeros(problem.dimension), np.zeros(problem.dimension)
        self.rng = problem.rng

    def predict(self) -> int:
        best, highest = 0, -1.0
        for arm in range(len(self.wins)):
            draw = self.rng.beta(1 + self.wins[arm], 1 + self.failures[arm])
            if draw > highest:
                best, highest = arm, draw
        return best

    def update(self, arm: int, reward: float) -> None:
        if reward >= 1 or (reward > 0 and self.rng.random() < reward):
            self.wins[arm] += 1
        else:
            self.failures[arm] += 1

    def bound(self, trace: BanditTrace) -> np.ndarray:
        if not (trace.family == "bernoulli" and trace.has_uniform_prior):
            raise NotApplicable("the theorem needs Bernoulli means drawn from the uniform prior")
        return np.sqrt(len(self.wins) * math.log(len(self.wins)) / 2 * trace.rounds)
