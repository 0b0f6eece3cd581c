"""Whose compiled code is taken at its word. All other code is guarded, at some cost in speed."""

import sys
from typing import Any


def is_trusted(owner: Any) -> bool:
    """Whether the package or file of a class or function sets `TRUST_COMPILED = True`."""
    module = owner.__module__ or ""
    top = module.partition(".")[0]
    return top == "bench_core" or _sets_trust(top) or _sets_trust(module)


def _sets_trust(module: str) -> bool:
    return bool(getattr(sys.modules.get(module), "TRUST_COMPILED", False))
