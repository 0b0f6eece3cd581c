"""The games that the worst-case search plays with advice. A row says who errs, then the label."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

import numpy as np

from bench_core import Problem, Search, Sparring
from bench_core.settings.advice.contracts import RecordedAdvice
from bench_core.settings.advice.contradicting import Contradicting
from bench_core.settings.experts.search import named


def _errors(table: np.ndarray, perfect: int | None) -> np.ndarray:
    """The expert at the position `perfect` never errs."""
    errors = table[..., :-1].round()
    if perfect is not None:
        errors[..., perfect] = 0
    return errors


def _sequence(table: np.ndarray, perfect: int | None = None) -> RecordedAdvice:
    labels = table[:, -1:].round()
    return RecordedAdvice(np.abs(_errors(table, perfect) - labels), labels[:, 0])


def _table_of(history: Mapping[str, np.ndarray], sequence: Any) -> Any:
    """A label makes no difference to who errs, so all are taken to be 0."""
    return np.c_[history["losses"], np.zeros(len(history["losses"]))], {}


def _saved(game: RecordedAdvice) -> dict[str, np.ndarray]:
    return named("expert", game.advice.astype(int)) | {"label": game.labels.astype(int)}


class _AgainstVotes(Sparring):
    """Each reaction has as few experts err as will mislead the learner, taken in some order."""

    reactions = ("best_first", "worst_first", "best_of_others_first")

    def __init__(self, learner: Any, problem: Problem, conditions: Mapping[str, Any]) -> None:
        super().__init__(learner, problem, conditions)
        self.totals, self.perfect = np.zeros(problem.dimension), conditions["perfect"]

    def gain(self, row: np.ndarray) -> float:
        label = round(row[-1])
        advice = np.abs(_errors(row, self.perfect) - label)
        return float(abs(self.learner.predict(advice) - label))

    def play(self, row: np.ndarray) -> None:
        errors, label = _errors(row, self.perfect), round(row[-1])
        self.learner.predict(np.abs(errors - label))
        self.learner.update(np.abs(errors - label), label)
        self.totals += errors

    def best_first(self, row: np.ndarray) -> np.ndarray:
        return self._fewest(np.argsort(self.totals, kind="stable"))

    def worst_first(self, row: np.ndarray) -> np.ndarray:
        return self._fewest(np.argsort(self.totals, kind="stable")[::-1])

    def best_of_others_first(self, row: np.ndarray) -> np.ndarray:
        return self._fewest(1 + np.argsort(self.totals[1:], kind="stable"))

    def _fewest(self, order: np.ndarray) -> np.ndarray:
        def row_with(count: int, label: int) -> np.ndarray:
            row = np.zeros(len(self.totals) + 1)
            row[order[:count]], row[-1] = 1, label
            return row

        def needed(label: int) -> int:
            counts = range(len(order) + 1)
            return bisect_left(counts, 0.5, key=lambda count: self.gain(row_with(count, label)))

        return row_with(*min((needed(label), label) for label in (0, 1)))


SEARCH = Search(
    _sequence,
    extra_columns=1,
    is_binary=True,
    long_game=50_000,
    saved=_saved,
    replay={"use": "advice-table", "outcome": "label"},
    conditions=lambda _: {"perfect": [None, 0, None, -1]},
    widths=(2, 2048),
    grids=[(0.0, 1.0)],
    sparring=_AgainstVotes,
    table_of=_table_of,
)
ADAPTIVE = Search(Contradicting, extra_columns=1, is_binary=True, widths=(2, 16), is_adaptive=True)
