"""Whether a plugin's code can reach a source of chance that the referee does not watch.

The referee sees every draw from the generators that it hands out. To know that there was no other,
it follows every name in a class's code. All must end in the plugin's own code, or in a library
that is known to have no chance in it.
"""

import builtins
import dis
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from bench_core.sources.bytecode import code_objects
from bench_core.sources.libraries import is_library

DECLARATION = "NO_OWN_RANDOMNESS"
"""A module or package that sets this to True is taken at its word."""
_WITHOUT_CHANCE = {
    "abc", "annotated_types", "bisect", "builtins", "cmath", "collections", "contextlib", "copy",
    "csv", "dataclasses", "decimal", "enum", "fractions", "functools", "heapq", "io", "itertools",
    "json", "logging", "math", "numba", "numbers", "numpy", "operator", "pandas", "pathlib",
    "posixpath", "re", "scipy", "statistics", "string", "sys", "types", "typing", "warnings",
}  # fmt: skip
_EXCEPT = (
    "numpy.random.", "scipy.stats._qmc.", "scipy.stats.qmc.",
    *(f"builtins.{name}." for name in ("id", "hash", "eval", "exec", "input", "__import__")),
)  # fmt: skip
_TAKE_A_SEED = {
    "default_rng", "RandomState", "Random", "seed", "manual_seed", "PRNGKey", "key",
    "SeedSequence", "MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64",
}  # fmt: skip
_SEED_KEYWORDS = {"random_state", "seed"}
"""With one of these, as scipy and pandas take them, any function may be a generator."""
_NO_PART_OF_PLAY = {
    "__hash__",
    "__repr__",
    "__annotations__",
    "__dataclass_fields__",
    "__builtins__",
}
_WRAPPED = ("__wrapped__", "__func__", "__self__", "fget", "func", "args")


class OwnRandomness(NamedTuple):
    source: str | None = None
    """The first thing in the code that may be random, such as `numpy.random.default_rng`."""
    has_fixed_seed: bool = False
    """It seeds a generator of its own, which may then draw the same numbers in every repeat."""


@cache
def own_randomness(cls: type) -> OwnRandomness:
    """What a class can reach, through its bases, its helpers and the globals that they read.

    Any source of chance stops a result from being exact. A fixed seed stops a verdict, so it counts
    only where play can come to it, and not in a method such as a demonstration that nothing calls.
    """
    found, idle = _reach(cls, set())[0], _methods_of_its_own(cls)
    while found.has_fixed_seed:
        in_play, mentioned = _reach(cls, idle)
        if idle.isdisjoint(mentioned):
            return found._replace(has_fixed_seed=in_play.has_fixed_seed)
        idle -= mentioned
    return found


def _methods_of_its_own(cls: type) -> set[str]:
    """Those that override nothing, and so are no game's business."""
    members = [each for base in cls.__mro__ for each in vars(base).items()]
    counts = Counter(name for name, _ in members)
    return {
        name
        for name, member in members
        if counts[name] == 1
        and isinstance(member, FunctionType | classmethod | staticmethod)
        and not name.startswith(("__", "update"))
    }


def _reach(cls: type, left_out: set[str]) -> tuple[OwnRandomness, set[Any]]:
    """What is reached without these methods of the class, and every name in the code on the way."""
    packages = {base.__module__.partition(".")[0] for base in cls.__mro__} - _WITHOUT_CHANCE
    reached: list[tuple[Any, bool]] = [(cls, False)]
    seen = {id(vars(base)[name]) for base in cls.__mro__ for name in left_out & vars(base).keys()}
    sources, has_fixed_seed, mentioned = [], False, set[Any]()
    for value, gets_arguments in reached:  # the list grows as it is read
        module, name = _origin(value)
        if _is_declared(module):
            continue
        is_own = _is_own(module, packages)
        if not is_own and _may_be_random(f"{module}.{name}."):
            sources.append(f"{module}.{name}".rstrip("."))
            has_fixed_seed |= gets_arguments and name in _TAKE_A_SEED
        elif id(value) not in seen:
            seen.add(id(value))
            reached += _parts(value, is_own)
            for code in (
                code_objects(value.__code__) if is_own and type(value) is FunctionType else ()
            ):
                mentioned |= {*code.co_names, *(c for c in code.co_consts if isinstance(c, str))}
                for keyword, is_fixed in _seeds_passed(code):
                    sources.append(f"{keyword}= in {name}")
                    has_fixed_seed |= is_fixed
    return OwnRandomness(next(iter(sources), None), has_fixed_seed), mentioned


