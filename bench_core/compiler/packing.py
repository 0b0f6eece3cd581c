"""Packing a Python object's attributes into the words that `state` describes."""

import ctypes
import dis
import inspect
import math
import struct
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from types import FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numba
import numpy as np
from numba import types
from numba.core.runtime import _nrt_python
from numba.extending import overload, overload_method

from bench_core import clock
from bench_core.compiler.alignment import Spacer, address_of
from bench_core.compiler.build import INLINED, cached_sources, register
from bench_core.compiler.inheritance import without_super
from bench_core.compiler.recorder import Recorder
from bench_core.compiler.references import loaded_digest
from bench_core.compiler.state import GENERATOR_WORDS, Field, State
from bench_core.seeding import bits_of
from bench_core.sources.bytecode import code_objects
from bench_core.sources.dependencies import digest

_classes: dict[str, type] = {}
_SCALARS: dict[Any, Callable[[np.ndarray], Any]] = {
    types.float64: lambda word: word.view(np.float64).item(),
    types.int64: lambda word: word.view(np.int64).item(),
    types.boolean: lambda word: bool(word.item()),
}
_release = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_nrt_python.c_helpers["MemInfo_release"])
_GENERATOR = types.NumPyRandomGeneratorType("NumPyRandomGeneratorType")
_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
"""A bit generator's capsule points to numpy's `bitgen_t`, which begins with `GENERATOR_WORDS`."""


class Packed:
    """An object's attributes as compiled code reads them.

    Attributes that compiled code cannot hold are left out, so only a method that reads one
    fails to compile. Small arrays are copied, unless the class sets `_shares_arrays`.
    """

    def __init__(self, source: Any, outer: "Packed | None" = None) -> None:
        cls: type = type(source)
        self.classes = {cls}
        self._seen: dict[int, Packed] = outer._seen if outer else {}
        self._spaced: Spacer = outer._spaced if outer else Spacer()
        self._shares_arrays = getattr(source, "_shares_arrays", False)
        self._keep_alive: list[Any] = []
        self._source = source
        self._placed: list[np.ndarray] = []
        self._arrays: dict[int, np.ndarray] = {}
        self._inner: list[Any] = []
        self.generators: dict[int, np.random.Generator] = {}
        """By the offset of their words."""
        recorder = getattr(source, "__dict__", {}).get("predict")
        self.recorded = (recorder, weakref.proxy(self)) if isinstance(recorder, Recorder) else None
        """The part whose attributes a claim reads, if any, with its recorder."""
        fields: dict[str, Field] = {}
        words: list[int] = []
        read, rebound = _attribute_names(cls)
        for name, value in _attributes(source, read):
            if isinstance(value, str) and name not in read:
                continue
            if packed := self._pack(value):
                fields[name] = Field(packed[0], len(words), name in rebound)
                if packed[0] is _GENERATOR:
                    self.generators[len(words)] = value
                words += packed[1]
        del self._seen
        self.words = np.array([*words, 0], dtype=np.uint64)
        self.address: int = address_of(self.words)
        self.type = _state_type(cls, tuple(fields.items()))
        self.owners = [
            f.offset for f in fields.values() if f.rebound and isinstance(f.type, types.Array)
        ]
        """The offsets of the words that may come to own an array which compiled code has made."""
        if self.owners:
            weakref.finalize(self, release_arrays, self.words, self.owners)

    def parts(self) -> Iterator["Packed"]:
        """This object and those inside it. One that is held twice comes twice."""
        yield self
        for inner in self._inner:
            yield from inner.parts()

    @property
    def arrays(self) -> list[np.ndarray]:
        """Those that compiled code may write to."""
        return [array for array in self._placed if array.flags.writeable]

    def cannot_change(self, source: Any, name: str, only_its_length: bool) -> bool:
        """Whether this is `source`, and no compiled code can change that attribute of it."""
        if source is not self._source or not (field := self.type.fields.get(name)):
            return source is self._source
        is_plain = field.type in (*_SCALARS, types.none)
        return not field.rebound and (is_plain or only_its_length)

    def write_back(self) -> None:
        """Give the object, and those inside it, the attributes that compiled code has left."""
        own = vars(self._source)
        for name, (kind, offset, rebound) in self.type.fields.items():
            word = self.words[offset : offset + 1]
            if isinstance(kind, types.Array) and not isinstance(kind.dtype, State):
                array = self._array_at(offset, kind)
                own[name] = array.tolist() if isinstance(own.get(name), list | tuple) else array
            elif rebound and kind in _SCALARS:
                own[name] = _SCALARS[kind](word)
        for inner in self._inner:
            inner.write_back()

    def _array_at(self, offset: int, kind: Any) -> np.ndarray:
        address, *shape = self.words[offset + 1 : offset + 2 + kind.ndim].tolist()
        if (known := self._arrays.get(address)) is not None and list(known.shape) == shape:
            return known
        dtype = np.dtype(str(kind.dtype))
        memory = ctypes.string_at(address, dtype.itemsize * math.prod(shape))
        return np.frombuffer(bytearray(memory), dtype).reshape(shape)

    def _pack(self, value: Any) -> tuple[Any, list[int]] | None:
        self._keep_alive.append(value)
        if value is None:
            return types.none, []
        if isinstance(value, str):
            return types.literal(value), []
        if isinstance(value, (bool, np.bool_)):
            return types.boolean, [int(value)]
        if isinstance(value, (int, np.integer)):
            return (types.int64, [int(value) % 2**64]) if abs(int(value)) < 2**63 else None
        if isinstance(value, float):
            return types.float64, list(struct.unpack("Q", struct.pack("d", value)))
        if isinstance(value, np.ndarray):
            if not (value.ndim and value.flags.c_contiguous and value.dtype.kind in "biuf"):
                return None
            kind = _array_type(value.dtype, value.ndim, value.flags.writeable)
            value, address = (
                (value, value.ctypes.data) if self._shares_arrays else self._spaced(value)
            )
            self._arrays[address] = value
            self._placed.append(value)
            return kind, [0, address, *value.shape]
        if isinstance(value, np.random.Generator):
            return _GENERATOR, generator_words(value)
        if hasattr(value, "_numba_type_") and hasattr(value, "address"):
            self._inner.append(value)
            return value._numba_type_, [value.address]
        if isinstance(value, list | tuple) and value:
            return self._pack_list(value)
        return self._pack_object(value)

    def _pack_list(self, values: Any) -> tuple[Any, list[int]] | None:
        """Numbers of one type become an array, and objects of one type an array of addresses."""
        if all(isinstance(value, float) for value in values) or {*map(type, values)} == {int}:
            return self._pack(np.array(values))
        packed = [self._pack_object(value) for value in values]
        if not all(each and packed[0] and each[0] == packed[0][0] for each in packed):
            return None
        addresses = np.array([each[1][0] for each in packed if each], dtype=np.uint64)
        self._keep_alive.append(addresses)
        kind = types.Array(packed[0] and packed[0][0], 1, "C", readonly=True)
        return kind, [0, addresses.ctypes.data, len(addresses)]

    def _pack_object(self, value: Any) -> tuple[Any, list[int]] | None:
        is_code = callable(value) or isinstance(value, ModuleType)
        if is_code or not hasattr(value, "__dict__") or not _is_plain(type(value)):
            return None
        if id(value) not in self._seen:
            self._seen[id(value)] = self  # stands in while a cycle is being packed
            self._seen[id(value)] = Packed(value, self)
        inner = self._seen[id(value)]
        if not hasattr(inner, "address"):
            return None
        self._inner.append(inner)
        self.classes |= inner.classes
        self.recorded = self.recorded or inner.recorded
        return inner.type, [inner.address]


