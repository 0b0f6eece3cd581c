"""The adaptive adversary that the search tries on a learner that draws its answers."""

import numpy as np

from bench_core.settings.advice.contracts import AdviceAdversary


class Contradicting(AdviceAdversary):
    """Expects the learner to answer as it last did to the first expert's present advice.

    A row has each expert's advice, and then a 1 if the label is to be the other answer.
    """

    compiled = True
    is_one_round_behind = True

    def __init__(self, table: np.ndarray) -> None:
        self.advice = np.ascontiguousarray(table[:, :-1].round())
        self.contradicts = table[:, -1].round()
        self.length, self.dimension = self.advice.shape
        self.answers, self.round = np.zeros(2), 0

    def present(self) -> np.ndarray:
        return self.advice[self.round]

    def reveal(self, prediction: float) -> int:
        if self.round:
            self.answers[int(self.advice[self.round - 1, 0])] = prediction
        expects_one = self.answers[int(self.advice[self.round, 0])] > 0.5
        self.round += 1
        return int(expects_one != (self.contradicts[self.round - 1] == 1))
