"""A suite's entry for a game that `bench worst-case` found, where no sequence reads its table.

The entry names the setting, and the setting's own `Search` makes the game again.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from bench_core.contracts.search import Search
from bench_core.errors import InputError
from bench_core.registry.pairing import setting_named, setting_of
from bench_core.registry.parameters import checked_value

USE = "worst-case-game"


def entry_of(
    setting: str, family: int, conditions: Mapping[str, Any], choices: Any
) -> dict[str, Any]:
    """`family` is the place of the `Search` in its setting, and `choices` its conditions."""
    entry = {"use": USE, "path": "", "setting": setting, "family": family}
    written = {key: _written(value, choices.get(key, ())) for key, value in conditions.items()}
    return entry | ({"conditions": written} if written else {})


def _written(value: Any, choices: Sequence[Any]) -> Any:
    """A condition as TOML can hold it. An object goes by its name, or its place in the choices."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_written(each, ()) for each in value]
    if isinstance(value, str | int | float):
        return value
    if value is None:
        return "None"
    place = next((i for i, each in enumerate(choices) if each is value), 0)
    name = getattr(value, "__name__", "")
    return name if name.isidentifier() else f"{type(value).__name__} {place}"


def _read(written: Any, choices: Sequence[Any]) -> Any:
    for choice in choices:
        if _written(choice, choices) == written:
            return choice
    if isinstance(written, list):
        return tuple(_read(each, ()) for each in written)
    return None if written == "None" else written


def rebuilt(entry: Mapping[str, Any], learners: Iterable[type], folder: Path) -> dict[str, Any]:
    """The entry of the game itself. A setting that is not installed is found by its learner."""
    from bench_core.readers.opening import read_table

    rest = dict(entry)
    del rest["use"]
    name, path = (checked_value(key, str, rest.pop(key, None)) for key in ("setting", "path"))
    family = checked_value("family", int, rest.pop("family", 0))
    learners = list(learners)
    own = (each for each in map(setting_of, learners) if each and each.name == name)
    searches = (next(own, None) or setting_named(name)).searches
    if not 0 <= family < len(searches):
        raise InputError(f"The setting '{name}' has no `search` number {family}.")
    choices = _choices(searches[family], learners[0])
    written = checked_value("conditions", dict[str, Any], rest.pop("conditions", {}))
    conditions = {key: _read(value, choices.get(key, ())) for key, value in written.items()}
    if not (folder / path).is_file():
        raise InputError(f"'path': there is no file {folder / path}.")
    table = read_table(folder / path, index=[])
    try:
        made = searches[family].sequence(table.numbers(list(table.columns)), **conditions)
    except TypeError as error:
        raise InputError(f"'conditions' do not suit the setting '{name}': {error}") from error
    return (dict(made) if isinstance(made, Mapping) else {"use": made}) | rest


def _choices(search: Search, learner: type) -> Mapping[str, Sequence[Any]]:
    with suppress(AttributeError):  # they ask what only an instance has, so they are plain values
        return search.conditions(learner) if search.conditions else {}
    return {}
