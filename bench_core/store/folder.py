"""A results folder: its lock, its manifest, and the rule that only its own files are replaced."""

import json
import os
import sqlite3
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bench_core.errors import BenchWarning, InputError
from bench_core.sources.dependencies import RESULTS_LOCK

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_PRODUCT = "regret-bench"


class CannotWrite(InputError):
    """A results folder is read-only, or its disk is full."""


def read_manifest(path: Path) -> dict[str, Any]:
    file = path / MANIFEST
    if not file.is_file():
        raise InputError(f"{path} holds no results: it has no {MANIFEST}.")
    try:
        manifest: dict[str, Any] = json.loads(file.read_bytes())
        is_ours, version = manifest["product"] == _PRODUCT, int(manifest["format_version"])
    except (ValueError, KeyError, TypeError):
        is_ours = False
    if not is_ours:
        raise InputError(
            f"{file} was not written by {_PRODUCT}, or is damaged. It is left as it is."
        )
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} is in results format version {version}, and this {_PRODUCT} reads up to "
            f"version {FORMAT_VERSION}. Upgrade it to open these results."
        )
    return manifest


class Folder:
    """Write to it only inside `locked`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest: dict[str, Any] = {}

    @contextmanager
    def locked(self, wait: bool = True) -> Iterator[None]:
        """Waits for another command that holds the folder, or raises filelock's Timeout."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._read()
            lock = FileLock(self.path / RESULTS_LOCK)
            try:
                lock.acquire(blocking=False)
            except Timeout:
                if not wait:
                    raise
                message = f"Waiting for another command that is writing to {self.path}."
                warnings.warn(message, BenchWarning, stacklevel=1)
                lock.acquire()
            try:
                self._read()
                yield
            finally:
                lock.release()
        except Timeout:
            raise
        except (OSError, sqlite3.DatabaseError) as error:
            raise CannotWrite(
                f"Cannot write to {self.path}: {error}. The runs stored so far are safe, and the "
                "same command carries on from them."
            ) from error

    def _read(self) -> None:
        fresh = {"product": _PRODUCT, "format_version": FORMAT_VERSION, "files": []}
        self.manifest = read_manifest(self.path) if (self.path / MANIFEST).exists() else fresh

    def require_no_other_than(self, kind: str) -> None:
        """A folder holds a "suite" or a "combination", and one would replace the other."""
        other = "combination" if kind == "suite" else "suite"
        if other in self.manifest:
            raise InputError(f"{self.path} holds the results of a {other}. Choose another folder.")

    def require_free(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.manifest["files"] and os.path.lexists(self.path / name):
                raise InputError(
                    f"{self.path / name} was not written by {_PRODUCT}, and would be replaced. "
                    "Move it, or choose another folder."
                )

    def claim(self, names: Iterable[str]) -> None:
        """Record that these files are about to be written. Someone else's is never replaced."""
        if new := [name for name in names if name not in self.manifest["files"]]:
            self.require_free(new)
            self.describe(files=[*self.manifest["files"], *new])

    def describe(self, **fields: Any) -> None:
        self.manifest |= fields
        self._replace(MANIFEST, json.dumps(self.manifest, indent=2, ensure_ascii=False).encode())

    def write(self, files: Mapping[str, bytes]) -> None:
        self.claim(files)
        for name, content in files.items():
            self._replace(name, content)

    def keep_only(self, names: Iterable[str]) -> None:
        """Remove the other files that this folder wrote: they describe earlier results."""
        kept = set(names)
        for name in set(self.manifest["files"]) - kept:
            if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink(missing_ok=True)
        self.describe(files=[name for name in self.manifest["files"] if name in kept])

    def _replace(self, name: str, content: bytes) -> None:
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.bench-partial")
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
