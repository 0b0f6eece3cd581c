"""A compiled player as a game loop holds it: a table of its methods' addresses.

The loop knows only the signatures, so each class is compiled once and each loop once, however
they are paired. A call through the table costs a few nanoseconds.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

import inspect
from collections.abc import Iterator
from functools import cache, partial
from typing import Any, get_type_hints

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import NativeValue, intrinsic, lower_builtin, overload_method, unbox

from bench_core import clock
from bench_core.compiler.alignment import address_of
from bench_core.compiler.build import INLINED, cached_sources, compile_function
from bench_core.compiler.functions import Matrix
from bench_core.compiler.packing import Packed, methods_of
from bench_core.compiler.references import changed_since_first_seen
from bench_core.compiler.refusals import CannotCompile
from bench_core.compiler.snapshots import plan_for, snapshot_code
from bench_core.compiler.state import WORD, Pointer, State, load_word
from bench_core.compiler.trust import is_trusted

_VECTOR = types.Array(types.float64, 1, "C", readonly=True)
_TYPES = {
    float: types.float64,
    int: types.int64,
    bool: types.boolean,
    type(None): types.none,
    Matrix: types.Array(types.float64, 2, "C", readonly=True),
}
_refused: dict[Any, str] = {}
"""By the types of the attributes too: other parameters may let the same class compile."""


class Handle:
    """Stands for `player` in compiled code, which may call the abstract methods of `contract`.

    From here on the player's state lives in the handle, not in the Python object.
    """

    def __init__(self, player: object, contract: type) -> None:
        self._numba_type_ = _pointer_type(contract)
        self._packed = Packed(player)
        guarded = (cls for cls in self._packed.classes if not is_trusted(cls))
        if stale := changed_since_first_seen(m for c in guarded for m in methods_of(c).values()):
            raise CannotCompile(f"{stale} again, after a change to a global. Define it afresh.")
        key: Any = type(player), self._packed.type, contract, frozenset(self._packed.classes)
        if key in _refused:
            raise CannotCompile(_refused[key])
        try:
            methods = _compile_methods(*key)
        except CannotCompile as refusal:
            _refused[key] = str(refusal)
            raise
        addresses = [address for address, _ in methods]
        snapshot = [0, 0]
        recorded: Any = self._packed.recorded
        if recorded:
            self._plan = plan_for(*recorded)
            snapshot = [snapshot_code()[0], self._plan.ctypes.data]
        self._table = np.array([self._packed.address, *addresses, *snapshot], dtype=np.uint64)
        self.address: int = address_of(self._table)

    def write_back(self) -> None:
        """Copy that state to the Python object."""
        self._packed.write_back()

    def parts(self) -> Iterator[Packed]:
        """The player and the objects inside it, as they are packed."""
        return self._packed.parts()


@cache
def _pointer_type(contract: Any) -> Pointer:
    """Any annotation but a scalar's or `Matrix` stands for a vector. Arrays are read-only."""
    methods = {}
    for name in sorted(contract.__abstractmethods__):
        hints = get_type_hints(getattr(contract, name), include_extras=True)
        *arguments, result = (_TYPES.get(hint, _VECTOR) for hint in hints.values())
        methods[name] = result(*arguments)
    return Pointer(contract.__name__, methods)


@cache
@clock.paused()
def _compile_methods(
    cls: type, state: State, contract: type, classes: frozenset[type]
) -> list[tuple[int, Any]]:
    """Each method's address, and the compiled code that must outlive every use of it."""
    sources = cached_sources(*sorted(classes, key=str))
    compiled = []
    for name, signature in _pointer_type(contract).methods.items():
        method = methods_of(cls).get(name)
        if method is None or len(inspect.signature(method).parameters) != 1 + len(signature.args):
            raise CannotCompile(f"{name} is not a plain method with the contract's arguments")
        function = getattr(method, "compiled_twin", method)
        build = partial(compile_function, function, sources=sources, no_cpython_wrapper=True)
        wanted, code = signature.return_type, None
        if wanted in (types.int64, types.boolean) and not is_trusted(function):
            # Told to return an integer, numba would cut 1.7 to 1 in silence.
            code = build((state, *signature.args))
            if isinstance(code.signature.return_type, types.Float):
                raise CannotCompile(f"{name}: it can return a fraction, where {wanted} is needed.")
        if code is None or code.signature.return_type != wanted:
            code = build(wanted(state, *signature.args))
        compiled.append((code.library.get_pointer_to_function(code.fndesc.llvm_func_name), code))
    return compiled


@unbox(Pointer)
def _unbox(pointer: Pointer, handle: Any, unboxing: Any) -> Any:
    address = unboxing.pyapi.object_getattr_string(handle, "address")
    word = unboxing.pyapi.long_as_ulonglong(address)
    unboxing.pyapi.decref(address)
    return NativeValue(unboxing.builder.inttoptr(word, WORD.as_pointer()))


@overload_method(types.Array, "uncounted", jit_options=INLINED, strict=False)
def _uncounted(array: Any) -> Any:
    """Safe while the caller holds the array, since `state` lets no player keep a view of it."""
    return lambda array: _without_owner(array)


@intrinsic
def _without_owner(typing: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        view.meminfo = cgutils.get_null_value(view.meminfo.type)
        return view._getvalue()

    return array(array), generate


@infer_getattr
class _Methods(AttributeTemplate):
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:
        return _bound_method(pointer, name) if name in pointer.methods else None


@cache
def _bound_method(pointer: Pointer, name: str) -> Any:
    _declare_call(name)

    class Call(AbstractTemplate):
        key = f"handle.{name}"

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return pointer.methods[name].replace(recvr=pointer)

    return types.BoundFunction(Call, pointer)


@cache
def _declare_call(name: str) -> None:
    @lower_builtin(f"handle.{name}", Pointer, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, *rest = arguments
        convention, result = context.call_conv, signature.return_type
        slot = 1 + list(signature.args[0].methods).index(name)
        state = builder.inttoptr(load_word(builder, table, 0, invariant=True), table.type)
        function = builder.inttoptr(
            load_word(builder, table, slot, invariant=True),
            convention.get_function_type(result, signature.args).as_pointer(),
        )
        status, value = convention.call_function(
            builder, function, result, signature.args, [state, *rest]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        if name == "predict":
            _take_snapshot(convention, builder, table, 1 + len(signature.args[0].methods))
        return value


def _take_snapshot(convention: Any, builder: Any, table: Any, slot: int) -> None:
    """After the methods, a table has the address of what copies attributes, or 0, and its plan."""
    address, plan = (load_word(builder, table, slot + i, invariant=True) for i in (0, 1))
    with cgutils.if_unlikely(builder, builder.icmp_unsigned("!=", address, WORD(0))):
        kind = convention.get_function_type(types.none, [types.int64]).as_pointer()
        function = builder.inttoptr(address, kind)
        convention.call_function(builder, function, types.none, [types.int64], [plan])
