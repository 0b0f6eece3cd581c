"""Writes api.md from the signatures and docstrings of the public classes and functions."""

import ast
import dataclasses
import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("api.md")
MODULES = {
    "bench_core": "Running and reading results, and what a plugin subclasses.",
    "bench_core.game": "The toolkit that a [setting's game](settings.md#the-game) is written with.",
    "bench_core.maths": "Helpers for a learner's rule, which work compiled and interpreted.",
    "bench_core.testing": "The checks of `bench check`, for your own tests.",
    "bench_core.dashboard": "Benchmarks for [asv](dashboards.md).",
}
OPENING = """# Python reference

Generated from the docstrings by `docs/make_api.py`. Every name here keeps working in later
releases. A class lists its own members, and has those of its base classes too."""
Documented = tuple[ast.stmt, str]
"""A definition, and the docstring that belongs to it."""


def page() -> str:
    parts = [OPENING]
    for name, about in MODULES.items():
        module = importlib.import_module(name)
        parts.append(f"## {name}\n\n{about}")
        parts += [section(each, name) for each in sorted(module.__all__, key=str.casefold)]
    return "\n\n".join(parts) + "\n"


def section(name: str, module: str) -> str:
    node, docstring = definition(name, module)
    if not docstring:
        raise ValueError(f"{module}.{name} has no docstring.")
    parts = [f"### {name}", f"`{declaration(node)}`", prose(docstring)]
    if isinstance(node, ast.ClassDef):
        cls = getattr(importlib.import_module(module), name)
        rows = (
            f"- `{declaration(each)}`{': ' if text else ''}{' '.join(prose(text).split())}"
            for each, text in members(cls)
        )
        parts.append("\n".join(rows))
    return "\n\n".join(filter(None, parts))


def members(cls: type) -> list[Documented]:
    """Its own, and those of any bases that have no section."""
    public = {name for module in MODULES for name in importlib.import_module(module).__all__}
    is_record = dataclasses.is_dataclass(cls) or issubclass(cls, tuple | dict)
    found: dict[str, Documented] = {}
    for base in cls.__mro__:
        if base is not cls and (base.__name__ in public or "bench_core" not in base.__module__):
            break
        for node, text in documented(definition(base.__name__, base.__module__)[0].body):
            if is_shown(node, text, is_record):
                found.setdefault(name_of(node), (node, text))
    return list(found.values())


def definition(name: str, module: str) -> Documented:
    """Follows imports, also those of a stub, to the statement that defines a name."""
    for node in tree_of(module).body:
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            if (alias.asname or alias.name) == name:
                source = f"{module}.{node.module}" if node.level else str(node.module)
                if inspect.ismodule(value := getattr(importlib.import_module(module), name)):
                    return node, inspect.getdoc(value) or ""
                return definition(alias.name, source)
    return next(each for each in documented(tree_of(module).body) if name_of(each[0]) == name)


@cache
def tree_of(module: str) -> ast.Module:
    path = Path(str(importlib.import_module(module).__file__))
    stub = path.with_suffix(".pyi")
    return ast.parse((stub if stub.exists() else path).read_text("utf-8"))


def documented(body: list[ast.stmt]) -> Iterator[Documented]:
    """An attribute's docstring is the string that follows it."""
    for node, after in pairwise([*body, ast.Pass()]):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            if "overload" not in map(ast.unparse, node.decorator_list):
                yield node, ast.get_docstring(node) or ""
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            text = after.value.value if is_text(after) else ""
            yield node, inspect.cleandoc(text)


def is_text(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def name_of(node: Any) -> str:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    return str(node.name)


def is_shown(node: ast.stmt, docstring: str, is_record: bool) -> bool:
    """Whatever has a docstring, a record's fields, and the methods that a subclass must write."""
    name = name_of(node)
    if name.startswith("_") and name not in ("__init__", "__call__"):
        return False
    if isinstance(node, ast.FunctionDef):
        is_abstract = "abstractmethod" in map(ast.unparse, node.decorator_list)
        return bool(docstring) or is_abstract or name == "__init__"
    return bool(docstring) or (is_record and isinstance(node, ast.AnnAssign))


def declaration(node: ast.stmt) -> str:
    if isinstance(node, ast.ClassDef):
        bases = [name for name in map(ast.unparse, node.bases) if name != "ABC"]
        return f"class {node.name}" + (f"({', '.join(bases)})" if bases else "")
    if not isinstance(node, ast.FunctionDef):
        text = re.sub(r"field\(default_factory=(?!lambda)(\w+).*", r"\1()", ast.unparse(node))
        text = re.sub(r"field\(default=([^,]+),.*", r"\1", text)
        return textwrap.shorten(re.sub(r" = field\(.*", "", text), 100, placeholder=" ...")
    returns = ast.unparse(node.returns) if node.returns else "None"
    if any(ast.unparse(each).endswith("property") for each in node.decorator_list):
        return f"{node.name}: {returns}"
    arguments = re.sub(r"^(self|cls)(, )?", "", ast.unparse(node.args))
    return f"{node.name}({arguments})" + ("" if returns == "None" else f" -> {returns}")


def prose(docstring: str) -> str:
    """Without its examples, and with whatever Markdown would obey outside code escaped."""
    pieces = docstring.partition(">>>")[0].strip().split("`")
    return "`".join(
        piece if place % 2 else re.sub(r"([*<_])", r"\\\1", piece)
        for place, piece in enumerate(pieces)
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
