"""The comparator of a classification game.

Mistake bounds hold for every comparator, so whatever the search finds gives a valid bound. Its
margins and norm are recomputed from it, and a separator is claimed only with one in hand.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse
from threadpoolctl import ThreadpoolController

from bench_core import Kernel
from bench_core.game import fingerprint, remembered
from bench_core.maths import norms
from bench_core.settings.classification.scaled_rows import ScaledRows
from bench_core.settings.labelled.kernels import features_of, low_rank_features, require_psd

_EXACT_DIMENSIONS = 2000
_DENSE_VALUES = 50_000_000
_KERNEL_VALUES = 10_000_000
_KERNEL_RANK = 500
"""With too many examples for an exact search, it stays in the span of at most this many."""
_THINNEST = 1e-12
"""A margin below this share of the radius may be rounding."""
_THINNEST_FROM_GRAM = 1e-7
"""The same for coordinates that come from a Gram matrix, which holds only half their digits."""
_LARGEST_FROM_GRAM = 1e8
"""The squared ratio of radius to margin up to which a Gram matrix gives margins to eight digits."""
_NEGLIGIBLE = 1e-4
"""Of the squared radius, in an example's mean squared length."""
_ADDED_AT_ONCE = 200
_THREADS = ThreadpoolController()


class Separator(NamedTuple):
    margins: np.ndarray
    norm: float
    example_norms: np.ndarray
    separates: bool
    is_exhaustive: bool
    """False where the problem was too large to rule out a better separator."""


