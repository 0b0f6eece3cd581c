"""Online regression under square loss, against penalised least squares at every round."""

import math
from collections.abc import Iterator

import numpy as np

from bench_core import CannotPlay, Problem, Trace, accelerated, load_loss
from bench_core.game import (
    Block,
    FoulPlay,
    Game,
    Match,
    RunningMax,
    RunningSum,
    limits,
    play_examples,
    round_numbers,
    spans,
)
from bench_core.maths import LeastSquares, Span, rotate_in
from bench_core.settings.labelled.examples import (
    REARRANGING_OPTIONS,
    Examples,
    dense,
    labelled_block,
    repeated,
)
from bench_core.settings.regression.contracts import RegressionSequence


class RegressionGame(Game):
    moves = ("plays", "paid", "features", "targets")

    def __init__(self, match: Match) -> None:
        dimension, horizon = match.sequence.dimension, match.rounds
        limits.require_at_most(dimension, limits.MATRIX_SIDE, "The dimension")
        loss = match.options.get("loss")
        if loss and type(loss) is not type(load_loss(RegressionSequence.usual_loss)):
            raise CannotPlay("pays square loss, and this sequence sets another `loss`")
        self._held = None
        if {*REARRANGING_OPTIONS, "passes"} & set(match.options):
            self._held = repeated(Examples(match), match.options.get("passes", 1))
            horizon = len(self._held[1])
        super().__init__(match, Problem(dimension, horizon))
        if not self.twin.penalty > 0:
            raise FoulPlay("a regression learner's `penalty` must be above 0")

    def blocks(self) -> Iterator[Block]:
        span = Span(self.dimension, self.horizon)
        fit = LeastSquares(span.size, self.twin.penalty)

        def weights() -> np.ndarray:
            span.expand(fit.weights(np.empty(span.size)), point := np.empty(self.dimension))
            return point

        loss, largest_target = RunningSum(), RunningMax()
        for start, stop in spans(self.horizon, self.dimension):
            if self._held:
                block = self._held[0][start:stop], self._held[1][start:stop]
            else:
                block = labelled_block(self.sequence, start, stop)
            features, targets = map(dense, block)
            predictions, best, logs = np.empty((3, stop - start))
            self.play(play_examples, start, features, targets, predictions, (-np.inf, np.inf))
            rows = (
                np.array([span.include(x).copy() for x in features])
                if span.is_reduced
                else features
            )
            _absorb(np.column_stack([rows, targets]), fit.factor, best, logs)
            errors = (predictions - targets) ** 2
            paid = loss(errors)
            reported = {"loss": paid, "comparator_loss": best, "regret": paid - best}
            values = {
                "rounds": round_numbers(start, stop),
                "absolute_loss": paid,
                "log_determinant": logs - span.size * math.log(self.twin.penalty),
                "largest_target": largest_target(np.abs(targets)),
            }
            values |= {
                "plays": predictions,
                "paid": errors,
                "features": features,
                "targets": targets,
            }
            yield Block(Trace(values | reported, constants={"comparator": weights}), reported)


@accelerated
def _absorb(rows: np.ndarray, factor: np.ndarray, best: np.ndarray, logs: np.ndarray) -> None:
    """The factor of the rows (x, y) ends in the least residual, and gives the determinant."""
    last = len(factor) - 1
    for t in range(len(rows)):
        rotate_in(factor, rows[t])
        best[t], logs[t] = factor[last, last] ** 2, 0.0
        for i in range(last):
            logs[t] += 2 * math.log(factor[i, i])
