"""Expanding the lists in a suite's entry into one spec for each combination."""

import math
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any, get_origin

import numpy as np

from bench_core.errors import InputError
from bench_core.registry.parameters import Parameter
from bench_core.registry.specifying import split_entry
from bench_core.registry.specs import parameters_for


def size_of(kind: str, entry: Any, folder: Path) -> int:
    """The number of an entry's combinations, found without making them."""
    return math.prod(
        sum(_size(inner, choice, folder) for choice in choices)
        for inner, choices in _swept(kind, entry, folder).values()
    )


def _size(kind: str | None, choice: Any, folder: Path) -> int:
    return size_of(kind, choice, folder) if kind and isinstance(choice, Mapping) else 1


def combinations(kind: str, entry: Any, folder: Path) -> list[dict[str, Any]]:
    """Entries like this one, with a single value for each key."""
    swept = _swept(kind, entry, folder)
    choices = (
        [each for value in values for each in _expanded(inner, value, folder)]
        for inner, values in swept.values()
    )
    use = entry["use"] if isinstance(entry, Mapping) else entry
    return [{"use": use, **dict(zip(swept, each, strict=True))} for each in product(*choices)]


def _expanded(kind: str | None, value: Any, folder: Path) -> list[Any]:
    return combinations(kind, value, folder) if kind and isinstance(value, Mapping) else [value]


def _swept(kind: str, entry: Any, folder: Path) -> dict[str, tuple[str | None, list[Any]]]:
    """For each key: the kind of component that it names, if any, and its values."""
    spec, values = split_entry(kind, entry, folder)
    parameters = parameters_for(spec)
    return {
        key: (
            parameters[key].component_kind if key in parameters else None,
            _choices(key, parameters.get(key), value),
        )
        for key, value in values.items()
    }


def _sweeps_arrays(parameter: Parameter | None) -> bool:
    """An array stands for a list, unless the parameter may itself be an array."""
    return not (
        parameter and {np.ndarray, Any} & {get_origin(a) or a for a in parameter.alternatives}
    )


def _choices(key: str, parameter: Parameter | None, value: Any) -> list[Any]:
    if isinstance(value, range) or (isinstance(value, np.ndarray) and _sweeps_arrays(parameter)):
        value = np.asarray(value).tolist()
    is_sweep = isinstance(value, list)
    if is_sweep and parameter and parameter.takes_list:
        is_sweep = bool(value) and all(isinstance(item, list) for item in value)
    values = value if is_sweep else [value]
    if not values:
        raise InputError(f"'{key}' is an empty list, which would give no runs.")
    return list(values)
