"""Regret against a comparator that moves."""

from typing import Any

import numpy as np

from bench_core import Ball, Domain
from bench_core.game import RunningSum, checked_block


def gives_path(sequence: Any) -> bool:
    return sequence.comparator_path(0, 1) is not None


def given_path(sequence: Any, start: int, stop: int, domain: Domain) -> np.ndarray:
    """The sequence's own path, projected onto the comparators' domain."""
    shape = stop - start, domain.dimension
    path = checked_block(sequence.comparator_path(start, stop), start, *shape)
    if type(domain) is Ball:
        norms = np.linalg.norm(path, axis=1, keepdims=True)
        return path * (domain.radius / np.maximum(norms, domain.radius))
    return np.array([domain.project(point) for point in path])


class Path:
    """The loss and the length of a path that comes a block at a time."""

    def __init__(self) -> None:
        self._loss, self._length = RunningSum(), RunningSum()
        self._last: np.ndarray | None = None

    def measure(
        self, learners_loss: np.ndarray, points: np.ndarray, losses: np.ndarray
    ) -> dict[str, np.ndarray]:
        steps = np.diff(points, axis=0, prepend=points[:1] if self._last is None else self._last)
        self._last = points[-1:].copy()
        return {
            "dynamic_regret": learners_loss - self._loss(losses),
            "path_length": self._length(np.linalg.norm(steps, axis=1)),
        }
