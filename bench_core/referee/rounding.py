"""How much of an excess over a bound can be the rounding of floats, in the quantity's own units.

There are three sources. A value is known to a share of its own size. A difference of totals, such
as a regret, is no more exact than those totals. And a claim's own formulas lose digits in ways
that only they show, so they are evaluated again with every step made slightly wrong on purpose.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from bench_core.compiler import accelerated, as_floats
from bench_core.contracts.trace import Trace

OF_OWN_SIZE = 1e-9
"""The share of a value that is forgiven. It leaves room for comparators that a solver found."""
_FEWEST_STEPS = 256
_COARSE = 1e-4
_DRAWS = 12
_PLAINLY = 1e8
"""An excess this many times the effect of one draw needs no further draw."""
_EXACT = {
    np.maximum, np.minimum, np.fmax, np.fmin, np.absolute, np.negative, np.sign,
    np.floor, np.ceil, np.rint, np.trunc,
}  # fmt: skip


def precision_after(rounds: float) -> float:
    """The share of a running sum's terms that rounding can have lost after these rounds."""
    return min((_FEWEST_STEPS + rounds) * 2.0**-52, OF_OWN_SIZE)


def rounding_of_totals(totals: Sequence[np.ndarray], rounds: np.ndarray, games: int) -> np.ndarray:
    """For each game and round, what rounding can have lost of the largest of some running sums."""
    rounding, rounds = np.zeros((games, len(rounds))), as_floats(rounds)
    for first in range(0, len(totals), 3):  # a regret has three, and one pass is enough for them
        _cover(rounding, rounds, *([as_floats(each) for each in totals[first:]] * 3)[:3])
    return rounding


@accelerated
def _cover(
    rounding: np.ndarray, rounds: np.ndarray, one: np.ndarray, two: np.ndarray, three: np.ndarray
) -> None:
    for game in range(len(rounding)):
        for t in range(len(rounds)):
            largest = 0.0
            for total in (one[game, t], two[game, t], three[game, t]):
                largest = abs(total) if abs(total) > largest else largest
            rounding[game, t] = max(rounding[game, t], largest * precision_after(rounds[t]))


def rounding_of_formulas(
    formulas: Sequence[tuple[Callable[[Trace], Any], np.ndarray]],
    trace: Trace,
    scale_of: Callable[[str], np.ndarray | None],
    excess: np.ndarray,
    negligible: np.ndarray,
) -> np.ndarray:
    """For each round, how far rounding can have moved some formulas from their given values.

    `scale_of` gives the totals that a name in the trace is a difference of. The estimate is
    refined only while it could still explain an `excess` that is not `negligible`.
    """
    fine, found = float(precision_after(trace.rounds[-1])), np.zeros(len(excess))

    largest = [[np.abs(values[np.isfinite(values)]).max(initial=0)] for _, values in formulas]
    noticeable = _COARSE * np.array(largest)

    def effect(draw: int, size: float) -> np.ndarray:
        noisy = _Noise(draw, size).added_to(trace, scale_of)
        return np.array([_change(formula, noisy, values) for formula, values in formulas])

    for draw in range(_DRAWS):
        moved, is_open = effect(draw, fine), excess > np.maximum(found, negligible)
        if is_open.any() or (moved > noticeable).any():
            coarse = effect(draw, _COARSE)
            linear = coarse * fine / _COARSE
            # A tie that breaks moves a formula by as much however small the noise, and is no error.
            moved = np.where(coarse <= 100 * moved, linear, moved)
            is_open &= ~((linear.sum(axis=0) > 0) & (excess > _PLAINLY * linear.sum(axis=0)))
        found = np.fmax(found, np.fmax.reduce(moved))
        if not (is_open & (excess > found)).any():
            break
    return found


def _change(formula: Callable[[Trace], Any], noisy: Trace, values: np.ndarray) -> np.ndarray:
    """The largest change in each round; NaN where the noise left no number to compare."""
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            again = np.asarray(formula(noisy), float)
            again = again[:, None] if again.ndim == 1 < values.ndim else again
            change = np.abs(again - values).reshape(len(values), -1)
    except Exception:
        return np.full(len(values), np.nan)
    return np.asarray(np.fmax.reduce(np.where(change < np.inf, change, np.nan), axis=1))


