"""From a name to a class: entry point, `distribution:name`, `file.py:Class` or import path."""

import importlib
import pkgutil
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from importlib import util
from pathlib import Path
from typing import Any

from bench_core.errors import InputError, describe, suggestion
from bench_core.registry import hooks
from bench_core.sources import plugin_files

SINGULAR = {
    "learners": "learner",
    "kernels": "kernel",
    "sequences": "sequence",
    "losses": "loss",
    "suites": "suite",
    "settings": "setting",
    "models": "model",
}
KINDS = ("learners", "kernels", "sequences", "losses", "suites", "settings")
"""The kinds that have entry points. A model is another library's class, named by its path."""


class BrokenPlugin(InputError):
    """A component exists but cannot be imported."""


@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    distribution: str
    loader: Callable[[], Any]

    def load(self) -> Any:
        try:
            with redirect_stdout(sys.stderr):
                return self.loader()
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            what = f"The {SINGULAR[self.kind]} '{self.name}'"
            raise BrokenPlugin(f"{what} failed to load: {describe(error)}") from error


@cache
def entries(kind: str) -> list[Entry]:
    """Everything installed of one kind, by name. Nothing is imported."""
    offers = [offer for offered in hooks.call("bench_components", kind=kind) for offer in offered]
    return sorted((Entry(kind, *offer) for offer in offers), key=lambda e: (e.name, e.distribution))


def unique_name(entry: Entry) -> str:
    """The shortest name that finds this entry."""
    namesakes = [other for other in entries(entry.kind) if other.name == entry.name]
    return entry.name if len(namesakes) < 2 else f"{entry.distribution}:{entry.name}"


def loadable(kind: str) -> dict[str, Any]:
    """Every component of a kind that imports, by a name that finds it."""
    found = {}
    for entry in entries(kind):
        try:
            found[unique_name(entry)] = entry.load()
        except BrokenPlugin:
            continue
    return found


def plugin_file(name: str) -> Path | None:
    """The file that a name of the form `file.py:Class` refers to."""
    owner = name.rpartition(":")[0]
    return Path(owner) if owner.endswith(".py") else None


def find(kind: str, name: str) -> Entry:
    owner, _, short = name.rpartition(":")
    if file := plugin_file(name):
        return Entry(kind, name, file.name, partial(_load_from_file, file, short))
    if kind == "models":
        return Entry(kind, name, name.partition(".")[0], partial(_load_model, name))
    matches = [
        entry
        for entry in entries(kind)
        if entry.name == short
        and (not owner or _canonical(owner) == _canonical(entry.distribution))
    ]
    if len(matches) > 1:
        choices = " or ".join(f"'{unique_name(entry)}'" for entry in matches)
        raise InputError(f"More than one package has a {SINGULAR[kind]} '{name}'. Write {choices}.")
    if matches:
        return matches[0]
    if owner.replace(".", "_").isidentifier() and util.find_spec(owner.partition(".")[0]):
        return Entry(kind, name, owner, lambda: _member(importlib.import_module(owner), short))
    if name.endswith(".py"):
        raise InputError(f"Name the class too, as in '{name}:MyClass'.")
    hint = suggestion(short, map(unique_name, entries(kind)))
    raise InputError(f"There is no {SINGULAR[kind]} named '{name}'. {hint}")


def find_any(name: str) -> list[Entry]:
    """The components of any kind that go by a name; `linear` is both a kernel and a loss."""
    installed = [entry for kind in KINDS for entry in entries(kind)]
    kinds = [kind for kind in KINDS if name.rpartition(":")[2] in {e.name for e in entries(kind)}]
    if kinds and not plugin_file(name):
        return [find(kind, name) for kind in kinds]
    if ":" in name or name.endswith(".py"):
        return [find("learners", name)]
    raise InputError(f"Nothing is named '{name}'. {suggestion(name, map(unique_name, installed))}")


def _load_model(path: str) -> Any:
    library = path.partition(".")[0].partition(":")[0]
    if not util.find_spec(library):
        raise InputError(
            f"The model '{path}' needs a package that is missing: pip install {library}"
        )
    return pkgutil.resolve_name(path)


def _canonical(distribution: str) -> str:
    return distribution.lower().replace("_", "-").replace(".", "-")


def _load_from_file(file: Path, name: str) -> Any:
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    return _member(plugin_files.load(file.resolve()), name)


def _member(module: Any, name: str) -> Any:
    if not hasattr(module, name):
        own = [
            k for k, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        raise InputError(f"{Path(module.__file__).name} has no '{name}'. {suggestion(name, own)}")
    return getattr(module, name)
