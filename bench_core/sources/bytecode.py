"""Walking through a function's compiled Python."""

from collections.abc import Iterator
from types import CodeType


def code_objects(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of every function or comprehension inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)