class Separators:
    """The comparators of some examples. Those of a kernel share its coordinates for them."""

    def __init__(
        self, features: Any, labels: np.ndarray, kernel: Kernel | None, bias: bool, passes: int
    ) -> None:
        self._features, self._labels, self._kernel = features, labels, kernel
        self._choices = bias, passes

    def best(self, insist_on_margin: bool = True) -> Separator:
        """The widest separator if there is one and it is wanted, or else the least hinge bound's.

        Raises NotApplicable if the kernel is not positive semi-definite on these examples.
        """
        # numpy and scipy each have threads, which wait for each other when their calls alternate.
        with _THREADS.limit(limits=1):
            return self._best(insist_on_margin)

    def _best(self, insist_on_margin: bool) -> Separator:
        features, labels, choices = self._features, self._labels, (*self._choices, insist_on_margin)
        if self._kernel is None:
            key = fingerprint("separator", features, labels, choices)
            return remembered(
                key, lambda: _separator(features, norms(features), labels, _THINNEST, *choices)
            )
        if (gram := self._gram) is None:
            lifted, lengths, is_whole = self._in_a_span
            found = _separator(lifted, lengths, labels, _THINNEST_FROM_GRAM, *choices)
            return found if is_whole else found._replace(is_exhaustive=False)
        if insist_on_margin and (widest := _widest_from_gram(gram, labels, choices[0])):
            return widest
        squares = np.maximum(gram.diagonal(), 0)
        negligible = 0.0 if insist_on_margin else _NEGLIGIBLE * len(gram) * squares.max()
        lifted = features_of(gram, negligible)
        return _separator(lifted, np.sqrt(squares), labels, _THINNEST_FROM_GRAM, *choices)

    @cached_property
    def _gram(self) -> np.ndarray | None:
        """None if there are too many examples to hold it."""
        assert self._kernel
        require_psd(self._kernel, self._features)
        fits = len(self._labels) <= _EXACT_DIMENSIONS
        return np.asarray(self._kernel.gram(self._features, self._features)) if fits else None

    @cached_property
    def _in_a_span(self) -> tuple[np.ndarray, np.ndarray, bool]:
        """Coordinates in the span of some examples, all their norms, and whether it holds all."""
        assert self._kernel
        rank = min(max(_KERNEL_VALUES // len(self._labels), 100), _KERNEL_RANK)
        lifted, diagonal = low_rank_features(self._kernel, self._features, rank)
        return lifted, np.sqrt(diagonal), lifted.shape[1] < rank


def _widest_from_gram(gram: np.ndarray, labels: np.ndarray, bias: bool) -> Separator | None:
    """Most kernels separate any examples, and then no coordinates are needed."""
    gram = gram + 1 if bias else gram
    if (weights := _weights_by_pivoting(gram, labels)) is None:
        return None
    scores, squares = gram @ weights, np.maximum(gram.diagonal(), 0)
    least, norm = (labels * scores).min(), math.sqrt(weights @ scores)
    if norm**2 * squares.max() > _LARGEST_FROM_GRAM:
        return None
    return Separator(labels * scores / least, float(norm / least), np.sqrt(squares), True, True)


def _separator(
    features: Any,
    lengths: np.ndarray,
    labels: np.ndarray,
    thinnest: float,
    bias: bool,
    passes: int,
    insist_on_margin: bool,
) -> Separator:
    lengths = np.hypot(lengths, 1) if bias else lengths
    radius = float(lengths.max()) or 1.0
    signed = _signed_rows(features, labels / radius, bias)
    if signed.shape[0] <= _EXACT_DIMENSIONS < signed.shape[1]:
        signed, thinnest = _root(signed @ signed.T), _THINNEST_FROM_GRAM
    exact = _is_small(signed)
    searches = [_widest_by_pivoting, _widest, _any_separator] if exact else [_widest_by_dual]
    for search in searches if insist_on_margin else ():
        direction = search(signed)
        margins = signed @ direction
        if margins.min() > thinnest * np.linalg.norm(direction):
            norm = np.linalg.norm(direction) / (margins.min() * radius)
            return Separator(margins / margins.min(), float(norm), lengths, True, exact)
    direction = _least_hinge_bound(signed, passes)
    norm = np.linalg.norm(direction) / radius
    return Separator(signed @ direction, float(norm), lengths, False, exact)


def _signed_rows(features: Any, signs: np.ndarray, bias: bool) -> Any:
    """Each example times its sign. Of a huge dense matrix, no copy is made."""
    is_huge = isinstance(features, np.ndarray) and features.size > _DENSE_VALUES
    if is_huge and len(features) > _EXACT_DIMENSIONS:
        return ScaledRows(features, signs, bias)
    if bias:
        join = sparse.hstack if sparse.issparse(features) else np.hstack
        features = join([features, np.ones((len(signs), 1))])
    return _without_empty_columns(sparse.diags(signs) @ features)


def _is_small(rows: Any) -> bool:
    return not sparse.issparse(rows) and rows.shape[1] <= _EXACT_DIMENSIONS


def _without_empty_columns(rows: Any) -> Any:
    """Sparse rows that use few columns come back dense."""
    if not sparse.issparse(rows):
        return rows
    rows = rows.tocsr()
    rows = rows[:, np.unique(np.append(rows.indices, 0))]
    fits = rows.shape[1] <= _EXACT_DIMENSIONS and math.prod(rows.shape) <= _DENSE_VALUES
    return rows.toarray() if fits else rows


def _root(gram: Any) -> np.ndarray:
    """Rows with these inner products."""
    values, vectors = np.linalg.eigh(gram.toarray() if sparse.issparse(gram) else gram)
    kept = values >= 1e-13 * values[-1]
    return np.asarray(vectors[:, kept] * np.sqrt(values[kept]))


def _widest_by_pivoting(signed: np.ndarray) -> np.ndarray:
    """A shortcut for independent rows. It returns 0 unless it reaches the optimum."""
    count, width = signed.shape
    weights = _weights_by_pivoting(signed @ signed.T, np.ones(count)) if count <= width else None
    return np.zeros(width) if weights is None else np.asarray(weights @ signed)


def _weights_by_pivoting(gram: np.ndarray, labels: np.ndarray) -> np.ndarray | None:
    """Each example's weight in the widest separator: guess the support, solve, and correct."""
    count = len(gram)
    support = np.arange(count) % -(-count // _ADDED_AT_ONCE) == 0
    for _ in range(50):
        try:
            rows = gram[support]
            factor = linalg.cho_factor(rows[:, support], overwrite_a=True, check_finite=False)
        except linalg.LinAlgError:
            return None
        weights = np.zeros(count)
        weights[support] = linalg.cho_solve(factor, labels[support], check_finite=False)
        margins = labels * (weights[support] @ rows)
        wrong = np.where(support, labels * weights < 0, margins < 1 - 1e-9)
        if not wrong.any():
            return weights if np.abs(margins[support] - 1).max() < 1e-6 else None
        added = np.flatnonzero(wrong & ~support)
        most = max(_ADDED_AT_ONCE, len(rows) // 2)  # the support is often a small part
        wrong[added[np.argsort(margins[added])[most:]]] = False
        support ^= wrong
    return None


def _widest(signed: np.ndarray) -> np.ndarray:
    """The least u with signed @ u >= 1, by Lawson and Hanson's reduction to NNLS.

    It solves a working set exactly, then adds the examples that the answer gets most wrong.
    """
    count, width = signed.shape
    batch = max(2 * width, 200)
    working = np.unique(np.linspace(0, count - 1, batch).astype(int))
    target = np.append(np.zeros(width), 1.0)
    for _ in range(100):
        system = np.vstack([signed[working].T, np.ones(len(working))])
        try:
            weights, residual = optimize.nnls(system, target, maxiter=20 * max(system.shape))
        except RuntimeError:
            return np.zeros(width)
        support = working[weights > 0]
        if residual < 1e-12:
            return np.zeros(width)
        direction = np.linalg.lstsq(signed[support], np.ones(len(support)), rcond=None)[0]
        margins = signed @ direction
        worst = np.argsort(margins)[:batch]
        fresh = np.setdiff1d(worst[margins[worst] < 1 - 1e-9], working)
        if not len(fresh):
            break
        working = np.union1d(support, fresh)
    return np.asarray(direction)


def _gram_of_columns(signed: Any) -> Any:
    return signed.gram() if isinstance(signed, ScaledRows) else signed.T @ signed


def _whitening(signed: Any) -> np.ndarray:
    """A matrix W for which Wᵀ (XᵀX + I) W = I, where X has these rows."""
    gram = _gram_of_columns(signed)
    factor = linalg.cholesky(gram + np.identity(len(gram)), check_finite=False)
    return np.asarray(linalg.lapack.dtrtri(factor, overwrite_c=True)[0])


def _any_separator(signed: np.ndarray) -> np.ndarray:
    """Features of very different sizes hide a thin margin in rounding; whitening uncovers it."""
    values, vectors = np.linalg.eigh(_gram_of_columns(signed))
    change = vectors / np.sqrt(np.maximum(values, 0) + 1e-14 * len(signed))
    return np.asarray(change @ _widest(signed @ change))


def _widest_by_dual(signed: Any) -> np.ndarray:
    def negated_dual(weights: np.ndarray) -> tuple[float, np.ndarray]:
        direction = weights @ signed
        return direction @ direction / 2 - weights.sum(), signed @ direction - 1

    start, bounds = np.zeros(signed.shape[0]), optimize.Bounds(0, np.inf)
    options: Any = {"maxiter": 1000, "ftol": 1e-14}
    found = optimize.minimize(negated_dual, start, jac=True, bounds=bounds, options=options)
    return np.asarray(found.x @ signed)


def _least_hinge_bound(signed: Any, passes: int) -> np.ndarray:
    """Minimise H + |u|^2/2 + |u| sqrt(|u|^2/4 + H), with the hinge H less and less smoothed."""
    width = signed.shape[1]
    change = _whitening(signed) if _is_small(signed) else sparse.identity(width)

    def bound(whitened: np.ndarray, smoothing: float) -> tuple[float, np.ndarray]:
        direction = change @ whitened
        shortfall = 1 - signed @ direction
        slopes = np.clip(shortfall / smoothing + 0.5, 0, 1)
        hinge = passes * np.sum(slopes * shortfall + smoothing * slopes * (1 - slopes) / 2)
        norm = np.sqrt(direction @ direction + 1e-12)
        root = np.sqrt(norm**2 / 4 + hinge)
        by_norm = norm + root + norm**2 / (4 * root)
        gradient = by_norm * direction / norm - (1 + norm / (2 * root)) * passes * (slopes @ signed)
        return hinge + norm**2 / 2 + norm * root, change.T @ gradient

    whitened = np.zeros(width)
    for smoothing in (1.0, 0.1, 0.01):
        options: Any = {"maxiter": 100}
        whitened = optimize.minimize(
            bound, whitened, args=(smoothing,), jac=True, method="L-BFGS-B", options=options
        ).x
    return np.asarray(change @ whitened)


def disjunction_size(features: Any, labels: np.ndarray) -> int | None:
    """The size of a monotone disjunction that gives these labels, found greedily; or None."""
    if features.ndim != 2:
        return None
    rows = sparse.csr_array(features)
    if not np.isin(rows.data, (0, 1)).all():
        return None
    allowed = np.flatnonzero(rows[np.flatnonzero(labels < 0)].sum(axis=0) == 0)
    uncovered, size = rows[np.flatnonzero(labels > 0)][:, allowed], 0
    if (uncovered.sum(axis=1) == 0).any():
        return None
    while uncovered.shape[0]:
        covered = uncovered[:, [uncovered.sum(axis=0).argmax()]].sum(axis=1) > 0
        uncovered, size = uncovered[np.flatnonzero(~covered)], size + 1
    return size
