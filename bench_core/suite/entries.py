"""The keys of a suite's entries that are not parameters: `all`, `tune` and `tag`."""

import math
from collections.abc import Iterable, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from bench_core import limits
from bench_core.errors import InputError, describe, warn
from bench_core.registry import catalogue
from bench_core.registry.pairing import pairing_of
from bench_core.registry.parameters import checked_value, parameters_of, required_keys
from bench_core.registry.specifying import specify, split_entry
from bench_core.registry.specs import parameters_for
from bench_core.suite import sweeps

ALL, TUNE, TAG = "all", "tune", "tag"


def means_all(entry: Mapping[str, Any]) -> bool:
    return isinstance(use := entry.get("use"), str) and use == ALL


def whole_field(sequences: Iterable[type]) -> list[str]:
    """Every installed learner that can play one of these with its defaults."""
    classes, names = set(sequences), []
    for entry in catalogue.entries("learners"):
        try:
            cls = entry.load()
            if not required_keys(cls) and any(pairing_of(cls, each) for each in classes):
                names.append(catalogue.unique_name(entry))
        except (Exception, SystemExit) as error:
            warn(f"'{entry.name}' is left out of '{ALL}': {describe(error)}")
    return names


def sequence_class(entry: Any, folder: Path) -> Any:
    """The class of a suite's entry; of its first combination, if that depends on the parameters."""
    spec, values = split_entry("sequences", entry, folder)
    if not spec.has_variants:
        return spec.cls
    own = {key: value for key, value in values.items() if key in parameters_for(spec)}
    first = sweeps.combinations("sequences", {"use": spec.target, **own}, folder)[0]
    return specify("sequences", first, folder).cls


def tuned_if_it_can_be(name: str) -> dict[str, Any]:
    """An installed learner's entry, with `tune = true` if it declares candidates."""
    cls = catalogue.find("learners", name).load()
    return {"use": name} | ({TUNE: True} if declared_candidates(parameters_of(cls)) else {})


def tuned_values(entry: dict[str, Any], folder: Path) -> dict[str, list[Any]]:
    """Takes the tuning out of a learner's entry, and returns the values to try for each key."""
    parameters = parameters_for(split_entry("learners", entry, folder)[0])
    values = {}
    for key, value in list(entry.items()):
        takes_table = key in parameters and parameters[key].takes_table
        if isinstance(value, Mapping) and value.keys() == {TUNE} and not takes_table:
            values[key] = checked_value(f"{key}.{TUNE}", list[Any], entry.pop(key)[TUNE])
            if not values[key]:
                raise InputError(
                    f"'{key}.{TUNE}' is an empty list, which leaves nothing to choose."
                )
    if checked_value(TUNE, bool, entry.pop(TUNE, False)):
        values = declared_candidates(parameters, given={*entry, *values}) | values
    limits.require_at_most(math.prod(map(len, values.values())), limits.RUNS, "The grid's size")
    return values


def declared_candidates(
    parameters: Mapping[str, Any], given: Iterable[str] = ()
) -> dict[str, list[Any]]:
    """A default of None stands for the learner's own choice, which is always tried too."""
    return {
        name: [*([None] if each.default is None else []), *each.candidates]
        for name, each in parameters.items()
        if each.candidates and name not in given
    }


def grid(entry: Mapping[str, Any], values: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """An entry for each combination of the values."""
    choices = (dict(zip(values, each, strict=True)) for each in product(*values.values()))
    return [{**entry, **{k: v for k, v in each.items() if v is not None}} for each in choices]
