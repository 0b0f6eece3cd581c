"""What a component says of itself."""

import inspect
import re
from typing import Any

from bench_core.contracts.learners import Learner
from bench_core.registry.parameters import ANY_OTHER, REQUIRED, Parameter

_UNSTATED = "whatever its `bound` computes, since no docstring states it."


def docstring(cls: type) -> str:
    """The class's own docstring. An inherited one would describe another algorithm."""
    return inspect.cleandoc(vars(cls).get("__doc__") or "")


def headline(cls: type) -> str:
    return " ".join(docstring(cls).partition("\n\n")[0].split())


def statement(cls: type) -> str:
    """The docstring without its examples: rule, theorem, hypotheses and source."""
    paragraphs = (" ".join(text.split()) for text in docstring(cls).split("\n\n"))
    return "\n\n".join(text for text in paragraphs if not text.startswith(">>>"))


def learner_statement(cls: Any) -> str:
    """Where the class's docstring leaves out its theorem, that of `bound` stands in."""
    text = statement(cls)
    if cls.bound is Learner.bound or re.search(r"^Theorem", text, re.MULTILINE):
        return text
    claim = " ".join((cls.bound.__doc__ or "").split()).removeprefix("Theorem: ")
    return f"{text}\n\nTheorem: {claim or _UNSTATED}".strip()


def default_text(parameter: Parameter) -> str:
    value: Any = parameter.default
    if value is REQUIRED:
        return "required"
    if value is None or parameter.name == ANY_OTHER:
        return "optional"
    return str(value).lower() if isinstance(value, bool) else str(value)
