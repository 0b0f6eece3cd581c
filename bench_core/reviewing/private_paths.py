"""Naming a user's files without the folders above them, since a review is made to be sent on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bench_core.registry import catalogue


def without_private_paths(entry: Any) -> Any:
    """A suite's entry, with each full path given from the working folder, or else from `~`."""
    if isinstance(entry, Mapping):
        return {key: without_private_paths(value) for key, value in entry.items()}
    if type(entry) is list:
        return [*map(without_private_paths, entry)]
    if not isinstance(entry, str | Path):
        return entry
    file = catalogue.plugin_file(text := str(entry))
    path, ending = (file, f":{text.rpartition(':')[2]}") if file else (Path(text), "")
    for base, start in ((Path.cwd(), Path()), (Path.home(), Path("~"))):
        if path.is_relative_to(base):
            return f"{(start / path.relative_to(base)).as_posix()}{ending}"
    return entry
