"""Finding the data files that a results folder names, wherever that folder has been moved.

The folder holds neither the data nor their places, since both may be private. It lists each file's
name and hash. Where the file lay is noted in the user's own cache.
"""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import tomli_w

from bench_core.errors import InputError
from bench_core.sources.cache import cache_folder
from bench_core.sources.dependencies import file_digest

LIST_FILE = "data.toml"
_HEADER = "# The data that were played, and their hashes. They are not copied into this folder.\n"


def listing(files: Mapping[str, Path]) -> bytes:
    """The list of some files, by the names that a suite gives them. Their places are noted."""
    hashes = {name: file_digest(path) for name, path in files.items()}
    with suppress(OSError):
        for name, path in files.items():
            (note := _note_of(hashes[name])).parent.mkdir(parents=True, exist_ok=True)
            note.write_bytes(os.fsencode(path))
    return (_HEADER + tomli_w.dumps(hashes)).encode()


def found_again(name: str, folder: Path) -> Path | None:
    """The file that a folder lists under this name; None if it lists none, or has one itself."""
    if not (wanted := _listed_in(folder).get(name)):
        return None
    for place in _places(name, folder, wanted):
        is_alike = place.is_file() or (place.is_dir() and place.name == Path(name).name)
        if is_alike and file_digest(place) == wanted:
            return place.resolve()
    if (folder / name).exists() and (folder / name).resolve().is_relative_to(folder.resolve()):
        return None
    raise InputError(
        f"The data that were played as {name} are not part of {folder}, and no file with their "
        f"content was found. Put {Path(name).name} into that folder."
    )


def _listed_in(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        if (text := (folder / LIST_FILE).read_text("utf-8")).startswith(_HEADER):
            return tomllib.loads(text)
    return {}


def _places(name: str, folder: Path, wanted: str) -> Iterator[Path]:
    for near in (folder, *folder.resolve().parents, Path()):
        yield from (near / name, near / Path(name).name)
    with suppress(OSError):
        yield Path(os.fsdecode(_note_of(wanted).read_bytes()))


def _note_of(content: str) -> Path:
    return cache_folder() / "data-files" / Path(content).name
