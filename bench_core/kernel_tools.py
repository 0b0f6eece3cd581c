"""Testing a kernel, and working in its reproducing kernel Hilbert space."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bench_core import limits
from bench_core.contracts.arrays import as_examples, count
from bench_core.contracts.kernels import Kernel
from bench_core.errors import InputError

_ROUNDING = 1e-10
_BLOCK_VALUES = 2_000_000


@dataclass(frozen=True)
class PSDCheck:
    """Whether a kernel is symmetric and positive semi-definite on a sample. True if it is."""

    symmetric: bool
    psd: bool
    smallest_eigenvalue: float
    witness: np.ndarray | None = None
    """If symmetric but not PSD: a unit vector a with a . Gram a < 0."""
    asymmetric_pair: tuple[int, int] | None = None
    """If not symmetric: indices with k(x_i, x_j) != k(x_j, x_i)."""

    def __bool__(self) -> bool:
        return self.psd

    def __str__(self) -> str:
        if self.asymmetric_pair:
            i, j = self.asymmetric_pair
            return f"not symmetric: k(x{i}, x{j}) differs from k(x{j}, x{i})"
        if self.psd:
            return "symmetric and positive semi-definite on this sample"
        least = self.smallest_eigenvalue
        return f"not positive semi-definite: its Gram matrix has eigenvalue {least:.6g}"


def check_psd(kernel: Kernel, sample: Any) -> PSDCheck:
    """Test a kernel on a sample. A failure is a proof, with a witness; a pass is only evidence."""
    return _decompose(kernel, sample)[0]


def feature_map(kernel: Kernel, sample: Any) -> np.ndarray:
    """Aronszajn's features: a row for each object, with the Gram matrix as their inner products."""
    check, values, vectors = _decompose(kernel, sample)
    if not check:
        raise InputError(f"There is no feature map, as the kernel is {check}.")
    kept = values >= 1e-14 * max(values[-1], 0)
    return np.asarray(vectors[:, kept] * np.sqrt(np.maximum(values[kept], 0)))[:, ::-1].copy()


def _decompose(kernel: Kernel, sample: Any) -> tuple[PSDCheck, np.ndarray, np.ndarray]:
    limits.require_at_most(count(sample), limits.MATRIX_SIDE, "The side of the Gram matrix")
    sample = as_examples(sample)
    gram = np.asarray(kernel.gram(sample, sample), dtype=float)
    if gram.shape != (count(sample),) * 2 or not np.isfinite(gram).all():
        raise InputError("The kernel's Gram matrix must be square, and free of NaN and infinity.")
    values, vectors = np.linalg.eigh((gram + gram.T) / 2)
    least, skew = float(values[0]), np.abs(gram - gram.T)
    if skew.max() > _ROUNDING * np.abs(gram).max():
        i, j = np.unravel_index(skew.argmax(), skew.shape)
        return PSDCheck(False, False, least, asymmetric_pair=(int(i), int(j))), values, vectors
    if least < -_ROUNDING * np.abs(values).max():
        return PSDCheck(True, False, least, witness=vectors[:, 0]), values, vectors
    return PSDCheck(True, True, least), values, vectors


def kernel_sums(kernel: Kernel, centres: Any, coefficients: np.ndarray, at: Any) -> np.ndarray:
    """The sum of coefficients_i k(centres_i, x) at each x, never holding the whole Gram matrix."""
    values = np.zeros((count(at), *coefficients.shape[1:]))
    if len(coefficients):
        step = max(_BLOCK_VALUES // len(coefficients), 1)
        for start in range(0, count(at), step):
            values[start : start + step] = (
                kernel.gram(at[start : start + step], centres) @ coefficients
            )
    return values


class RKHSFunction:
    """f = the sum of coefficients_i k(centres_i, .), in the space of a PSD kernel."""

    def __init__(self, kernel: Kernel, centres: Any, coefficients: ArrayLike) -> None:
        self.kernel = kernel
        self.centres = as_examples(centres)
        self.coefficients = np.asarray(coefficients, dtype=float)
        if self.coefficients.shape != (count(self.centres),):
            raise InputError(
                f"There must be one coefficient for each of the {count(self.centres)} centres."
            )

    def __call__(self, objects: Any) -> np.ndarray:
        """f at each of a collection of objects."""
        return kernel_sums(self.kernel, self.centres, self.coefficients, as_examples(objects))

    def inner(self, other: "RKHSFunction") -> float:
        """The inner product with another function of the same kernel."""
        value = other.coefficients @ self(other.centres)
        if other.kernel is not self.kernel:
            theirs = other.coefficients @ kernel_sums(
                other.kernel, self.centres, self.coefficients, other.centres
            )
            if not np.isclose(value, theirs, rtol=1e-9, atol=0):
                raise InputError("The two functions have different kernels, so no inner product.")
        return float(value)

    def norm(self) -> float:
        """The square root of the inner product with itself."""
        squared = self.inner(self)
        scale = np.abs(self.coefficients) @ np.sqrt(np.abs(self.kernel.diagonal(self.centres)))
        if squared < -_ROUNDING * scale**2:
            raise InputError(f"The kernel is not positive semi-definite: <f, f> = {squared:.6g}.")
        return float(np.sqrt(max(squared, 0)))
