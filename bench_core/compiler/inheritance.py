"""Letting a method that calls `super()` compile, which numba does not know."""

import ast
import linecache
from types import CodeType, FunctionType

from bench_core.sources.bytecode import code_objects


def without_super(name: str, method: FunctionType, cls: type) -> dict[str, FunctionType]:
    """The method by its name, and those that it reaches through `super()` by names of their own.

    It calls them by those names. Where it cannot be rewritten so, it is given as it is.
    """
    code = method.__code__
    if code.co_freevars != ("__class__",) or not (method.__closure__ and code.co_argcount):
        return {name: method}
    source = "".join(linecache.getlines(code.co_filename, method.__globals__))
    owner = method.__closure__[0].cell_contents
    try:
        is_current = _compiled(tree := ast.parse(source), like=code) == code
    except SyntaxError:
        is_current = False
    if not (is_current and owner in cls.__mro__):  # the file may have been edited since its import
        return {name: method}
    renamer = _Renamer(code, cls.__mro__[cls.__mro__.index(owner) + 1 :])
    rewritten = _compiled(ast.fix_missing_locations(renamer.visit(tree)), like=code)
    if not rewritten or rewritten.co_freevars:
        return {name: method}
    found = {name: FunctionType(rewritten, method.__globals__, None, method.__defaults__)}
    for alias, inherited in renamer.inherited.items():
        found |= without_super(alias, inherited, cls)
    return found


def _compiled(tree: ast.Module, like: CodeType) -> CodeType | None:
    """The code in a module that has the same name and place."""
    every = code_objects(compile(tree, like.co_filename, "exec", dont_inherit=True))
    place = like.co_qualname, like.co_firstlineno
    return next((each for each in every if (each.co_qualname, each.co_firstlineno) == place), None)


class _Renamer(ast.NodeTransformer):
    """In one method, turns `super().update` into an attribute of `self` that no class has."""

    def __init__(self, code: CodeType, bases: tuple[type, ...]) -> None:
        self._self, self._bases = code.co_varnames[0], bases
        self._lines = {line for *_, line in code.co_lines()}
        self.inherited: dict[str, FunctionType] = {}

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if node.lineno in self._lines and ast.unparse(node.value) == "super()":
            base = next((each for each in self._bases if node.attr in vars(each)), object)
            if isinstance(method := vars(base).get(node.attr), FunctionType):
                node.attr = f"inherited_{len(self._bases)}_{node.attr}"
                node.value = ast.Name(self._self, ast.Load())
                self.inherited[node.attr] = method
        return self.generic_visit(node)
