"""Which of a learner's parameters a search varies, and over which values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from bench_core.errors import InputError
from bench_core.registry.parameters import ANY_OTHER, Parameter
from bench_core.registry.specs import THEOREM, Spec, parameters_for

_SHARES = (0.999, 0.001, 0.9, 0.1, 0.5, 0.97, 0.03, 0.75, 0.25)
"""Of a range with two ends. The first two stand for an end that is open."""
_FACTORS = (1e3, 1e-3, 10, 0.1, 100, 0.01, 3, 0.3, 30, 0.03)
"""Of the default's distance from the one end that a range has."""
_WHOLE_FACTORS = (10, 0.1, 3, 0.3)
"""A whole number often sets the cost of a round, so it stays nearer its default."""
_FEW = 300
"""But so many of anything are affordable, however small the default."""


class Variation(NamedTuple):
    """What a search does with a learner's parameters."""

    defaults: Mapping[str, Any]
    """Of those that it varies."""
    values: Mapping[str, Sequence[Any]]
    """Their other values, with the ends of each range first."""
    given: Sequence[str]
    """Held, since the user gave them."""
    undeclared: Sequence[str]
    """Held, since they have no range."""
    unshared: Sequence[str] = ()
    """Held, since the learner is judged by another's theorem, which does not take them."""

    @property
    def held(self) -> list[str]:
        return [*self.given, *self.undeclared, *self.unshared]


def variation_of(learner: Spec) -> Variation:
    own = [p for p in parameters_for(learner).values() if not p.is_option and p.name != ANY_OTHER]
    free = [each for each in own if each.name not in learner.written]
    if learner.theorem:  # it speaks only of the parameters that it takes from this learner
        stated = learner.written[THEOREM]
        theirs = parameters_for(learner.theorem).keys() - (stated if type(stated) is dict else ())
        free = [each for each in free if each.name in theirs]
    values = {each.name: found for each in free if (found := values_of(each))}
    return Variation(
        {each.name: each.default for each in free if each.name in values},
        values,
        [each.name for each in own if each.name in learner.written],
        [each.name for each in free if each.name not in values],
        [each.name for each in own if each not in free and each.name not in learner.written],
    )


def values_of(parameter: Parameter) -> list[Any]:
    """Those that its annotation allows, other than its default.

    >>> from bench_core import Count, Probability
    >>> values_of(Parameter("chance", Probability, 0.5))[:4], values_of(Parameter("n", Count, 10))
    ([1.0, 0.0, 0.999, 0.001], [1, 2, 100, 30, 3, 300])
    """
    allowed = []
    for value in (*_in_range(parameter), *parameter.candidates):
        if _allows(parameter, value) and value != parameter.default and value not in allowed:
            allowed.append(parameter.coerce(value))
    return allowed


def _allows(parameter: Parameter, value: Any) -> bool:
    with suppress(InputError):
        parameter.coerce(value)
        return True
    return False


def _in_range(parameter: Parameter) -> Iterator[float]:
    low, high = parameter.ends
    if low == -math.inf and high == math.inf:
        return
    numbers = [e for e in (parameter.default, *parameter.candidates) if isinstance(e, int | float)]
    end, side = (low, 1) if low > -math.inf else (high, -1)
    if not _allows(parameter, end + side * min(high - low, 1) / 2):
        usual = (numbers[0] if numbers else 0) or 10
        yield from (end, end + side, *[high] * (high <= max(10 * usual, 100)))
        yield from (round(usual * factor) for factor in _WHOLE_FACTORS)
        yield from (each for each in (_FEW, _FEW // 10) if side * each > 10 * usual)
    elif math.isfinite(high - low):
        yield from (high, low, *(_short(low + share * (high - low)) for share in _SHARES))
    else:
        distance = next((abs(each - end) for each in numbers if each != end), 1.0)
        yield from (end, *(_short(end + side * distance * factor) for factor in _FACTORS))


def _short(value: float) -> float:
    return float(f"{value:.6g}")
