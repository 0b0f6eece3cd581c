"""The values that most of a search leaves alone: other parameters, far scales and long delays.

They are conditions like any other, so a game is climbed, shrunk and saved with them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from bench_core.search.draws import pick
from bench_core.search.families import PARAMETER, Conditions, Family
from bench_core.search.niches import Niche
from bench_core.search.parameter_values import Variation

_SCALES = (1e-8, 1e8, 1e-4, 1e4)
_DELAYS = (200,)
_MIXTURES, _MOST_HELD = 12, 8
_WIDEST, _LONGEST = 128, 256
"""Of the games in a niche that holds a value."""
_ROAMING = 0.5
"""The weight of a niche that holds none."""


def other_parameters(variation: Variation) -> dict[str, Sequence[Any]]:
    return {PARAMETER + name: values for name, values in variation.values.items()}


def far_values(family: Family, variation: Variation) -> dict[str, Sequence[Any]]:
    least, most = family.scales
    far = {"scale": [each for each in _SCALES if least <= each <= most], "delay": _DELAYS}
    own = {name: values for name, values in far.items() if values and name in family.choices}
    return other_parameters(variation) | own


def ends(family: Family, base: Conditions, far: Sequence[Conditions]) -> list[Conditions]:
    """`base` with a usual number, such as a radius, at either end; also at the furthest scales.

    A formula whose units do not agree fails where two sizes are far apart.
    """
    scaled = [each for scale in _SCALES[:2] if (each := {**base, "scale": scale}) in far]
    return [
        {**each, name: end}
        for each in (base, *scaled)
        for name, values in family.choices.items()
        if name != "scale" and all(isinstance(value, float) for value in values)
        for end in sorted({min(values), max(values)} - {base[name]})
    ]


def departures(
    base: Conditions, values: Mapping[str, Sequence[Any]], rng: np.random.Generator
) -> Iterator[Conditions]:
    """`base` with one value changed, the ends of every range first; and then with several."""
    singly = ([{name: value} for value in own] for name, own in values.items())
    yield from ({**base, **each} for each in chain(*zip_longest(*singly)) if each)
    for _ in range(_MIXTURES if len(values) > 1 else 0):
        yield {**base, **{n: pick(rng, own) for n, own in values.items() if rng.random() < 0.7}}


def with_far_niches(
    niches: Sequence[Niche], far: Mapping[Family, list[Conditions]], variation: Variation
) -> list[Niche]:
    """Niches that range over all values, and a narrow and a wide one for each of the furthest.

    `far` has the conditions under which the claim applies. Left to itself, a climb would settle
    at a value where the bound is tight, and not at one where it is wrong for some other game.
    """
    found = []
    for family, conditions in far.items():
        values, own = far_values(family, variation), [n for n in niches if n.family is family]
        every = {n: [*usual, *values.get(n, ())] for n, usual in family.choices.items()}
        swept = {name: [*dict.fromkeys(each)] for name, each in every.items()}
        own = [replace(each, swept=swept, weight=_ROAMING) for each in own]
        for held in [e for e in (_far_in(c, values) for c in conditions) if len(e) == 1][
            :_MOST_HELD
        ]:
            alike = [c for n in own[:1] for c in n.conditions if _far_in(c, values) == held]
            found += _holding(held, alike, own) if alike else []
        found += own
    return found


def _far_in(conditions: Conditions, values: Mapping[str, Sequence[Any]]) -> Conditions:
    return {name: conditions[name] for name in values if conditions[name] in values[name]}


def _holding(
    held: Conditions, conditions: list[Conditions], roaming: Sequence[Niche]
) -> list[Niche]:
    first = roaming[0]
    narrow = first.widths[0], max(each.widths[1] for each in roaming)
    wide = narrow[1] + 1, min(_WIDEST, first.family.search.widths[1])
    longest = min(max(each.horizons[1] for each in roaming), _LONGEST)
    horizons = first.horizons[0], max(first.horizons[0], longest)
    return [
        replace(first, widths=each, horizons=horizons, conditions=conditions, held=held, weight=1.0)
        for each in ([narrow, wide] if narrow[0] < narrow[1] < wide[1] else [narrow])
    ]
