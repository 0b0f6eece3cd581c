"""Making a plugin's compiled arithmetic stop wherever Python's would give something else.

Python's integers never overflow, its 2 ** -1 is 0.5, and its 1 / 0 and math.exp(1000) raise. numba
would go on in silence with another number. Here it raises, and the game is played again in Python.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

import math
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.ir import SetItem, StaticSetItem
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

_DOUBLE = ir.DoubleType()
_NUMBERS = (types.Integer, types.Float, types.Boolean)
_DIVISIONS = (operator.truediv, operator.floordiv, operator.mod, divmod)
_POWERS = (operator.pow, pow)
_TO_INTEGER = (int, round, math.floor, math.ceil, math.trunc)
_LARGEST_INTEGER = 2.0**63


class _CheckedLower(Lower):
    """Follows each operation on plain numbers by a test of its result."""

    def lower_expr(self, wanted: Any, expression: Any) -> Any:
        operation, operands = self._operation_of(expression)
        if not (operands and all(isinstance(self.typeof(e.name), _NUMBERS) for e in operands)):
            return super().lower_expr(wanted, expression)
        values = [self._as_float(self.loadvar(e.name), self.typeof(e.name)) for e in operands]
        result = super().lower_expr(wanted, expression)
        kind = self.fndesc.calltypes[expression].return_type
        if operation in _DIVISIONS:
            self._stop_if(self.builder.fcmp_ordered("==", values[1], _DOUBLE(0)), "a division by 0")
        if isinstance(kind, types.Integer) and isinstance(wanted, _NUMBERS):
            self._check_integer(operation, values, self._as_float(result, wanted))
            if operation in (operator.add, operator.sub, operator.mul, operator.lshift, *_POWERS):
                self._check_width(operands, self._as_float(result, wanted))
        elif isinstance(kind, types.Float) and isinstance(wanted, types.Float):
            self._check_float(operation, values, self._as_float(result, wanted))
        return result

    def lower_inst(self, statement: Any) -> None:
        if isinstance(statement, SetItem | StaticSetItem):
            target, value = self.typeof(statement.target.name), self.typeof(statement.value.name)
            holds_integers = isinstance(getattr(target, "dtype", None), types.Integer)
            if holds_integers and isinstance(value, types.Float):  # a list would keep the fraction
                stored = self._as_float(self.loadvar(statement.value.name), value)
                is_cut = self.builder.fcmp_unordered("!=", stored, self._call("floor", stored))
                self._stop_if(is_cut, "a fraction that is stored among integers")
        super().lower_inst(statement)

    def _operation_of(self, expression: Any) -> tuple[Any, list[Any]]:
        if expression.op in ("binop", "inplace_binop"):
            is_in_place = expression.op == "inplace_binop"
            operation = expression.immutable_fn if is_in_place else expression.fn
            return operation, [expression.lhs, expression.rhs]
        if expression.op == "call" and not (expression.kws or expression.vararg):
            called = self.typeof(expression.func.name)
            operation = int if called == types.NumberClass(types.intp) else None
            return getattr(called, "typing_key", operation), expression.args
        return None, []

    def _check_integer(self, operation: Any, values: list[Any], result: Any) -> None:
        builder = self.builder
        if operation in _POWERS:
            is_negative = builder.fcmp_ordered("<", values[1], _DOUBLE(0))
            self._stop_if(is_negative, "a negative power of an integer")
            exact = self._call("pow", *values[:2])
        elif operation is operator.lshift:
            exact = builder.fmul(values[0], self._call("exp2", values[1]))
        elif operation in (operator.add, operator.sub, operator.mul):
            exact = getattr(builder, f"f{operation.__name__}")(*values)
        elif operation in _TO_INTEGER:
            exact = values[0]
        else:
            return
        error = self._call("fabs", builder.fsub(exact, result))
        is_large = builder.fcmp_unordered(
            ">=", self._call("fabs", exact), _DOUBLE(_LARGEST_INTEGER)
        )
        has_wrapped = builder.fcmp_ordered(">", error, _DOUBLE(_LARGEST_INTEGER / 2))
        self._stop_if(builder.or_(is_large, has_wrapped), "an integer that overflows")

    def _check_width(self, operands: list[Any], result: Any) -> None:
        """numpy keeps to its operands' type, so that True + True is True. numba widens them."""
        kinds = [self.typeof(each.name) for each in operands]
        narrow = [each for each in kinds if isinstance(each, types.Integer) and each.bitwidth < 64]
        ranges = [(each.minval, each.maxval) for each in narrow]
        ranges += [(0, 1)] if all(isinstance(each, types.Boolean) for each in kinds) else []
        for least, most in ranges:
            is_low = self.builder.fcmp_ordered("<", result, _DOUBLE(least))
            is_high = self.builder.fcmp_ordered(">", result, _DOUBLE(most))
            self._stop_if(self.builder.or_(is_low, is_high), "a result too large for its type")

    def _check_float(self, operation: Any, values: list[Any], result: Any) -> None:
        if operation in _POWERS or getattr(operation, "__module__", None) == "math":
            is_lost = self.builder.not_(self._is_finite(result))
            for value in values:
                is_lost = self.builder.and_(is_lost, self._is_finite(value))
            self._stop_if(is_lost, "a power or a function of `math` with no finite value")

    def _as_float(self, value: Any, kind: Any) -> Any:
        return self.context.cast(self.builder, value, kind, types.float64)

    def _is_finite(self, value: Any) -> Any:
        return self.builder.fcmp_ordered("<", self._call("fabs", value), _DOUBLE(math.inf))

    def _call(self, name: str, *values: Any) -> Any:
        kind = ir.FunctionType(_DOUBLE, [_DOUBLE] * len(values))
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}.f64")
        return self.builder.call(function, values)

    def _stop_if(self, condition: Any, what: str) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            message = f"{what}, in line {self.loc.line}"
            self.call_conv.return_user_exc(self.builder, ArithmeticError, (message,))


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(NativeLowering):
    _name = "bench_checked_lowering"

    @property
    def lowering_class(self) -> type:
        return _CheckedLower


class CheckedCompiler(Compiler):
    """numba's usual pipeline, with those tests."""

    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (_CheckedLowering if step is NativeLowering else step, about)
            for step, about in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]