class _Noise:
    """Random errors of one relative size. Each odd draw is the mirror image of the one before."""

    def __init__(self, draw: int, size: float) -> None:
        self._rng, self._size = np.random.default_rng(draw // 2), size * (-1) ** draw

    def errors(self, shape: tuple[int, ...]) -> np.ndarray:
        return self._size * self._rng.uniform(-1, 1, shape)

    def added_to(self, trace: Trace, scale_of: Callable[[str], np.ndarray | None]) -> Trace:
        def read(name: str) -> Any:
            value = trace.read(name)
            if isinstance(value, Mapping):
                return {key: self._of_input(each, None) for key, each in value.items()}
            return (
                self.following(value) if name == "rounds" else self._of_input(value, scale_of(name))
            )

        return trace._derived(read)

    def _of_input(self, values: Any, scale: np.ndarray | None) -> Any:
        if not _is_float_array(values):
            return values
        sizes = np.abs(values)
        if scale is None:  # small whole numbers are exact, and may be compared or used as indices
            sizes[(values == np.rint(values)) & (sizes < 2**31)] = 0
        else:
            sizes = np.maximum(sizes.T, scale).T
        return self.following(values + np.nan_to_num(sizes, posinf=0) * self.errors(values.shape))

    def after(self, result: Any, inputs: Sequence[Any]) -> Any:
        """The result of one step, made slightly wrong unless it is exact."""
        if getattr(result, "dtype", None) == np.float64 and not _are_whole(result, *inputs):
            result *= 1 + self.errors(result.shape)
        return self.following(result)

    def following(self, values: Any) -> Any:
        """The same values, whose further arithmetic gets this noise."""
        if type(values) in (float, np.float64):
            noisy: Any = _NoisyFloat(values)
        elif _is_float_array(values):
            noisy = values.view(_NoisyArray)
        else:
            return values
        noisy.noise = self
        return noisy


def _is_float_array(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype.kind == "f" and values.ndim > 0


class _NoisyArray(np.ndarray):
    """An array whose arithmetic rounds far worse than a float's does."""

    noise: _Noise

    def __array_finalize__(self, source: Any) -> None:
        vars(self).update(getattr(source, "__dict__", {}))

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **keywords: Any) -> Any:
        if "out" in keywords:
            keywords["out"] = tuple(map(_plain, keywords["out"]))
        result = getattr(ufunc, method)(*(plain := [*map(_plain, inputs)]), **keywords)
        return self.noise.following(result) if ufunc in _EXACT else self.noise.after(result, plain)

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return item if isinstance(item, np.ndarray) else self.noise.following(item)

    def tolist(self) -> Any:
        return [each.tolist() if self.ndim > 1 else each for each in self]

    def __array_function__(self, *call: Any) -> Any:
        return self.noise.following(super().__array_function__(*call))


def _with_noise(operation: str) -> Callable[[Any, Any], Any]:
    def step(self: "_NoisyFloat", other: Any) -> Any:
        result = getattr(_plain(self), operation)(other := _plain(other))
        return self.noise.after(result, [_plain(self), other])

    return step


class _NoisyFloat(np.float64):
    """The same for one number, so that a formula may be written as a loop."""

    noise: _Noise

    def __neg__(self) -> Any:
        return self.noise.following(-float(self))

    def __abs__(self) -> Any:
        return self.noise.following(abs(float(self)))


for _name in ("add", "sub", "mul", "truediv", "pow"):
    for _operation in (f"__{_name}__", f"__r{_name}__"):
        setattr(_NoisyFloat, _operation, _with_noise(_operation))


def _plain(value: Any) -> Any:
    if isinstance(value, _NoisyFloat):
        return np.float64(float(value))
    return value.view(np.ndarray) if isinstance(value, _NoisyArray) else value


def _are_whole(result: Any, *inputs: Any) -> bool:
    """Arithmetic on small whole numbers is exact, and may be compared or used as an index."""
    if not (result.size and result.flat[-1].is_integer()):
        return False
    return all(
        np.all((each == np.rint(each)) & (np.abs(each) < 2**31)) for each in (result, *inputs)
    )
