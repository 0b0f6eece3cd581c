"""Compiling a helper only as far as LLVM's IR, for its caller to inline and optimise.

Left alone, numba optimises every helper and makes machine code of it, and does so again at each
level of calls. Only the outermost function's code ever runs.
"""

# mypy: allow-subclassing-any

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from bench_core.compiler.arithmetic import CheckedCompiler


class _IROnly(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        return

    def _finalize_final_module(self) -> None:
        """numba stores each function's environment in a global, so those alone are loaded."""
        names = [each.name for each in self._final_module.global_variables]
        environments = [name for name in names if "NumbaEnv" in name]
        source = "\n".join(f'@"{name}" = common global ptr null' for name in environments)
        self._codegen._add_module(binding.parse_assembly(source))
        self._finalized = True


class HelperCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _IROnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class CheckedHelperCompiler(HelperCompiler, CheckedCompiler):
    """For a helper that is not trusted."""
