"""Turning what a user hands over into the arrays that games hold."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bench_core.errors import InputError


def as_matrix(values: ArrayLike, what: str) -> np.ndarray:
    """The values as a matrix of floats, with a row per round. `what` names them in an error."""
    try:
        matrix = np.ascontiguousarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a table of numbers: {error}") from None
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(f"{what} must have a row per round; the shape is {matrix.shape}.")
    return matrix


def as_column(values: ArrayLike, rounds: int | None, what: str) -> np.ndarray:
    """The values as a vector of floats, one per round. `what` names them in an error."""
    targets = np.ascontiguousarray(values, dtype=float)
    if targets.shape != (rounds,):
        raise InputError(f"{what} must be one per round, {rounds}; the shape is {targets.shape}.")
    return targets


def as_examples(features: Any) -> Any:
    """A collection in one of three forms: a float matrix, a CSR matrix or an array of objects."""
    if hasattr(features, "tocsr"):
        return features.tocsr().astype(float, copy=False)
    if hasattr(features, "to_numpy"):
        features = features.to_numpy()
    if len(features) and not isinstance(features[0], np.ndarray | list | tuple | float | int):
        return np.fromiter(features, dtype=object, count=len(features))
    return as_matrix(features, "Examples")


def count(objects: Any) -> int:
    """The size of a collection; `len` refuses a sparse matrix."""
    return int(objects.shape[0]) if hasattr(objects, "shape") else len(objects)
