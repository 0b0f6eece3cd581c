"""Kernels on a sequence's examples: testing the theorems' hypothesis, and finding features."""

from typing import Any

import numpy as np

from bench_core import Kernel, NotApplicable, check_psd

_ROUNDING = 1e-10
_TESTED_EXAMPLES = 2000
_FEWEST_COLUMNS = 500


def require_psd(kernel: Kernel, examples: Any) -> None:
    """A theorem's hypothesis, tested on 2,000 evenly spaced examples and the least k(x, x)."""
    if not kernel.known_psd:
        spaced = np.linspace(0, examples.shape[0] - 1, _TESTED_EXAMPLES).astype(int)
        chosen = np.union1d(spaced, np.argmin(kernel.diagonal(examples)))
        if not (check := check_psd(kernel, examples[chosen])):
            raise NotApplicable(f"the kernel is {check}")


def untested_part(kernel: Kernel | None, size: int) -> str | None:
    """What `require_psd` leaves unknown of this many examples, if anything."""
    if kernel and not kernel.known_psd and size > _TESTED_EXAMPLES:
        return (
            f"the kernel was tested on only {_TESTED_EXAMPLES:,} of the examples. If it is "
            "positive semi-definite, set `known_psd = True` on it"
        )
    return None


def low_rank_features(kernel: Kernel, examples: Any, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The examples' coordinates in the span of up to `rank` of them, and the Gram diagonal.

    This is pivoted Cholesky. Any function in that span has its exact values and norm here.
    """
    diagonal = np.maximum(np.asarray(kernel.diagonal(examples), dtype=float), 0)
    residual = diagonal.copy()
    columns = np.zeros((rank, len(diagonal)))
    for j in range(rank):
        pivot = int(residual.argmax())
        if residual[pivot] <= _ROUNDING * diagonal.max():
            return columns[: max(j, 1)].T, diagonal
        row = np.asarray(kernel.gram(examples[pivot : pivot + 1], examples))[0]
        columns[j] = (row - columns[:j, pivot] @ columns[:j]) / np.sqrt(residual[pivot])
        residual -= columns[j] ** 2
    return columns.T, diagonal


def features_of(gram: np.ndarray, negligible: float = 0.0) -> np.ndarray:
    """Coordinates that have these inner products, the longest first.

    After the first 500, it leaves out those whose squares sum to something `negligible`.
    """
    from scipy.linalg import lapack

    factor, pivots, rank, _ = lapack.dpstrf(gram.T, tol=_ROUNDING * max(gram.diagonal().max(), 0))
    width = _FEWEST_COLUMNS if negligible else rank
    while True:
        leading = np.tril(factor.T[:, : max(min(width, rank), 1)])
        if width >= rank or gram.trace() - np.vdot(leading, leading) <= negligible:
            return np.asarray(leading[np.argsort(pivots)])
        width += width // 2
