"""What a component says of itself."""

import inspect
import re
from typing import Any

from bench_core.contracts.claims import BOUND, claim_names, declarations, usual_quantity
from bench_core.registry.parameters import ANY_OTHER, REQUIRED, Parameter

_UNSTATED = "whatever its `bound` computes, since no docstring states it."
_KINDS = {
    "up_to_constant": "up to a constant",
    "in_expectation": "in expectation",
    "failure_probability": "but for a chance of {failure_probability:g}",
}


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
    if BOUND in claim_names(cls) and not re.search(r"^Theorem", text, re.MULTILINE):
        claim = " ".join((cls.bound.__doc__ or "").split()).removeprefix("Theorem: ")
        text = f"{text}\n\nTheorem: {claim or _UNSTATED}"
    return "\n\n".join([text, *claim_statements(cls)]).strip()


def claim_statements(cls: Any) -> list[str]:
    """A paragraph for each method marked as a claim: what it declares, and its docstring."""
    found = []
    for name in claim_names(cls):
        declared = declarations(cls, name)
        if name == BOUND and not declared:
            continue
        kinds = [f"on {declared.get('quantity') or usual_quantity(cls)}".replace("_", " ")]
        kinds += [text.format(**declared) for key, text in _KINDS.items() if declared.get(key)]
        kinds += (
            [f"resting on its own {', '.join(declared['reads'])}"] if declared.get("reads") else []
        )
        said = " ".join((getattr(cls, name).__doc__ or "").split())
        found.append(f"Claim `{name}`, {', '.join(kinds)}{f': {said}' if said else '.'}")
    return found


def default_text(parameter: Parameter) -> str:
    value: Any = parameter.default
    if value is REQUIRED:
        return "required"
    if value is None or parameter.name == ANY_OTHER:
        return "optional"
    return str(value).lower() if isinstance(value, bool) else str(value)
