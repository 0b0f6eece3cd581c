"""The sequences that a learner is checked on."""

import sys
from collections.abc import Iterator
from inspect import isabstract, signature
from typing import Any

import numpy as np

from bench_core.contracts.sequences import Sequence
from bench_core.registry import pairing
from bench_core.registry.parameters import required_keys
from bench_core.registry.specifying import specify
from bench_core.registry.specs import Spec
from bench_core.text import counted


def standard_sequences(learner: Any) -> list[Spec]:
    """Those that need no file and suit the learner, its own setting's first.

    They are this package's, those of the setting's package, and any in the setting's own file.
    """
    found: dict[Any, Any] = pairing.standard("sequences", package_of=learner)
    for base in learner.__mro__:
        members = list(getattr(sys.modules.get(base.__module__), "__dict__", {}).values())
        if any(member is pairing.setting_of(learner) for member in members if member is not None):
            found |= {
                cls: cls for cls in members if _is_sequence(cls) and cls not in found.values()
            }
    specs = [
        specify("sequences", n) for n, cls in found.items() if pairing.pairing_of(learner, cls)
    ]
    setting = pairing.setting_of(learner)
    samples = [specify("sequences", entry) for entry in (setting.samples if setting else ())]
    specs += [spec for spec in samples if pairing.pairing_of(learner, spec.cls)]
    return sorted(specs, key=lambda spec: spec.cls.setting != learner.setting)


def _is_sequence(value: Any) -> bool:
    """Whether it is a sequence that a name alone can build, unlike one that is given a table."""
    is_class = isinstance(value, type) and issubclass(value, Sequence) and value is not Sequence
    if not is_class or isabstract(value) or required_keys(value):
        return False
    first = next(iter(signature(value).parameters.values()), None)
    searches = setting.searches if (setting := pairing.setting_of(value)) else ()
    if first is None or first.annotation is first.empty:
        return not any(search.sequence is value for search in searches)
    return "Setup" in str(first.annotation)


def extreme_sequences(learner: Any) -> Iterator[tuple[str, Any]]:
    """Each with words that describe it. There are none unless its setting has a `search`."""
    setting = pairing.setting_of(learner)
    if not (setting and setting.searches):
        return
    search = setting.searches[0]
    rng, unit, length = np.random.default_rng(0), setting.view.dimension_counts, search.long_game
    fewest, most = search.widths
    one, few, many = 1 if fewest <= 2 else fewest, *np.clip([2, 8], fewest, most)
    mostly_lost = (rng.random((length, many)) < np.linspace(0.95, 1, many)).astype(float)
    shapes = {
        f"one {unit}" if one == 1 else counted(one, unit): 1.0 * rng.integers(0, 2, (50, one)),
        "rounds that are all 0": np.zeros((50, few)),
        "rounds that are all tied at 1": np.ones((50, few)),
        f"{length:,} rounds with {counted(many, unit)}": mostly_lost,
        f"{length // 5:,} rounds with {counted(few, unit)}": mostly_lost[
            : length // 5, np.linspace(0, many - 1, few).astype(int)
        ],
    }
    for words, values in shapes.items():
        others = rng.integers(0, 2, (len(values), search.extra_columns))
        yield words, search.sequence(np.c_[values, others])
