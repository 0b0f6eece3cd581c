"""A component with its checked parameters: all that a worker needs to build it."""

import copy
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import cloudpickle
import numpy as np

from bench_core.contracts.claims import claim_names
from bench_core.contracts.kernels import Normalised
from bench_core.contracts.learners import LearnerFactory
from bench_core.registry import catalogue
from bench_core.registry.parameters import (
    Parameter,
    fields_of,
    parameters_of,
)
from bench_core.sources import plugin_files

THEOREM = "theorem"
"""The key that any learner takes, to be judged by another's claims."""


@dataclass(frozen=True)
class Spec:
    kind: str
    name: str
    """As written after `use`."""
    target: Any
    """A name that finds the class from any folder, or the class itself, or an instance."""
    written: dict[str, Any] = field(default_factory=dict)
    """The parameters as the results show them."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """For the constructor. Paths are absolute, and components are `Spec`s."""
    options: dict[str, Any] = field(default_factory=dict)
    label: str | None = None
    """What tables and figures call it, if `as` says."""

    @cached_property
    def cls(self) -> Any:
        """The class that plays, which may depend on the parameters."""
        cls = self._named_class
        if self.kind == "sequences":
            return (
                cls.variant(built(self.arguments)) if self.arguments and self.has_variants else cls
            )
        takes_learner = any(getattr(v, "kind", "") == "learners" for v in self.arguments.values())
        return (
            cls.variant(built(self.arguments)) if takes_learner and self.kind == "learners" else cls
        )

    @property
    def _named_class(self) -> Any:
        if isinstance(self.target, str):
            return _load_once(self.kind, self.target)
        return self.target if isinstance(self.target, type) else type(self.target)

    @property
    def is_built(self) -> bool:
        """Whether it was given as an instance, of which each game gets a copy."""
        return not isinstance(self.target, str | type)

    @property
    def has_variants(self) -> bool:
        return getattr(self._named_class, "has_variants", False) is True

    @property
    def theorem(self) -> "Spec | None":
        """The other learner by whose claims this one is judged, if any."""
        return self.options.get(THEOREM)

    @property
    def claims(self) -> tuple[str, ...]:
        """The names of the claims by which a learner is judged."""
        return claim_names((self.theorem or self).cls)

    def __reduce__(self) -> tuple[Any, ...]:
        """An object's class may come from a plugin file, which a worker must import first."""
        fields = self.kind, self.name, self.target, self.written, self.arguments, self.options
        owner = self.target if isinstance(self.target, type) else type(self.target)
        if file := plugin_files.file_of(owner.__module__):
            return _unpickled, (file, cloudpickle.dumps((*fields, self.label)))
        return Spec, (*fields, self.label)

    def build(self, *first: Any) -> Any:
        if self.kind == "models":
            return self.cls
        if self.is_built:
            return _copy_to_play(self.target)
        component = self.cls(*first, **built(self.arguments))
        return Normalised(component) if self.options.get("normalise") else component

    @cached_property
    def params_json(self) -> str:
        return json.dumps(self.written, sort_keys=True, ensure_ascii=False, default=str)

    def parts(self) -> Iterator["Spec"]:
        """This spec and those inside it."""
        yield self
        for value in (*self.arguments.values(), *self.options.values()):
            if isinstance(value, Spec):
                yield from value.parts()

    def data_files(self) -> list[Path]:
        values = [value for part in self.parts() for value in part.arguments.values()]
        found: list[Path] = []
        with_paths(values, found.append)
        return found

    def relocated(self, place: Callable[[Any], PurePath]) -> "Spec":
        """The same component, on a machine where its files lie elsewhere."""

        def move(value: Any) -> Any:
            if isinstance(value, Spec):
                return value.relocated(place)
            return with_paths(value, place)

        target = self.target
        if isinstance(target, str) and (file := catalogue.plugin_file(target)):
            target = f"{place(file)}:{target.rpartition(':')[2]}"
        return replace(
            self,
            target=target,
            arguments={key: move(value) for key, value in self.arguments.items()},
            options={key: move(value) for key, value in self.options.items()},
        )


def _unpickled(file: Path, fields: bytes) -> Spec:
    plugin_files.load(file)
    return Spec(*cloudpickle.loads(fields))


def _copy_to_play(sequence: Any) -> Any:
    """Playing may change a sequence. The core's fixed ones share arrays that they only read."""
    shared = {}
    if type(sequence).__module__.startswith("bench_core.") and hasattr(sequence, "block"):
        for array in (each for each in vars(sequence).values() if type(each) is np.ndarray):
            if array.dtype == float:
                # Unlike a view's flag, a read-only buffer cannot be made writable again.
                shared[id(array)] = np.asarray(array.data.toreadonly())
    return copy.deepcopy(sequence, shared)


def with_paths(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with each path in it changed, at any depth of lists and tables."""
    if isinstance(value, PurePath):
        return change(value)
    if type(value) is dict:
        return {key: with_paths(item, change) for key, item in value.items()}
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(with_paths(item, change) for item in value)
    return value


loaded_classes: dict[tuple[str, str], Any] = {}


def _load_once(kind: str, target: str) -> Any:
    if (kind, target) not in loaded_classes:
        loaded_classes[kind, target] = catalogue.find(kind, target).load()
    return loaded_classes[kind, target]


def built(values: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters as a constructor gets them: components are built, and a learner is a factory."""

    def one(spec: Spec) -> Any:
        return LearnerFactory(spec.cls, spec.build) if spec.kind == "learners" else spec.build()

    return {key: one(value) if isinstance(value, Spec) else value for key, value in values.items()}


def parameters_for(spec: Spec) -> dict[str, Parameter]:
    """The keys that it takes. An object that is built already takes only the core's options."""
    if not spec.is_built:
        return parameters_of(spec.cls)
    return fields_of(spec.cls.options, is_option=True) if spec.cls.options else {}