def _attributes(source: Any, wanted: frozenset[str]) -> list[tuple[str, Any]]:
    """An object's own attributes, and the wanted ones of its class. No property is run."""
    cls: type = type(source)
    found = dict(vars(source))
    for name, base, is_overriding in _in_classes(cls, wanted, tuple(found)):
        if is_overriding or name not in found:
            found[name] = vars(base).get(name)
    return sorted(found.items())


@cache
def _in_classes(
    cls: type, wanted: frozenset[str], own: tuple[str, ...]
) -> list[tuple[str, type, bool]]:
    """Each such name that a base defines, the nearest that does, and whether that hides `own`."""
    bases = {n: base for base in reversed(cls.__mro__) for n in vars(base).keys() & {*wanted, *own}}
    return [(n, base, inspect.isdatadescriptor(vars(base)[n])) for n, base in bases.items()]


def generator_words(rng: np.random.Generator) -> list[int]:
    interface = _pointer_in(bits_of(rng).capsule, b"BitGenerator")
    return (ctypes.c_uint64 * len(GENERATOR_WORDS)).from_address(interface)[:]


def release_arrays(words: np.ndarray, offsets: Iterable[int]) -> None:
    for offset in offsets:
        if words[offset]:
            _release(int(words[offset]))


@cache
def _array_type(dtype: np.dtype[Any], dimensions: int, writeable: bool) -> Any:
    return types.Array(numba.from_dtype(dtype), dimensions, "C", readonly=not writeable)


def _is_plain(cls: type) -> bool:
    """Whether a class is its author's own, as opposed to a library's."""
    top = cls.__module__.partition(".")[0]
    return top not in {"builtins", "numpy", "scipy", "pandas", "networkx", "sklearn", "pathlib"}


@cache
def methods_of(cls: type) -> dict[str, FunctionType]:
    members = inspect.getmembers_static(cls, lambda member: isinstance(member, FunctionType))
    return {
        alias: plain
        for name, method in members
        if not name.startswith("__")
        and not any(hasattr(vars(base).get(name), "is_interpreted") for base in cls.__mro__)
        for alias, plain in without_super(name, method, cls).items()
    }


@cache
def _attribute_names(cls: type) -> tuple[frozenset[str], set[str]]:
    """The attribute names that the class's methods read, and those that they rebind."""
    instructions = [
        instruction
        for method in methods_of(cls).values()
        for code in code_objects(method.__code__)
        for instruction in dis.get_instructions(code)
    ]
    return (
        frozenset(i.argval for i in instructions if i.opname == "LOAD_ATTR"),
        {i.argval for i in instructions if i.opname == "STORE_ATTR"},
    )


@cache
@clock.paused()
def _state_type(cls: type, fields: tuple[tuple[str, Field], ...]) -> State:
    sources = cached_sources(cls)
    methods = methods_of(cls).values()
    identity = (sources.full_digest(), loaded_digest(methods, sources)) if sources else uuid4()
    name = f"{cls.__name__}#{digest(identity, cls.__module__, cls.__qualname__, fields)}"
    _classes[name] = cls
    for method_name, method in methods_of(cls).items():
        _declare_method(method_name)
        register(method, sources)
    return State(name, dict(fields))


@cache
def _declare_method(name: str) -> None:
    def resolve(self: Any, *arguments: Any) -> Any:
        method = methods_of(_classes[self.name]).get(name)
        return method and (lambda self, *arguments: method(self, *arguments))

    overload_method(State, name, jit_options=INLINED, strict=False)(resolve)


@overload(float, strict=False)  # type: ignore[untyped-decorator]
def _float_of_a_truth(value: Any) -> Any:
    """numba lacks `float(a >= b)`, the natural way to predict a label."""
    return (lambda value: 1.0 * value) if isinstance(value, types.Boolean) else None
