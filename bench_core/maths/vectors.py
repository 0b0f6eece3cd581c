"""Vector operations for the inner loop: numpy when interpreted, fused loops when compiled.

Compiled, they allocate nothing and take a fraction of the time to compile that array
expressions do.
"""

from typing import Any

import numpy as np

from bench_core.compiler.functions import accelerated, compiled_as

_TINY = 2.0**-1022
"""The least float that has all its digits."""
TIE_TOLERANCE = 1e-12


def tied(a: float, b: float) -> bool:
    """Whether two numbers differ only by rounding, which varies between modes and machines."""
    return abs(a - b) <= TIE_TOLERANCE * max(abs(a), abs(b))


def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled_as(_dot)
def dot(a: np.ndarray, b: np.ndarray) -> float:
    """The inner product."""
    return float(a @ b)


def _add_scaled(target: np.ndarray, scale: float, vector: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] += scale * vector[i]


@compiled_as(_add_scaled)
def add_scaled(target: np.ndarray, scale: float, vector: np.ndarray) -> None:
    """target += scale * vector"""
    target += scale * vector


def _set_scaled(target: np.ndarray, scale: float, vector: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] = scale * vector[i]


@compiled_as(_set_scaled)
def set_scaled(target: np.ndarray, scale: float, vector: np.ndarray) -> None:
    """target[:] = scale * vector, for two different arrays."""
    np.multiply(vector, scale, out=target)


def _set_product(target: np.ndarray, matrix: np.ndarray, vector: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] = dot(matrix[i], vector)


@compiled_as(_set_product)
def set_product(target: np.ndarray, matrix: np.ndarray, vector: np.ndarray) -> None:
    """target[:] = matrix @ vector, for two different vectors."""
    np.matmul(matrix, vector, out=target)


def _add_outer(matrix: np.ndarray, scale: float, vector: np.ndarray) -> None:
    for i in range(len(vector)):
        add_scaled(matrix[i], scale * vector[i], vector)


@compiled_as(_add_outer)
def add_outer(matrix: np.ndarray, scale: float, vector: np.ndarray) -> None:
    """matrix += scale * np.outer(vector, vector)"""
    matrix += (scale * vector)[:, None] * vector


def _rescale(target: np.ndarray, scale: float) -> None:
    for i in range(len(target)):
        target[i] *= scale


@compiled_as(_rescale)
def rescale(target: np.ndarray, scale: float) -> None:
    """target *= scale"""
    target *= scale


def _in_order(bits: int) -> int:
    """Maps a float's bits to an integer that sorts as the float does, and back."""
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)


def _rank(value: float) -> int:
    return _in_order(np.float64(value).view(np.int64))  # type: ignore[arg-type]


def _ranked(rank: int) -> float:
    return np.int64(_in_order(rank)).view(np.float64)


def _smallest(values: np.ndarray) -> float:
    # LLVM vectorises a minimum of integers, but not one of floats that may be NaN.
    least = 0x7FFFFFFFFFFFFFFF
    for i in range(len(values)):
        least = min(least, _rank(values[i]))
    return _ranked(least)


@compiled_as(_smallest)
def smallest(values: np.ndarray) -> float:
    """The minimum of floats, none of them NaN."""
    return float(values.min())


def add_and_smallest(target: np.ndarray, vector: np.ndarray) -> float:
    """target += vector, and its new minimum, in one pass. For compiled code."""
    least = 0x7FFFFFFFFFFFFFFF
    for i in range(len(target)):
        target[i] = total = target[i] + vector[i]
        least = min(least, _rank(total))
    return _ranked(least)


# The polynomial that meets 2^f at 0 and at ten Chebyshev nodes: within 1e-15 for |f| <= 1/2.
_POWER_OF_TWO = (
    1.0, 0.6931471805599462, 0.24022650695910075, 0.05550410866465167,
    0.009618129107618665, 0.0013333558200794592, 0.00015403530424776529, 1.5252672924850737e-05,
    1.3215451633221434e-06, 1.0205905413765595e-07, 7.070977866508139e-09,
)  # fmt: skip


