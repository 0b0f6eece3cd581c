"""The decorators that mark functions for the compiler."""

import functools
import os
from collections.abc import Callable, Hashable
from typing import Annotated, Any, TypeVar, cast

import numpy as np

from bench_core import clock
from bench_core.compiler.trust import is_trusted

Function = TypeVar("Function", bound=Callable[..., Any])
Matrix = Annotated[np.ndarray, "two axes"]
"""In a contract, an array with two axes. A plain `np.ndarray` has one."""
_LAYOUT_AND_WRITABLE = 0x403
"""numpy's flags for C order, Fortran order and an array that may be written to."""


def is_switched_off() -> bool:
    """Whether the user has asked numba to leave their code in Python, as for a debugger."""
    return os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


def compiled_as(
    loops: Callable[..., Any], for_integer: Callable[..., Any] | None = None
) -> Callable[[Function], Function]:
    """Give a numpy function a twin in explicit loops, which compiled callers use in its place.

    `for_integer` is the twin for a first argument that is an integer, if that differs.
    """

    def mark(function: Function) -> Function:
        vars(function).update(compiled_twin=loops, twin_for_integer=for_integer)
        return function

    return mark


def interpreted(method: Function) -> Function:
    """Mark a contract's method as one that stays in Python, in every subclass."""
    vars(method)["is_interpreted"] = True
    return method


def accelerated(function: Function) -> Function:
    """Compile a function of numbers and arrays at its first call, and keep the code on disk.

    Arguments go by position. The time spent compiling is not charged to the run.
    """
    versions: dict[Hashable, Callable[..., Any]] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        key = tuple(map(_kind, arguments))
        if key not in versions:
            if is_switched_off() and not is_trusted(function):
                return function(*arguments)
            with clock.paused():
                from bench_core.compiler.build import compile_for_python

                versions[key] = compile_for_python(function, arguments)
        return versions[key](*arguments)

    vars(call)["compiled_twin"] = function
    return cast(Function, call)


def as_floats(values: Any) -> np.ndarray:
    """A read-only array of floats. A function that is given only these is compiled once."""
    floats = np.ascontiguousarray(values, dtype=float)
    if floats.flags.writeable:
        floats = floats.view()
        floats.setflags(write=False)
    return floats


def _kind(value: Any) -> Any:
    """What numba's type of a value depends on, far cheaper than asking numba."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num & _LAYOUT_AND_WRITABLE
    if isinstance(value, tuple):
        return tuple(map(_kind, value))
    return getattr(value, "_numba_type_", type(value))