class _Import(NamedTuple):
    """A module that a function imports for itself."""

    module: str


def _origin(value: Any) -> tuple[str, str]:
    """The module that a value comes from, and its name there."""
    if isinstance(value, ModuleType | _Import):
        return value.__name__ if isinstance(value, ModuleType) else value.module, ""
    if isinstance(value, FunctionType):
        return str(value.__globals__.get("__name__")), value.__name__
    named = value if callable(value) and hasattr(value, "__name__") else type(value)
    module = (
        getattr(named, "__module__", None) or type(getattr(named, "__self__", named)).__module__
    )
    return module, named.__name__


def _is_declared(module: str) -> bool:
    top = module.partition(".")[0]
    modules = (getattr(sys.modules.get(name), "__dict__", {}) for name in (module, top))
    return top == "bench_core" or any(each.get(DECLARATION) is True for each in modules)


def _is_own(module: str, packages: set[str]) -> bool:
    top = module.partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None)
    return top in packages or bool(
        file and top not in sys.stdlib_module_names and not is_library(file)
    )


def _may_be_random(name: str) -> bool:
    is_known = name.partition(".")[0].lstrip("_") in _WITHOUT_CHANCE or name == "time.sleep."
    return not is_known or name.startswith(_EXCEPT)


def _parts(value: Any, is_own: bool) -> list[tuple[Any, bool]]:
    """What a value leads to, each with whether it is called with arguments."""
    parts: list[Any] = []
    if isinstance(value, dict | list | tuple | set | frozenset):
        parts += value.values() if isinstance(value, dict) else value
    if is_own:
        members = getattr(value, "__dict__", {})
        parts += [each for name, each in members.items() if name not in _NO_PART_OF_PLAY]
        parts += value.__bases__ if isinstance(value, type) else [type(value)]
    if isinstance(value, staticmethod) or not (is_own or isinstance(value, type | ModuleType)):
        inside = (getattr(value, name, None) for name in _WRAPPED)
        parts += [each for each in inside if not isinstance(each, ModuleType)]
    if not (is_own and isinstance(value, FunctionType)):
        return [(each, False) for each in parts if not isinstance(each, str | int | float | None)]
    parts += [value.__defaults__, value.__kwdefaults__]
    parts += [cell.cell_contents for cell in value.__closure__ or () if "empty" not in repr(cell)]
    return [*((each, False) for each in parts), *_named_in(value.__code__, value.__globals__)]


def _seeds_passed(code: CodeType) -> Iterator[tuple[str, bool]]:
    """Each keyword that hands a call a seed, and whether the code has no `rng` to take it from."""
    names = (*code.co_names, *code.co_varnames, *code.co_freevars)
    for constant in code.co_consts:
        if isinstance(constant, tuple):
            for keyword in _SEED_KEYWORDS.intersection(constant):
                yield keyword, not any("rng" in name for name in names)


def _named_in(code: CodeType, scope: dict[str, Any]) -> Iterator[tuple[Any, bool]]:
    """The globals that some code loads. `np.random.rand` gives that function, and not numpy."""
    value: Any = None
    steps = (e for e in dis.get_instructions(code) if e.opname not in ("PUSH_NULL", "EXTENDED_ARG"))
    for step, following in pairwise(steps):
        if step.opname == "IMPORT_NAME":
            yield (
                _Import(f"{step.argval}.random" if "random" in code.co_names else step.argval),
                False,
            )
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            value = scope.get(step.argval, getattr(builtins, step.argval, None))
        elif isinstance(value, ModuleType):
            value = getattr(value, step.argval, None)
        else:
            continue
        if not (isinstance(value, ModuleType) and following.opname in ("LOAD_ATTR", "LOAD_METHOD")):
            yield value, following.opname not in ("PRECALL", "CALL")
            value = None
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _named_in(inner, scope)
