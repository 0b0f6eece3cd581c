"""The values that most of a search leaves alone: other parameters, far scales and long delays.

They are conditions like any other, so a game is climbed, shrunk and saved with them.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from bench_core.search.draws import pick
from bench_core.search.families import PARAMETER, Conditions, Family
from bench_core.search.parameter_values import Variation

_SCALES = (1e-8, 1e8, 1e-4, 1e4)
_DELAYS = (200,)
_MIXTURES = 12


def other_parameters(variation: Variation) -> dict[str, Sequence[Any]]:
    return {PARAMETER + name: values for name, values in variation.values.items()}


def far_values(family: Family, variation: Variation) -> dict[str, Sequence[Any]]:
    least, most = family.scales
    far = {"scale": [each for each in _SCALES if least <= each <= most], "delay": _DELAYS}
    own = {name: values for name, values in far.items() if values and name in family.choices}
    return other_parameters(variation) | own


def departures(
    base: Conditions, values: Mapping[str, Sequence[Any]], rng: np.random.Generator
) -> Iterator[Conditions]:
    """`base` with one value changed, the ends of every range first; and then with several."""
    singly = ([{name: value} for value in own] for name, own in values.items())
    yield from ({**base, **each} for each in chain(*zip_longest(*singly)) if each)
    for _ in range(_MIXTURES if len(values) > 1 else 0):
        yield {**base, **{n: pick(rng, own) for n, own in values.items() if rng.random() < 0.7}}