def _decay(x: float) -> float:
    # libm's exp does not vectorise. Here exp(x) = 2^k 2^f, with k whole and |f| <= 1/2.
    c, exponent = _POWER_OF_TWO, x * 1.4426950408889634
    k = np.rint(exponent)
    f = exponent - k
    g = f * f
    even = c[0] + g * (c[2] + g * (c[4] + g * (c[6] + g * (c[8] + g * c[10]))))
    odd = c[1] + g * (c[3] + g * (c[5] + g * (c[7] + g * c[9])))
    # Adding 2^52 leaves k + 1023 in the low bits, and the shift makes that a float's exponent.
    power = np.int64(np.float64(k + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64)
    return 0.0 if x < -700.0 else (even + f * odd) * power


@compiled_as(_decay)
def decay(x: float) -> float:
    """exp(x) for x <= 0, in a form that vectorises. Compiled, it is 0 below -700."""
    return float(np.exp(x))


def _divide(weights: np.ndarray, total: float) -> None:
    # Without the `min`, LLVM folds the reciprocal back into a slow division for each weight.
    if total > 1e-300:
        rescale(weights, min(1 / total, 1e300))
    else:
        for i in range(len(weights)):
            weights[i] = 1 / len(weights) if total == 0 else weights[i] / total


def _normalise(weights: np.ndarray) -> np.ndarray:
    total = 0.0
    for i in range(len(weights)):
        total += weights[i]
    _divide(weights, total)
    return weights


@compiled_as(_normalise)
def normalise(weights: np.ndarray) -> np.ndarray:
    """Scale non-negative weights, in place, to sum to 1. All zeros become uniform."""
    total = weights.sum()
    weights[:] = 1 / len(weights) if total == 0 else weights / total
    return weights


def _softmin(costs: np.ndarray, rate: float, out: np.ndarray) -> np.ndarray:
    least = smallest(costs)
    total = 0.0
    for i in range(len(costs)):
        weight = decay(rate * (least - costs[i]))
        out[i] = weight
        total += weight
    _divide(out, total)
    return out


@compiled_as(_softmin)
def softmin(costs: np.ndarray, rate: float, out: np.ndarray) -> np.ndarray:
    """Fill `out` with the distribution proportional to exp(-rate * costs), for a finite rate.

    It neither overflows nor loses all its mass, whatever the size of the costs.
    """
    np.exp(rate * (costs.min() - costs), out=out)
    out /= out.sum()
    return out


def leaders(costs: np.ndarray, out: np.ndarray) -> np.ndarray:
    """Fill `out` with the uniform distribution over the costs that tie for least."""
    least = smallest(costs)
    for i in range(len(costs)):
        out[i] = 1.0 if tied(costs[i], least) else 0.0
    return normalise(out)


@accelerated
def extent(values: np.ndarray) -> tuple[float, float]:
    """The least and the greatest of some floats, in one pass. A NaN comes out as one of them."""
    least, greatest = 0x7FFFFFFFFFFFFFFF, -0x7FFFFFFFFFFFFFFF
    for i in range(len(values)):
        rank = _rank(values[i])
        least, greatest = min(least, rank), max(greatest, rank)
    return _ranked(least), _ranked(greatest)


def _without_owner(array: Any) -> Any:
    return array.uncounted()  # `handles` gives compiled arrays this method


@compiled_as(_without_owner)
def uncounted(array: np.ndarray) -> np.ndarray:
    """An argument of a game loop, whose rows then cost no atomic reference counts."""
    return array


def _same(vector: np.ndarray) -> np.ndarray:
    return vector


@compiled_as(_same)
def read_only(vector: np.ndarray) -> np.ndarray:
    """A vector for a player to read: a copy, or when compiled a view that it cannot write."""
    return vector.copy() if isinstance(vector, np.ndarray) else vector


def squares(values: np.ndarray) -> np.ndarray:
    """The squares, with one that is too small for a float rounded up, and not down to 0.

    A bound that grows with a sum of them then stays true in any units.
    """
    try:
        with np.errstate(under="raise"):
            return values**2
    except FloatingPointError:
        return np.where(values == 0, 0.0, np.maximum(values**2, _TINY))


def norms(rows: Any) -> np.ndarray:
    """The length of each row of a dense or sparse matrix, even if its square is no float.

    >>> norms(np.array([[3e-170, 4e-170], [3, 4], [0, 0]])).tolist()
    [5e-170, 5.0, 0.0]
    """
    if hasattr(rows, "multiply"):
        return np.asarray(np.sqrt(rows.multiply(rows).sum(axis=1))).ravel()
    lengths = np.asarray(np.sqrt(np.einsum("...i,...i", rows, rows)))
    is_lost = (lengths < 1e-150) | (lengths == np.inf)
    if is_lost.any():
        lengths[is_lost] = np.hypot.reduce(rows[is_lost], axis=-1, initial=0.0)
    return lengths
