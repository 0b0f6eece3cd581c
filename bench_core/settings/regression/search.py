"""The games that the worst-case search plays with a regressor. A row is a vector and a target."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bench_core import Search, Sparring
from bench_core.settings.labelled.search import SHAPES, cells_of, saved, vectors
from bench_core.settings.regression.contracts import RecordedTargets

TARGET_SCALES = {"target_scale": [1.0, 0.01, 0.1, 1.0, 10.0, 100.0]}


def examples(table: np.ndarray, conditions: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    targets = (2 * table[..., -1] - 1) * conditions.get("target_scale", 1.0)
    return vectors(table[..., :-1], conditions), targets


def _table_of(history: Mapping[str, np.ndarray], sequence: Any) -> Any:
    table, conditions = cells_of(history["features"])
    scale = float(np.abs(history["targets"]).max()) or 1.0
    return np.c_[table, (history["targets"] / scale + 1) / 2], conditions | {"target_scale": scale}


class _AgainstPredictions(Sparring):
    reactions = ("far_target",)

    def gain(self, row: np.ndarray) -> float:
        x, y = examples(row, self.conditions)
        return float((self.learner.predict(x) - y) ** 2 - y**2)

    def play(self, row: np.ndarray) -> None:
        x, y = examples(row, self.conditions)
        self.learner.predict(x)
        self.learner.update(x, float(y))

    def far_target(self, row: np.ndarray) -> np.ndarray:
        x, _ = examples(row, self.conditions)
        return np.append(row[:-1], self.learner.predict(x) <= 0)


SEARCH = Search(
    lambda table, **conditions: RecordedTargets(*examples(table, conditions)),
    extra_columns=2,
    saved=saved,
    replay={"use": "regression-table", "target": "y"},
    conditions=lambda _: SHAPES | TARGET_SCALES,
    widths=(1, 128),
    sparring=_AgainstPredictions,
    scales=lambda _: (1e-5, 1e5),
    table_of=_table_of,
)
