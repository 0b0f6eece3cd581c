"""Keeping one run's effect on classes and modules from reaching the next run of a worker.

Otherwise results would depend on which runs share a worker, and so on `--jobs`.
"""

import copy
import io
import operator
import pickle
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from bench_core.errors import warn
from bench_core.stacking import require_alone
from bench_core.suite.runs import Run, code_of, game_code_of

_is_worker = False
_snapshots: dict[tuple[type, ...], "_Snapshot"] = {}


def isolate_runs() -> None:
    """For a worker. In the user's own process, what a game leaves behind is the user's to keep."""
    global _is_worker
    _is_worker = True


@contextmanager
def restored(runs: Sequence[Run]) -> Iterator[None]:
    """Afterwards, the plugins' classes and modules hold what they did when first imported."""
    if not _is_worker:
        yield
        return
    run = runs[0]
    classes = tuple(part.cls for spec in (run.learner, run.sequence) for part in spec.parts())
    if classes not in _snapshots or _snapshots[classes].modules_loaded != len(sys.modules):
        sources = filter(None, (code_of(run.learner), code_of(run.sequence), game_code_of(run)))
        _snapshots[classes] = _Snapshot({file for each in sources for file in each.files}, classes)
    if _snapshots[classes].generators:
        require_alone(runs)
    random.seed(run.id)
    np.random.seed(int(run.id[:8], 16))  # noqa: NPY002
    _snapshots[classes].seed_generators(int(run.id, 16))
    try:
        yield
    finally:
        if changed := _snapshots[classes].restore():
            message = (
                f"{run.learner.name} on {run.sequence.name} changes {', '.join(changed)}, which "
                "all runs share, so each run starts from the first value. Keep state on `self`."
            )
            warn(message)


class _Snapshot:
    """The data in some source files' modules, classes and default arguments."""

    def __init__(self, files: set[Path], classes: tuple[type, ...]) -> None:
        self.modules_loaded = len(sys.modules)
        names = set(map(str, files))
        modules = [m for m in list(sys.modules.values()) if _file_of(m) in names]
        own = {module.__name__ for module in modules} | {cls.__module__ for cls in classes}
        self._owners: list[Any] = [*modules, *classes]
        for owner in self._owners:  # the list grows as it is read
            self._owners += [
                value
                for value in vars(owner).values()
                if isinstance(value, type | FunctionType)
                and value.__module__ in own
                and value not in self._owners
            ]
        self.generators: dict[int, Any] = {}
        self._remember()
        self._values = self._copied({key: getattr(*key) for key in self._pickles})

    def seed_generators(self, seed: int) -> None:
        """Restoring a generator would give every repeat the same luck, so each run seeds it."""
        for place, generator in enumerate(self.generators.values()):
            if isinstance(generator, np.random.Generator):
                generator.bit_generator.state = type(generator.bit_generator)([seed, place]).state
            else:
                generator.seed((seed + place) % 2**32)

    def _pickled(self, value: Any) -> bytes:
        """Any generator in the value is noted, and its state left out."""
        _GeneratorFinder(file := io.BytesIO(), self.generators).dump(value)
        return file.getvalue()

    def _copied(self, values: dict[Any, Any]) -> dict[Any, Any]:
        """One copy of all the values, so that two names for one object still share it."""
        copies = copy.deepcopy(list(values.values()), dict(self.generators))
        return dict(zip(values, copies, strict=True))

    def _remember(self) -> None:
        self._pickles, self._bindings = self._state(), self._all_bindings()
        self._mutable = [key for key in self._pickles if not _is_constant(getattr(*key))]

    def _all_bindings(self) -> list[Any]:
        return [
            value
            for owner in self._owners
            for value in (
                [owner.__defaults__] if isinstance(owner, FunctionType) else vars(owner).values()
            )
        ]

    def _is_plainly_unchanged(self) -> bool:
        """Every name has its old object, and those that can change inside have not. It is quick."""
        now = self._all_bindings()
        if len(now) != len(self._bindings) or not all(map(operator.is_, now, self._bindings)):
            return False
        with suppress(Exception):
            return all(self._pickled(getattr(*key)) == self._pickles[key] for key in self._mutable)
        return False

    def _state(self) -> dict[tuple[Any, str], bytes]:
        state = {}
        for owner in self._owners:
            for name, value in _data_of(owner):
                with suppress(Exception):  # what cannot be pickled cannot be copied either
                    state[owner, name] = self._pickled(value)
        return state

    def restore(self) -> list[str]:
        """Returns the names that had changed."""
        if self._is_plainly_unchanged():
            return []
        now = self._state()
        changed = [key for key in now | self._pickles if now.get(key) != self._pickles.get(key)]
        if changed:
            for key in now.keys() - self._pickles.keys():
                delattr(*key)
            first = {key: self._values[key] for key in changed if key in self._values}
            for (owner, name), value in self._copied(first).items():
                setattr(owner, name, value)
        self._remember()
        return [f"`{name}`" for name in dict.fromkeys(name for _, name in changed)]


class _GeneratorFinder(pickle.Pickler):
    def __init__(self, file: io.BytesIO, found: dict[int, Any]) -> None:
        super().__init__(file)
        self._found = found

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
            return NotImplemented
        self._found[id(value)] = value
        return int, (id(value),)


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return isinstance(value, int | float | str | None)


def _file_of(module: Any) -> str | None:
    return vars(module).get("__file__") if isinstance(module, ModuleType) else None


def _data_of(owner: Any) -> list[tuple[str, Any]]:
    if isinstance(owner, FunctionType):
        return [("__defaults__", owner.__defaults__)] if owner.__defaults__ else []
    return [
        (name, value)
        for name, value in vars(owner).items()
        if not (
            name.startswith(("__", "_abc_")) or callable(value) or isinstance(value, ModuleType)
        )
    ]
