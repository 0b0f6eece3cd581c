"""Deciding how many runs are played and judged as one batch."""

from collections.abc import Iterator, Sequence

from bench_core.referee.outcomes import Outcomes
from bench_core.runner.one_run import Playing, execute_together
from bench_core.stacking import Apart
from bench_core.suite.runs import Run

_MOST_CELLS, _MOST_GAMES = 2**20, 64
"""A batch holds its games until they are judged."""
_PLAYED_FOR_EACH_WASTED = 20
_AS_USUAL = Playing()


def cells_of(rounds: int, dimension: int | None) -> int:
    """The numbers that a game holds: its data, and a square matrix that its learner may keep."""
    return (rounds + dimension) * dimension if dimension else _MOST_CELLS


class Batching:
    """Plays runs that are alike, as many at once as fit. It changes their cost and nothing else.

    A batch that comes apart is played again run by run, so after that it waits to try another.
    """

    def __init__(self) -> None:
        self._alone_for, self._cells = 0, _MOST_CELLS

    def batches(
        self, runs: Sequence[Run], playing: Playing = _AS_USUAL, cells: int | None = None
    ) -> Iterator[Outcomes]:
        """In their order. Unless `cells` gives their size, the last run that was played does."""
        place = 0
        while place < len(runs):
            fitting = min(_MOST_CELLS // (cells or self._cells), _MOST_GAMES)
            batch = runs[place : place + (1 if self._alone_for else fitting or 1)]
            try:
                outcomes = execute_together(batch, playing)
            except Apart:
                self._alone_for = _PLAYED_FOR_EACH_WASTED * len(batch)
                continue
            place, last = place + len(batch), outcomes.together.row
            is_plain = not (outcomes.together.warnings or "own_randomness" in last)
            self._alone_for = max(self._alone_for - 1, not (is_plain and last["status"] == "ok"))
            self._cells = cells_of(*(outcomes.values(n)[-1] or 0 for n in ("rounds", "dimension")))
            yield outcomes
