import math
from typing import Annotated

import numpy as np

from bench_core import (
    BanditTrace,
    Candidates,
    ContextualLearner,
    ContextualProblem,
    Matrix,
    Positive,
    expert_advice,
)
from bench_core.maths import add_scaled, dot, softmin


class Exp4(ContextualLearner):
    """Exponential weights over experts who each advise a distribution over the arms.

    Rule: each of the M features is an expert, whose advice ξ is given by `expert_advice`. Play
    p = Σ q ξ, with q ∝ exp(-η L). When arm a is drawn, each expert adds ξ_a (1 - reward) / p_a
    to its L. By default η = √(2 ln M / K T).

    Theorem: against the best expert, E regret ≤ ln M / η + η K t / 2.

    Hypotheses: rewards in [0, 1]. They and the advice do not depend on the learner's moves.

    Source: Auer, Cesa-Bianchi, Freund and Schapire (2002), "The Nonstochastic Multiarmed Bandit
    Problem". This form is Theorem 18.1 of Lattimore and Szepesvári (2020), "Bandit Algorithms".

    >>> from bench_core import play
    >>> round(play("exp4", "advised-arms", 100, compiled=False).regret, 1)
    18.4
    """

    compiled = True
    in_expectation = True
    bounded_quantity = "best_expert_regret"
    blockwise_bound = True

    def __init__(
        self,
        problem: ContextualProblem,
        eta: Annotated[Positive, Candidates(0.01, 0.03, 0.1, 0.3)] | None = None,
    ) -> None:
        arms, experts = problem.arms, problem.dimension
        self.costs, self.weights = np.zeros(experts), np.full(experts, 1 / experts)
        self.advice, self.chances = np.zeros((arms, experts)), np.zeros(arms)
        # One expert counts as two, which keeps the rate above 0.
        self.eta = eta or math.sqrt(2 * math.log(max(experts, 2)) / (arms * problem.horizon))

    def predict(self, contexts: Matrix) -> np.ndarray:
        expert_advice(contexts, self.advice)
        for arm in range(len(self.chances)):
            self.chances[arm] = dot(self.advice[arm], self.weights)
        return self.chances

    def update(self, contexts: Matrix, arm: int, reward: float) -> None:
        advised = expert_advice(contexts, self.advice)[arm]
        self.learn(advised, reward, dot(advised, self.weights))

    def update_with_chance(self, contexts: Matrix, arm: int, reward: float, chance: float) -> None:
        self.learn(expert_advice(contexts, self.advice)[arm], reward, chance)

    def learn(self, advised: np.ndarray, reward: float, chance: float) -> None:
        add_scaled(self.costs, (1 - reward) / chance, advised)
        softmin(self.costs, self.eta, self.weights)

    def bound(self, trace: BanditTrace) -> np.ndarray:
        arms, experts = self.advice.shape
        return math.log(experts) / self.eta + self.eta * arms / 2 * trace.rounds
