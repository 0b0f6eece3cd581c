"""Importing a `file.py:Class` plugin, and the modules beside it, under names of their own.

Two folders may each hold a `helper.py`, as two versions of one algorithm do. So such a module is
named by its place, and an `import helper` in a plugin's file finds the one in that file's folder.
Bytecode is never used, since Python's cache misses an edit that keeps a file's size and second.
"""

import builtins
import hashlib
import importlib
import sys
from collections import Counter
from collections.abc import Sequence
from importlib import abc, machinery, util
from pathlib import Path
from types import ModuleType
from typing import Any

from bench_core.sources.libraries import is_library

_PREFIX = "bench_file_"
_sources: dict[str, tuple[Path, bytes]] = {}
"""What each module was made from."""


def load(file: Path) -> ModuleType:
    """The module of a file as it is now. An edit to it or to a helper loads them afresh."""
    if not all(path.is_file() and path.read_bytes() == text for path, text in _sources.values()):
        for name in [name for name in sys.modules if name.startswith(_PREFIX)]:
            del sys.modules[name]
        _sources.clear()
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # for `importlib.import_module`, which asks no builtin
        _FINDER.appended.add(str(file.parent))
    spec = util.spec_from_file_location(file.stem, file)
    assert spec is not None
    return importlib.import_module(_FINDER.adopt(spec))


def appended_folders() -> set[str]:
    """The entries of `sys.path` that are there only for some plugin file."""
    return _FINDER.appended


def file_of(module: str) -> Path | None:
    """The file of one of these modules; None for any other module."""
    return _sources[module][0] if module in _sources and "." not in module else None


def folders_of(module: str) -> list[str] | None:
    """Where one of these modules looks for its helpers; None for any other module."""
    loader = getattr(sys.modules.get(module), "__loader__", None)
    return loader.folders if isinstance(loader, _Loader) else None


class _Loader(machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, folders: list[str]) -> None:
        super().__init__(name, path)
        self.folders = folders
        self._path_before: list[str] | None = None

    def exec_module(self, module: ModuleType) -> None:
        text = Path(self.path).read_bytes()
        _sources[self.name] = Path(self.path), text
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        self._path_before = list(sys.path)
        try:
            exec(compile(text, self.path, "exec", dont_inherit=True), vars(module))
        finally:
            self.folders, self._path_before = self._search_path(), None

    def _search_path(self) -> list[str]:
        """Its own folder, after any that it has added to `sys.path` while it loads."""
        if self._path_before is None:
            return self.folders
        added = list(Counter(map(str, sys.path)) - Counter(map(str, self._path_before)))
        _FINDER.appended |= set(added) - set(self._path_before)
        return [*added, *self.folders]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top, dot, rest = name.partition(".")
        if not level and (spec := find_helper(top, self._search_path())):
            name = _FINDER.adopt(spec) + dot + rest
        elif not level and fromlist and (spec := _sibling(name, Path(self.path).parent)):
            name = _FINDER.adopt(spec)
        return builtins.__import__(name, globals, locals, fromlist, level)


def _sibling(name: str, folder: Path) -> machinery.ModuleSpec | None:
    """For `from package.module import ...` inside that package, while it is not installed."""
    package, _, module = name.partition(".")
    if package != folder.name or _FINDER.plain_spec(package) or package in sys.modules:
        return None
    return machinery.PathFinder.find_spec(module, [str(folder)]) if module.isidentifier() else None


def find_helper(top: str, folders: list[str]) -> machinery.ModuleSpec | None:
    """The Python module of this name in these folders, unless a plain import should answer."""
    if top in sys.stdlib_module_names or top == "bench_core":
        return None
    spec = machinery.PathFinder.find_spec(top, folders)
    if spec is None or (spec.origin and not spec.origin.endswith(".py")):
        return None
    usual = _FINDER.plain_spec(top)
    if usual and (not spec.origin or usual.origin == spec.origin or is_library(usual.origin)):
        return None
    return None if is_library(spec.origin) else spec


class _Finder(abc.MetaPathFinder):
    def __init__(self) -> None:
        self.appended: set[str] = set()
        self._adopted: dict[str, machinery.ModuleSpec] = {}

    def adopt(self, spec: machinery.ModuleSpec) -> str:
        """The name by which a file or package is imported."""
        place = spec.origin or next(iter(spec.submodule_search_locations or ()))
        name = _PREFIX + hashlib.sha256(str(Path(place).resolve()).encode()).hexdigest()[:20]
        self._adopted[name] = spec
        return name

    def plain_spec(self, top: str) -> machinery.ModuleSpec | None:
        """What a name means to a program that has loaded no plugin file."""
        return machinery.PathFinder.find_spec(top, [p for p in sys.path if p not in self.appended])

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> machinery.ModuleSpec | None:
        top = name.partition(".")[0]
        if top not in self._adopted:
            return None
        root = self._adopted[top]
        found = root if name == top else machinery.PathFinder.find_spec(name, path)
        if found is None or (found.origin and not found.origin.endswith(".py")):
            return found
        inside = found.submodule_search_locations
        spec = machinery.ModuleSpec(name, None, origin=found.origin)
        spec.submodule_search_locations = None if inside is None else list(inside)
        if found.origin:
            home = next(iter(root.submodule_search_locations or ()), root.origin)
            spec.loader = _Loader(name, found.origin, [str(Path(str(home)).parent)])
            spec.has_location = True
        return spec


_FINDER = _Finder()
