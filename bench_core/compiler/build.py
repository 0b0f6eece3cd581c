"""Compiling one function for one signature, through a disk cache that is never stale or crossed.

numba notices edits only in a function's own file, and two processes that save one function at
once can swap its versions. So each signature gets its own folder, named by a hash of all the
code and constants that went in, and locked while it is written.
"""

import os
import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import entrypoints
from numba.core.caching import FunctionCache
from numba.core.errors import NumbaWarning
from numba.core.runtime import rtsys
from numba.extending import overload

from bench_core.compiler.arithmetic import CheckedCompiler
from bench_core.compiler.inlining import CheckedHelperCompiler, HelperCompiler
from bench_core.compiler.references import is_helper, loaded_digest, referenced_values
from bench_core.compiler.refusals import CannotCompile, explain
from bench_core.compiler.trust import is_trusted
from bench_core.sources.cache import cache_folder
from bench_core.sources.dependencies import Sources, digest, file_digest, sources_of

# Full fastmath would delete the checks for NaN.
OPTIONS = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy", "boundscheck": False}
INLINED = {**OPTIONS, "forceinline": True, "pipeline_class": HelperCompiler}
_GUARDED = {"boundscheck": True, "pipeline_class": CheckedCompiler}
_GUARDED_HELPER = _GUARDED | {"pipeline_class": CheckedHelperCompiler}
_registered: set[Callable[..., Any]] = set()


def compile_for_python(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """A compiled function that Python can call with arguments of the same types as these."""
    signature = tuple(map(numba.typeof, arguments))
    return compile_function(function, signature, cached_sources(function), nogil=True).entry_point


def compile_function(
    function: Callable[..., Any], signature: Any, sources: Sources | None, **options: bool
) -> Any:
    register_helpers(function, sources)

    @_configured(DISABLE_JIT=0, BOUNDSCHECK=numba.config.BOUNDSCHECK or None)
    def build(folder: Path | None) -> Any:
        checks = {} if is_trusted(function) else _GUARDED
        dispatcher = numba.njit(function, no_cfunc_wrapper=True, **OPTIONS | checks, **options)
        if folder:
            with _configured(CACHE_DIR=str(folder)):
                dispatcher._cache = _Cache(function)
        try:
            with warnings.catch_warnings(action="ignore", category=NumbaWarning):
                dispatcher.compile(signature)
        except OSError:
            raise
        except Exception as error:  # numba refuses code with errors of many types
            raise CannotCompile(explain(error, function)) from error
        return next(iter(dispatcher.overloads.values()))

    if sources is not None:
        code = _full_digest(sources), loaded_digest([function], sources)
        key = digest(*code, function.__module__, function.__qualname__, signature, _environment())
        folder = cache_folder() / key
        # A cache that cannot be written, or was damaged, costs only the time to compile.
        with suppress(OSError), ExitStack() as stack:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder.with_suffix(".lock")))
            seal, before = folder / "seal", _seal_of(folder)
            was_sealed = seal.is_file() and seal.read_bytes() == before
            if not was_sealed:  # damaged machine code would crash the process that loads it
                shutil.rmtree(folder)
                folder.mkdir()
            compiled = build(folder)
            if (now := _seal_of(folder)) != before or not was_sealed:
                seal.write_bytes(now)
            return compiled
    return build(None)


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own loads the whole compiler first, which is a third of a worker's start."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        # These define every symbol that cached code may link to.
        import numba.cpython.hashing  # noqa: F401

        rtsys.initialize(context)
        entrypoints.init_all()
        return self._load_overload(signature, context)


def _seal_of(folder: Path) -> bytes:
    return digest(*map(file_digest, sorted(folder.rglob("*.nb[ic]")))).encode()


def _environment() -> list[tuple[str, str]]:
    """numba's own variables, some of which change the code that it makes."""
    return sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))


@contextmanager
def _configured(**settings: Any) -> Iterator[None]:
    """The referee's own code is always compiled, and no variable lifts a plugin's index checks."""
    usual = {name: getattr(numba.config, name) for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(usual)


@cache
def cached_sources(*owners: Any) -> Sources | None:
    """The sources of code that is loaded, or None where they do not determine it."""
    if any("<locals>" in owner.__qualname__ for owner in owners):
        return None
    return sources_of(*owners)


_full_digest = cache(Sources.full_digest)


def register_helpers(function: Callable[..., Any], sources: Sources | None) -> None:
    """Make the plain Python functions that `function` calls, at any depth, callable compiled."""
    for value in referenced_values(function):
        if is_helper(value, sources):
            register(value, sources)


def register(helper: Callable[..., Any], sources: Sources | None) -> None:
    if helper not in _registered:
        _registered.add(helper)
        twin = getattr(helper, "compiled_twin", helper)
        options = INLINED if is_trusted(twin) else INLINED | _GUARDED_HELPER
        other = getattr(helper, "twin_for_integer", None) or twin

        def choose(*arguments: Any, **_: Any) -> Any:
            return other if arguments and isinstance(arguments[0], numba.types.Integer) else twin

        overload(helper, jit_options=options, strict=False)(wraps(twin)(choose))
        for each in {twin, other}:
            register_helpers(each, sources)
