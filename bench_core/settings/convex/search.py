"""The games that the worst-case search plays with a convex learner.

There are four families: linear losses, losses of examples, i.i.d. draws of those, and markets.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bench_core import Ball, Box, Problem, Search, Simplex, Sparring
from bench_core.settings.convex.contracts import RecordedGradients
from bench_core.settings.convex.domains import named_domain
from bench_core.settings.experts.search import named
from bench_core.settings.labelled.search import SHAPES, cells_of, saved, signs, vectors
from bench_core.settings.regression.contracts import RecordedTargets
from bench_core.settings.regression.search import TARGET_SCALES, examples

_DOMAINS: dict[str, list[Any]] = {
    "domain": ["ball", "box", "simplex", "ball", "space"],
    "radius": [1.0, 0.01, 0.1, 1.0, 10.0, 100.0],
}
_LOSSES: dict[str, list[Any]] = {
    "loss": ["square", "linear", "absolute", "logistic", "hinge", "square", "linear"],
    "penalty": [0.0, 0.01, 0.1, 1.0, 10.0, 0.0],
}
_LINEAR_FIRST = {"loss": ["linear", *_LOSSES["loss"]]}
"""For i.i.d. rounds, which the family of linear losses does not cover."""


def _linear(table: np.ndarray, domain: str = "ball", radius: float = 1.0, **shape: Any) -> Any:
    gradients = vectors(table, shape)
    if domain == "space":
        return {"use": RecordedGradients(gradients), "comparator_norm": radius}
    return RecordedGradients(gradients, named_domain(domain, gradients.shape[1], radius))


def _gradient_table(game: RecordedGradients) -> dict[str, Any]:
    if isinstance(game.domain, Simplex):
        return {"use": "gradient-table", "domain": "simplex"}
    if isinstance(game.domain, Box):
        return {"use": "gradient-table", "domain": "box", "radius": game.domain.high}
    return {"use": "gradient-table", "radius": game.domain.radius}


def _table_of(history: Mapping[str, np.ndarray], sequence: Any) -> Any:
    """Any convex game becomes the linear one with the gradients that the learner saw."""
    domain = getattr(sequence, "domain", None)
    is_centred_box = isinstance(domain, Box) and domain.low == -domain.high
    if not (is_centred_box or type(domain) in (Ball, Simplex)):
        return None
    table, conditions = cells_of(history["gradients"])
    radius = domain.high if isinstance(domain, Box) else getattr(domain, "radius", 1.0)
    return table, conditions | {"domain": type(domain).__name__.lower(), "radius": radius}


class _AgainstPoints(Sparring):
    """Each reaction picks the gradient's direction. The planned row gives its length."""

    reactions = ("outwards", "undo_move", "orthogonal", "inwards")

    def __init__(self, learner: Any, problem: Problem, conditions: Mapping[str, Any]) -> None:
        super().__init__(learner, problem, conditions)
        self.point = self.previous = np.array(learner.predict(), float)
        self.centre, self.total = problem.require_domain().start(), np.zeros(problem.dimension)

    def gain(self, row: np.ndarray) -> float:
        gradient, domain = vectors(row, self.conditions), self.problem.require_domain()
        totals = np.array([self.total + gradient, self.total])
        if domain.diameter < np.inf:
            after, before = domain.support(-totals)
        else:
            after, before = self.conditions["radius"] * np.linalg.norm(totals, axis=1)
        return float(self.point @ gradient + after - before)

    def play(self, row: np.ndarray) -> None:
        gradient = vectors(row, self.conditions)
        self.total = self.total + gradient
        self.learner.update(gradient)
        self.previous, self.point = self.point, np.array(self.learner.predict(), float)

    def outwards(self, row: np.ndarray) -> np.ndarray:
        return self._towards(self.point - self.centre, row)

    def inwards(self, row: np.ndarray) -> np.ndarray:
        return self._towards(self.centre - self.point, row)

    def undo_move(self, row: np.ndarray) -> np.ndarray:
        return self._towards(self.point - self.previous, row)

    def orthogonal(self, row: np.ndarray) -> np.ndarray:
        """Across the sum of the gradients so far, on the side that does not reward the point."""
        across = (np.arange(len(self.total)) == np.abs(self.total).argmin()).astype(float)
        across -= self.total * (across @ self.total) / (self.total @ self.total or 1.0)
        return self._towards(across if across @ self.point >= 0 else -across, row)

    def _towards(self, direction: np.ndarray, row: np.ndarray) -> np.ndarray:
        if not (largest := np.abs(direction).max()):
            return row
        return np.append((direction / largest + 1) / 2, row[-1])


def _of_examples(table: np.ndarray, **conditions: Any) -> dict[str, Any]:
    features, targets = examples(table, conditions)
    if conditions["loss"] in ("logistic", "hinge"):
        targets = signs(table[:, -1])
    keys = {key: conditions[key] for key in (*_LOSSES, *_DOMAINS)}
    return {"use": RecordedTargets(features, targets), **keys}


def _market(table: np.ndarray, worst_return: float) -> dict[str, Any]:
    returns = RecordedTargets(worst_return**table, np.ones(len(table)))
    return {"use": returns, "loss": "log", "domain": "simplex"}


_EXAMPLES = Search(
    _of_examples,
    extra_columns=2,
    saved=saved,
    replay={"use": "regression-table", "target": "y"},
    conditions=lambda _: _LOSSES | _DOMAINS | SHAPES | TARGET_SCALES,
    widths=(1, 32),
    overhead=6,
    always_named=["loss"],
)
SEARCHES = [
    Search(
        _linear,
        extra_columns=1,
        saved=lambda game: named("x", game.gradients),
        replay=_gradient_table,
        conditions=lambda _: _DOMAINS | SHAPES,
        widths=(1, 1024),
        overhead=1.5,
        sparring=_AgainstPoints,
        smoothest={"shape": "ball"},
        scales=lambda _: (1e-8, 1e8),
        table_of=_table_of,
    ),
    _EXAMPLES,
    replace(
        _EXAMPLES,
        sequence=lambda table, **keys: _of_examples(table, **keys) | {"order": "resampled"},
        conditions=lambda _: _LOSSES | _DOMAINS | SHAPES | TARGET_SCALES | _LINEAR_FIRST,
        population=6,
        widths=(1, 4),
    ),
    replace(
        _EXAMPLES,
        sequence=_market,
        extra_columns=0,
        conditions=lambda _: {"worst_return": [0.5, 0.9, 0.1, 0.001]},
        widths=(2, 32),
    ),
]
