"""The files with which a results folder can be run again: the suite as played, and its plugins."""

import os
from pathlib import Path, PurePath
from typing import Any

import tomli_w

from bench_core.registry import catalogue
from bench_core.registry.specs import Spec
from bench_core.sources import plugin_files
from bench_core.sources.dependencies import file_digest, sources_of
from bench_core.sources.libraries import is_library
from bench_core.suite.entries import TAG
from bench_core.suite.plan import Suite

SUITE_FILE = "suite.toml"
_HEADER = "# The suite as it was played. To repeat it: bench run THIS_FOLDER --out OTHER\n"


class _NoName(Exception):
    """A component exists only in this process, so no file can name it."""


def recipe(suite: Suite) -> dict[str, bytes]:
    """By their paths in the folder. There are none if the suite holds objects."""
    writer = _Writer()
    keys = ("question", "description", "answer_by", "rank_by", "repeats", "seed", "checkpoints")
    document = {key: getattr(suite, key) for key in keys if getattr(suite, key) not in (None, "")}
    if not suite.is_as_written:
        document.pop("description", None)
    try:
        document["learners"] = [writer.entry(spec) for spec in suite.learners]
        document["sequences"] = [
            writer.entry(spec) | _given(horizon=horizon, **{TAG: suite.tag_of(spec)})
            for spec, horizon in suite.sequences
        ]
        text = tomli_w.dumps(document)
    except (_NoName, TypeError):
        return {}
    data = {path for spec, _ in suite.sequences for path in spec.data_files()}
    data |= {path for spec in suite.learners for path in spec.data_files()}
    hashes = [
        f"# Data, not copied: {str(p)!r}, with the hash {file_digest(p)}\n" for p in sorted(data)
    ]
    return {SUITE_FILE: "".join([_HEADER, *hashes, text]).encode(), **writer.files}


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


class _Writer:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._places: dict[Path, str] = {}

    def entry(self, spec: Spec) -> dict[str, Any]:
        values = {**spec.arguments, **spec.options}
        keys = {key: self._value(values.get(key), written) for key, written in spec.written.items()}
        return {"use": self._use(spec)} | _given(**keys, **{"as": spec.label})

    def _value(self, value: Any, written: Any) -> Any:
        """As it was written, so that the runs keep their names, unless it depends on a folder."""
        if isinstance(value, Spec):
            inner = self.entry(value)
            return inner if isinstance(written, dict) or len(inner) > 1 else inner["use"]
        if isinstance(value, PurePath):
            return str(value) if Path(value).exists() else written
        if isinstance(value, list) and isinstance(written, list):
            return [*map(self._value, value, written)]
        return written

    def _use(self, spec: Spec) -> str:
        if isinstance(spec.target, str):
            file, name = catalogue.plugin_file(spec.target), spec.target.rpartition(":")[2]
            return f"{self._copied(file, spec)}:{name}" if file else spec.target
        cls = spec.target
        if not isinstance(cls, type) or "." in cls.__qualname__ or cls.__module__ == "__main__":
            raise _NoName
        file = plugin_files.file_of(cls.__module__)
        return f"{self._copied(file, spec) if file else cls.__module__}:{cls.__name__}"

    def _copied(self, file: Path, spec: Spec) -> str:
        """Copies a plugin's file with the modules beside and below it. Returns its new path."""
        if file not in self._places:
            sources = sources_of(spec.cls)
            near = (each.resolve() for each in (sources.files if sources else ()))
            own = {f for f in near if f.is_relative_to(file.parent) and not is_library(f)}
            own = {each for each in own if "bench_plugins" not in each.parts} | {file}
            written = catalogue.plugin_file(spec.name) or Path(file.name)
            is_inside = not written.is_absolute() and os.pardir not in written.parts
            for home in (
                written.parent if is_inside else Path(),
                Path(f"code-{len(self._places) + 1}"),
            ):
                copies = {
                    (home / f.relative_to(file.parent)).as_posix(): f.read_bytes() for f in own
                }
                if all(self.files.get(name, text) == text for name, text in copies.items()):
                    break
            self.files |= copies
            self._places[file] = (home / file.name).as_posix()
        return self._places[file]
