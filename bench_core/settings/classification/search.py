"""The games that the worst-case search plays with a classifier: vectors, and disjunctions."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from bench_core import Search, Sparring
from bench_core.settings.classification.contracts import RecordedClasses
from bench_core.settings.labelled.search import SHAPES, cells_of, saved, signs, vectors


def _examples(table: np.ndarray, conditions: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """With `relevant`, the label is the OR of that many bits. With a `margin`, x₁ gives it."""
    if relevant := conditions.get("relevant"):
        bits = table.round()
        return bits, signs(bits[..., :relevant].max(axis=-1))
    features, labels = vectors(table[..., :-1], conditions), signs(table[..., -1])
    if margin := conditions.get("margin"):
        features[..., 0] = labels * margin * conditions["scale"]
    return features, labels


def _table_of(history: Mapping[str, np.ndarray], sequence: Any) -> Any:
    table, conditions = cells_of(history["features"])
    return np.c_[table, history["targets"] > 0], conditions


class _AgainstScores(Sparring):
    reactions: ClassVar[tuple[str, ...]] = ("other_label",)

    def gain(self, row: np.ndarray) -> float:
        x, label = _examples(row, self.conditions)
        return float(label * self.learner.predict(x) <= 0)

    def play(self, row: np.ndarray) -> None:
        x, label = _examples(row, self.conditions)
        self.learner.predict(x)
        self.learner.update(x, int(label))

    def other_label(self, row: np.ndarray) -> np.ndarray:
        return row if self.gain(row) else np.append(row[:-1], row[-1] <= 0.5)


class _AgainstDisjunctions(_AgainstScores):
    reactions = ("missed_positive", "false_positive")

    def missed_positive(self, row: np.ndarray) -> np.ndarray:
        """One relevant bit, with as many others as leave it missed; or else a false positive."""
        for bit in range(min(self.conditions["relevant"], len(row))):
            if count := self._first_count(len(row), bit, gain=0):
                return self._row(len(row), bit, count - 1)
        return self._row(len(row), None, self._first_count(len(row), None, gain=1))

    def false_positive(self, row: np.ndarray) -> np.ndarray:
        """As few irrelevant bits as mislead the learner; or else a missed positive."""
        found = self._row(len(row), None, self._first_count(len(row), None, gain=1))
        return found if self.gain(found) else self.missed_positive(row)

    def _first_count(self, width: int, bit: int | None, gain: int) -> int:
        def has_gain(count: int) -> bool:
            return self.gain(self._row(width, bit, count)) == gain

        return bisect_left(range(width + 1), True, key=has_gain)

    def _row(self, width: int, bit: int | None, others: int) -> np.ndarray:
        row, relevant = np.zeros(width), self.conditions["relevant"]
        row[relevant : relevant + others] = 1
        if bit is not None:
            row[bit] = 1
        return row


_VECTORS = Search(
    lambda table, **conditions: RecordedClasses(*_examples(table, conditions)),
    extra_columns=2,
    saved=saved,
    replay={"use": "labelled-table", "label": "y", "order": "given", "standardise": False},
    conditions=lambda _: SHAPES | {"margin": [None, None, None, 1.0, 0.3, 0.1]},
    widths=(1, 128),
    longest=400,
    overhead=10,
    sparring=_AgainstScores,
    scales=lambda _: (1e-5, 1e5),
    table_of=_table_of,
)
SEARCHES = [
    _VECTORS,
    replace(
        _VECTORS,
        extra_columns=0,
        is_binary=True,
        conditions=lambda _: {"relevant": [1, 2, 4]},
        widths=(2, 256),
        sparring=_AgainstDisjunctions,
        scales=None,
        table_of=None,
    ),
]
