"""Telling an installed library, which counts by its version, from a user's own source."""

import os
import sys
from functools import cache
from importlib import metadata
from pathlib import Path


def is_library(file: str | Path | None) -> bool:
    """Whether an installer put this file here: in site-packages, or in any folder on the path."""
    if not file:
        return False
    path = Path(file)
    if {"site-packages", "dist-packages"} & set(path.parts):
        return True
    roots = (Path(entry) for entry in sys.path if entry and path.is_relative_to(entry))
    return any(path.relative_to(root).parts[:1] in _installed_in(root) for root in roots)


@cache
def _installed_in(folder: Path) -> set[tuple[str, ...]]:
    """The top-level files and folders that the installers' records list."""
    records = (record.read_text("utf-8") for record in folder.glob("*.dist-info/RECORD"))
    return {
        Path(line.partition(",")[0]).parts[:1] for text in records for line in text.splitlines()
    }


def data_of_package(top: str) -> set[Path]:
    """What lies in a package beside its code, and what else its installer recorded for it."""
    found: set[Path] = set()
    for folder in getattr(sys.modules.get(top), "__path__", ()):
        found |= set(Path(folder).rglob("*"))
    if is_library(getattr(sys.modules.get(top), "__file__", None)):
        for name in _distributions().get(top, []):
            recorded = (each for each in metadata.files(name) or () if os.pardir not in each.parts)
            found |= {Path(each.locate()) for each in recorded if "-info" not in each.parts[0]}
    return {each for each in found if each.suffix not in (".py", ".pyc") and each.is_file()}


@cache
def library_version(top: str) -> str:
    try:
        return metadata.version(top)
    except metadata.PackageNotFoundError:
        return ",".join(metadata.version(name) for name in _distributions().get(top, []))


_distributions = cache(metadata.packages_distributions)
