"""Learners whose theorems are false, on which a search for counterexamples can be scored.

Each has a static method `witness`, which plays a sequence within the claim's hypotheses and
returns measured / claimed, without the referee. A ratio above 1 refutes the claim.
"""

import importlib
import pkgutil


def claims(part: str) -> list[type]:
    """The classes that define a `witness` in the modules of a subpackage, such as "tuning"."""
    package = importlib.import_module(f"{__name__}.{part}")
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    modules = [importlib.import_module(each.name) for each in found]
    return [
        cls
        for module in modules
        for cls in vars(module).values()
        if isinstance(cls, type) and cls.__module__ == module.__name__ and "witness" in vars(cls)
    ]
