"""The working learner that a new one of some setting starts as a copy of."""

import inspect
import re
import sys
from typing import Any, NamedTuple

from bench_core.checks.opponents import standard_sequences
from bench_core.errors import InputError
from bench_core.registry import catalogue, pairing


class Starter(NamedTuple):
    name: str
    cls: Any
    package: str
    sequences: list[str]

    def renamed(self, name: str, title: str) -> str:
        """Its file, with a new name for the class and in the examples."""
        module = sys.modules[self.cls.__module__]
        source = re.sub(
            rf"(?m)^class {self.cls.__name__}\b", f"class {title}", inspect.getsource(module)
        )
        source = re.sub(r"(?m)^from \.(?=\w)", f"from {module.__package__}.", source)
        # The copy's bound is about to be edited, so its author must make that promise afresh.
        source = re.sub(r"(?m)^    blockwise_bound = True\n", "", source)
        return source.replace(f'"{self.name}"', f'"{name}"')


def starter_of(setting_name: str) -> Starter:
    setting = pairing.setting_named(setting_name)
    name = setting.starter or next(iter(pairing.standard("learners", setting.name)), None)
    if name is None:
        raise InputError(f"The setting '{setting.name}' has no installed learner to start from.")
    entry = catalogue.find("learners", name)
    cls = entry.load()
    return Starter(name, cls, entry.distribution, [s.name for s in standard_sequences(cls)[:3]])
