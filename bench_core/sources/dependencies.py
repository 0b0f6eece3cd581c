"""What code a module depends on, so that nothing stale is reused after an edit or an upgrade.

Import statements are followed, without running them, through the module's own package and
through any file that is not an installed library. A library counts by its version.
"""

import ast
import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import machinery, util
from pathlib import Path

from bench_core.sources import plugin_files
from bench_core.sources.libraries import is_library, library_version

CORE = Path(__file__).parents[1]
_CANNOT_CHANGE_A_RUN = {
    "checks",
    "cli",
    "dashboard",
    "report",
    "results.py",
    "reviewing",
    "scaffold",
    "search",
    "standings",
    "store",
    "tuning.py",
}
RESULTS_LOCK = ".bench.lock"
_CORE_LIBRARIES = ("numpy", "scipy", "numba")


@dataclass(frozen=True)
class Sources:
    files: frozenset[Path]
    libraries: frozenset[str]

    def code_digest(self) -> str:
        """A hash of the files and of the core: the same wherever the same code is installed."""
        return digest(core_digest(), *sorted(file_digest(path) for path in self.files))

    def full_digest(self) -> str:
        """`code_digest`, and the versions of the libraries."""
        libraries = sorted({*self.libraries, *_CORE_LIBRARIES})
        return digest(self.code_digest(), *map(library_version, libraries))


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    """A hash of a file's content, or of the names and content of the files below a folder."""
    if not path.is_file():
        return digest(*((f.relative_to(path).as_posix(), file_digest(f)) for f in files_in(path)))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(path: Path) -> list[Path]:
    """A file itself, or those below a folder, less hidden folders, bytecode and stored results."""
    found = [path] if path.is_file() else []
    for folder, children, names in os.walk(path, followlinks=True):
        children[:] = [
            child
            for child in children
            if not child.startswith((".", "__pycache__"))
            and not Path(folder, child, RESULTS_LOCK).exists()
            and not Path(folder).resolve().is_relative_to(Path(folder, child).resolve())
        ]
        found += [file for name in names if (file := Path(folder, name)).is_file()]
    return sorted(found)


@cache
def core_digest() -> str:
    paths = sorted(CORE.rglob("*.py"))
    relevant = [p for p in paths if p.relative_to(CORE).parts[0] not in _CANNOT_CHANGE_A_RUN]
    return digest(*map(file_digest, relevant))


def sources_of(*owners: object, borrowed: Sequence[type] = ()) -> Sources | None:
    """The code behind some classes or functions; None if one of them has no file.

    A `borrowed` class that belongs to an installed library counts by that library's version.
    """
    files: set[Path] = set()
    libraries: set[str] = set()
    pending = []
    for owner in (*owners, *borrowed):
        for part in getattr(owner, "__mro__", [owner]):
            name = part.__module__
            if _is_covered(name):
                continue
            file = getattr(sys.modules.get(name), "__file__", None)
            # A script's classes may depend on its arguments, and a worker has another `__main__`.
            if name == "__main__" or not file or not Path(file).is_file():
                return None
            if owner in borrowed and is_library(file):
                libraries.add(name.partition(".")[0])
            else:
                pending.append((name, Path(file)))
    own_packages = {name.partition(".")[0] for name, _ in pending}
    while pending:
        name, path = pending.pop()
        if path in files:
            continue
        files.add(path)
        for imported in _imports(name, path):
            top, _, inside = imported.partition(".")
            if (
                top == path.parent.name
                and plugin_files.folders_of(name)
                and not util.find_spec(top)
            ):
                imported, top = inside, inside.partition(".")[0]  # its own package, not installed
            if _is_covered(top) or (spec := _find(top, name, path.parent)) is None:
                continue
            place = spec.origin or next(iter(spec.submodule_search_locations or []), "")
            if top not in own_packages and is_library(place):
                libraries.add(top)
            else:
                pending.extend(_modules_along(imported, spec))
    return Sources(frozenset(files), frozenset(libraries))


def _is_covered(module: str) -> bool:
    top = module.partition(".")[0]
    return top == "bench_core" or top in sys.stdlib_module_names


def _imports(module: str, path: Path) -> Iterator[str]:
    if path.suffix != ".py":
        return
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for node in _import_statements(path.read_bytes()):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif package or not node.level:
            base = util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


@cache
def _import_statements(source: bytes) -> list[ast.Import | ast.ImportFrom]:
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # a broken helper fails the run that imports it, with a better message
        return []
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def _find(top: str, importer: str, folder: Path) -> machinery.ModuleSpec | None:
    """What a name means to the module that imports it."""
    is_script = not (folder / "__init__.py").exists()
    folders = plugin_files.folders_of(importer) or ([str(folder)] if is_script else [])
    if helper := plugin_files.find_helper(top, folders):
        return helper
    return None if top == "__main__" else util.find_spec(top)


def _modules_along(dotted: str, top: machinery.ModuleSpec) -> Iterator[tuple[str, Path]]:
    """The files that `import a.b.c` runs: those of a, a.b and a.b.c."""
    name, *rest = dotted.split(".")
    spec: machinery.ModuleSpec | None = top
    while spec:
        if spec.origin and spec.has_location:
            yield name, Path(spec.origin)
        if not rest or not spec.submodule_search_locations:
            return
        name += "." + rest[0]
        spec = machinery.PathFinder.find_spec(rest.pop(0), list(spec.submodule_search_locations))
