from typing import Annotated

import numpy as np
from annotated_types import Gt, Lt

from bench_core import Candidates, Trace
from bench_plugins.learners.multiclass.scores import LinearScores
from bench_plugins.settings.multiclass import BanditClassifier, MulticlassProblem


class Banditron(BanditClassifier):
    """The multiclass perceptron for bandit feedback: it explores, and weighs a right guess up.

    Rule: guess the class with the highest score, or with chance `gamma` any class. Take x from the
    highest class's weights. If the guess was right, add x / p to its weights, where p was its
    chance. By default γ = min((K / T)^(1/3), 0.4), which suits data that are not separable.

    Theorem: for every U with total hinge loss H, and with D = 2 X² ‖U‖², the expected mistakes
    are at most H + γ t + 3 max(K D / γ, √(D γ t)) + √(K D H / γ).

    Hypotheses: none. The paper takes X = 1, and scaling the examples changes no guess.

    Source: Kakade, Shalev-Shwartz and Tewari (2008), Theorem 1.

    >>> from bench_core import play
    >>> play("banditron", "separable-classes", horizon=100).feedback
    'bandit'
    """

    compiled = True
    in_expectation = True

    def __init__(
        self,
        problem: MulticlassProblem,
        gamma: Annotated[float, Gt(0), Lt(0.5), Candidates(0.02, 0.05, 0.15, 0.4)] | None = None,
        bias: bool = False,
    ) -> None:
        self.scores, self.bias = LinearScores(problem, bias), bias
        self.gamma = gamma or min((problem.classes / problem.horizon) ** (1 / 3), 0.4)
        self.chances = np.zeros(problem.classes)

    def predict(self, x: np.ndarray) -> np.ndarray:
        self.chances[:] = self.gamma / len(self.chances)
        self.chances[self.scores.best(x, -1)] += 1 - self.gamma
        return self.chances

    def update(self, x: np.ndarray, guess: int, is_right: bool) -> None:
        best = self.scores.best(x, -1)
        self.scores.add(best, -1.0, x)
        if is_right:
            chance = self.gamma / len(self.chances) + (1 - self.gamma) * (guess == best)
            self.scores.add(guess, 1 / chance, x)

    def bound(self, trace: Trace) -> np.ndarray:
        size, hinge = 2 * (trace.radius * trace.comparator_norm) ** 2, trace.comparator_loss
        exploring, stretched = self.gamma * trace.rounds, len(self.chances) * size / self.gamma
        slack = 3 * np.maximum(stretched, np.sqrt(size * exploring)) + np.sqrt(stretched * hinge)
        return hinge + exploring + slack
