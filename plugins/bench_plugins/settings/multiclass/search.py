"""The games that the worst-case search plays with many classes. A row is a vector and a class."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from bench_core import Search, Sparring
from bench_plugins.settings.multiclass.contracts import BanditClassifier, RecordedMulticlass

_CONDITIONS: dict[str, list[Any]] = {
    "classes": [3, 2, 5, 2, 20],
    "signed": [True, False],
    "scale": [1.0, 0.01, 1.0, 100.0],
    "margin": [None, None, 1.0, 0.3, 0.1],
}
"""A value that is listed twice is tried more often."""


def _examples(table: np.ndarray, conditions: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """With a `margin`, two more features put each class at its own place on a circle that wide."""
    classes, table = conditions.get("classes", 3), np.atleast_2d(table)
    labels = np.minimum(table[:, -1] * classes, classes - 1).astype(int)
    features = 2 * table[:, :-1] - 1 if conditions.get("signed") else table[:, :-1]
    if margin := conditions.get("margin"):
        angles = 2 * np.pi * labels / classes
        features = np.column_stack([features, margin * np.cos(angles), margin * np.sin(angles)])
    return features * conditions.get("scale", 1.0), labels


def _sequence(table: np.ndarray, **conditions: Any) -> RecordedMulticlass:
    return RecordedMulticlass(*_examples(table, conditions), conditions.get("classes", 3))


def _saved(sequence: RecordedMulticlass) -> dict[str, np.ndarray]:
    features = {f"x_{place}": each for place, each in enumerate(sequence.features.T, 1)}
    return features | {"class": sequence.targets.astype(int)}


def _replay(sequence: RecordedMulticlass) -> dict[str, Any]:
    return {
        "use": "multiclass-table",
        "label": "class",
        "classes": sequence.classes,
        "order": "given",
    }


class _AgainstGuesses(Sparring):
    reactions: ClassVar[tuple[str, ...]] = ("other_class",)

    def _guess(self, x: np.ndarray) -> int:
        shown = self.learner.predict(x)
        return int(np.argmax(shown) if np.ndim(shown) else shown)

    def gain(self, row: np.ndarray) -> float:
        (x,), (label,) = _examples(row, self.conditions)
        return float(self._guess(x) != label)

    def play(self, row: np.ndarray) -> None:
        (x,), (label,) = _examples(row, self.conditions)
        guess = self._guess(x)
        if isinstance(self.learner, BanditClassifier):
            self.learner.update(x, guess, bool(guess == label))
        else:
            self.learner.update(x, int(label))

    def other_class(self, row: np.ndarray) -> np.ndarray:
        classes = self.conditions["classes"]
        others = (np.append(row[:-1], (row[-1] + n / classes) % 1) for n in range(1, classes))
        return row if self.gain(row) else next(filter(self.gain, others), row)


SEARCH = Search(
    _sequence,
    extra_columns=1,
    saved=_saved,
    replay=_replay,
    always_named=["classes"],
    conditions=lambda _: _CONDITIONS,
    widths=(1, 64),
    longest=600,
    overhead=5,
    sparring=_AgainstGuesses,
)
