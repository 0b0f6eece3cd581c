"""A results folder: its lock, its manifest, and the rule that nobody's work is replaced."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bench_core.errors import FolderNotice, InputError, warn
from bench_core.sources.dependencies import RESULTS_LOCK, file_digest
from bench_core.store import upgrade

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_PRODUCT = "regret-bench"
_COMMANDS = {"review": "a review", "combination": "a combination", "suite": "a suite"}
"""The manifest's keys that say whose folder it is. A review's has a suite in it too."""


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
    return upgrade.of_manifest(manifest)


def kind_of(path: Path) -> str | None:
    """Whose results a folder holds: "suite", "review" or "combination"; None if it holds none."""
    manifest = read_manifest(path) if (path / MANIFEST).exists() else {}
    return next((kind for kind in _COMMANDS if kind in manifest), None)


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
                warn(message, FolderNotice)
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
        fresh = {"product": _PRODUCT, "format_version": FORMAT_VERSION, "files": [], "hashes": {}}
        self.manifest = read_manifest(self.path) if (self.path / MANIFEST).exists() else fresh

    def require_no_other_than(self, kind: str) -> None:
        """A folder holds a "suite", a "review" or a "combination". One would replace another."""
        if (other := kind_of(self.path)) not in (None, kind):
            raise InputError(
                f"{self.path} holds the results of {_COMMANDS[other]}. Choose another folder."
            )

    def is_free(self, name: str) -> bool:
        """Whether there is no such file, or only one that is still as bench wrote it."""
        file, hashes = self.path / name, self.manifest["hashes"].get(name)
        if not os.path.lexists(file):
            return True
        return name in self.manifest["files"] and (hashes is None or file_digest(file) in hashes)

    def has_room(self, name: str, content: bytes) -> bool:
        return self._holds(name, content) or self.is_free(name)

    def _holds(self, name: str, content: bytes) -> bool:
        file = self.path / name
        return (
            file.is_file() and file.stat().st_size == len(content) and file.read_bytes() == content
        )

    def written(self, patterns: Iterable[str]) -> list[str]:
        """The files that bench has written here, of those that match a pattern such as `*.csv`."""
        patterns = list(patterns)
        return [n for n in self.manifest["files"] if any(fnmatchcase(n, p) for p in patterns)]

    def require_free(self, names: Iterable[str]) -> None:
        for name in (each for each in names if not self.is_free(each)):
            was_written = name in self.manifest["files"]
            how = "has changed since it was written" if was_written else "was not written"
            raise InputError(
                f"{self.path / name} {how} by {_PRODUCT}, and would be replaced. "
                "Move it, or choose another folder."
            )

    def claim(self, names: Iterable[str]) -> None:
        """Record that these files are about to be written. Someone else's is never replaced."""
        self.require_free(names := list(names))
        if new := [name for name in names if name not in self.manifest["files"]]:
            self.describe(files=[*self.manifest["files"], *new])

    def describe(self, **fields: Any) -> None:
        self.manifest |= fields
        self._replace(MANIFEST, json.dumps(self.manifest, indent=2, ensure_ascii=False).encode())

    def write(self, files: Mapping[str, bytes]) -> None:
        """A file that has its content already is not touched, and stays whose it was."""
        if not (new := {n: content for n, content in files.items() if not self._holds(n, content)}):
            return
        self.require_free(new)
        # The old hash stays valid, since the command may be killed before the file is replaced.
        hashes = {
            name: [hashlib.sha256(content).hexdigest(), *self._hash_on_disk(name)]
            for name, content in new.items()
        }
        listed = dict.fromkeys([*self.manifest["files"], *new])
        self.describe(files=list(listed), hashes=self.manifest["hashes"] | hashes)
        for name, content in new.items():
            self._replace(name, content)

    def _hash_on_disk(self, name: str) -> list[str]:
        return [file_digest(self.path / name)] if (self.path / name).is_file() else []

    def remove_stale(self, patterns: Iterable[str], kept: Iterable[str] = ()) -> None:
        """Remove a command's own earlier files, but for any that someone has changed."""
        stale = set(filter(self.is_free, set(self.written(patterns)) - set(kept)))
        for name in stale:
            if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                (self.path / name).unlink(missing_ok=True)
        if stale:
            hashes = {n: h for n, h in self.manifest["hashes"].items() if n not in stale}
            self.describe(
                files=[n for n in self.manifest["files"] if n not in stale], hashes=hashes
            )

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
