import numpy as np

from bench_core import Trace
from bench_plugins.learners.multiclass.scores import LinearScores
from bench_plugins.settings.multiclass import MulticlassLearner, MulticlassProblem


class MulticlassPerceptron(MulticlassLearner):
    """Keeps weights for each class, and corrects two of them after each mistake.

    Rule: guess the class with the highest score, or the first in a tie. On a mistake, add x to the
    true class's weights and take it from the guessed one's. With `bias`, each example has an extra
    feature that is 1.

    Theorem: for every U with total hinge loss H, mistakes ≤ H + a²/2 + a √(a²/4 + H), where
    a = √2 X ‖U‖ and ‖x‖ ≤ X. On separable data that is 2 (X / margin)².

    Hypotheses: none.

    Source: Crammer and Singer (2003). A mistake is one of the binary perceptron on a vector of norm
    √2 ‖x‖, so this is that perceptron's bound.

    >>> from bench_core import play
    >>> play("multiclass-perceptron", "separable-classes", horizon=100).verdict
    'holds'
    """

    compiled = True

    def __init__(self, problem: MulticlassProblem, bias: bool = False) -> None:
        self.scores, self.bias = LinearScores(problem, bias), bias

    def predict(self, x: np.ndarray) -> int:
        return self.scores.best(x, -1)

    def update(self, x: np.ndarray, label: int) -> None:
        guess = self.predict(x)
        if guess != label:
            self.scores.add(label, 1.0, x)
            self.scores.add(guess, -1.0, x)

    def bound(self, trace: Trace) -> np.ndarray:
        squared, hinge = 2 * (trace.radius * trace.comparator_norm) ** 2, trace.comparator_loss
        return hinge + squared / 2 + np.sqrt(squared * (squared / 4 + hinge))
