"""A component with its checked parameters: all that a worker needs to build it."""

import copy
import inspect
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import cloudpickle
import numpy as np

import bench_core
from bench_core import limits
from bench_core.contracts.claims import claim_names
from bench_core.contracts.kernels import Kernel, Normalised
from bench_core.contracts.learners import LearnerFactory
from bench_core.contracts.losses import Loss
from bench_core.errors import InputError, suggestion
from bench_core.registry import catalogue, data_files
from bench_core.registry.parameters import (
    ANY_OTHER,
    BASES,
    REQUIRED,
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

    @property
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
        if not isinstance(self.target, str | type):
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
        _with_paths(values, found.append)
        return found

    def relocated(self, place: Callable[[Any], PurePath]) -> "Spec":
        """The same component, on a machine where its files lie elsewhere."""

        def move(value: Any) -> Any:
            if isinstance(value, Spec):
                return value.relocated(place)
            return _with_paths(value, place)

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
    """Playing may change a sequence. The core's own only read their arrays, which they share."""
    shared = {}
    if type(sequence).__module__.startswith("bench_core."):
        for array in (each for each in vars(sequence).values() if type(each) is np.ndarray):
            if array.dtype == float:
                # Unlike a view's flag, a read-only buffer cannot be made writable again.
                shared[id(array)] = np.asarray(array.data.toreadonly())
    return copy.deepcopy(sequence, shared)


def _with_paths(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with each path in it changed, at any depth of lists and tables."""
    if isinstance(value, PurePath):
        return change(value)
    if type(value) is dict:
        return {key: _with_paths(item, change) for key, item in value.items()}
    if type(value) in (list, tuple, set, frozenset):
        return type(value)(_with_paths(item, change) for item in value)
    return value


def _absolute(path: Path, folder: Path) -> Path:
    # Unlike Path's, this expanduser leaves alone a name such as Excel's ~$book.xlsx.
    return (folder / os.path.expanduser(path)).resolve()  # noqa: PTH111


_loaded: dict[tuple[str, str], Any] = {}


def _load_once(kind: str, target: str) -> Any:
    if (kind, target) not in _loaded:
        _loaded[kind, target] = catalogue.find(kind, target).load()
    return _loaded[kind, target]


def built(values: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters as a constructor gets them: components are built, and a learner is a factory."""

    def one(spec: Spec) -> Any:
        return LearnerFactory(spec.cls, spec.build) if spec.kind == "learners" else spec.build()

    return {key: one(value) if isinstance(value, Spec) else value for key, value in values.items()}


def _as_sequence(use: Any) -> Any:
    """A sequence that is built already, or the one that a bare table of losses stands for."""
    if isinstance(use, BASES["sequences"]):
        return use
    if hasattr(use, "to_numpy") or hasattr(use, "__arrow_c_stream__"):
        from bench_core.readers.opening import table_of

        table = table_of(use).in_time_order()
        use = table.numbers(table.data_columns())
    return bench_core.RecordedLosses(use) if isinstance(use, np.ndarray | list | tuple) else None


def _locate(kind: str, use: Any, folder: Path) -> Spec:
    """A spec with no parameters yet, for a name or a class. Files are relative to `folder`."""
    target: Any
    if kind == "sequences" and (instance := _as_sequence(use)):
        return Spec(kind, type(instance).__name__, instance)
    if isinstance(use, type):
        name, target, cls = use.__name__, use, use
    elif isinstance(use, str):
        name = target = use
        if file := catalogue.plugin_file(use):
            target = f"{_absolute(file, folder)}:{use.rpartition(':')[2]}"
        cls = _loaded[kind, target] = catalogue.find(kind, target).load()
    else:
        raise InputError(f"'use' must be the name of a {catalogue.SINGULAR[kind]}, not {use!r}.")
    if not (isinstance(cls, type) and issubclass(cls, BASES.get(kind, object))):
        raise InputError(f"'{name}' is not a {catalogue.SINGULAR[kind]} class.")
    if inspect.isabstract(cls):
        missing = " and ".join(sorted(vars(cls)["__abstractmethods__"]))
        raise InputError(f"'{name}' does not define {missing}.")
    return Spec(kind, name, target)


def split_entry(kind: str, entry: Any, folder: Path) -> tuple[Spec, dict[str, Any]]:
    """The component that an entry uses, and its other keys."""
    values = dict(entry) if isinstance(entry, Mapping) else {"use": entry}
    if "use" not in values:
        raise InputError(f"The key 'use' is missing: it names the {catalogue.SINGULAR[kind]}.")
    return _locate(kind, values.pop("use"), folder), values


def parameters_for(spec: Spec) -> dict[str, Parameter]:
    """The keys that it takes. An object that is built already takes only the core's options."""
    if isinstance(spec.target, str | type):
        return parameters_of(spec.cls)
    return fields_of(spec.cls.options, is_option=True) if spec.cls.options else {}


def specify(kind: str, entry: Any, folder: Path = Path()) -> Spec:
    """Check a name, a class, or a table of `use` and parameters."""
    spec, values = split_entry(kind, entry, folder)
    parameters = parameters_for(spec)
    label = Parameter("as", str | None).coerce(values.pop("as")) if "as" in values else None
    other = values.pop(THEOREM, None) if kind == "learners" and THEOREM not in parameters else None
    written: dict[str, Any] = {}
    arguments: dict[str, Any] = {}
    options: dict[str, Any] = {}
    for key, value in values.items():
        if key not in parameters and ANY_OTHER not in parameters:
            hint = suggestion(key, parameters) if parameters else "It takes none."
            if kind == "learners" and key in _sequence_options():
                hint = "That key belongs to the sequence."
            elif key in (
                "question",
                "description",
                "answer_by",
                "horizon",
                "repeats",
                "seed",
                "rank_by",
                "checkpoints",
            ):
                hint = "A key of the whole suite must stand above its first [[table]]."
            raise InputError(f"'{spec.name}' has no parameter '{key}'. {hint}")
        parameter = parameters.get(key) or replace(parameters[ANY_OTHER], name=key)
        written[key], checked = _check(parameter, value, folder)
        (options if parameter.is_option else arguments)[key] = checked
    for name, parameter in parameters.items():
        if parameter.default is REQUIRED and name not in values:
            raise InputError(f"'{spec.name}' needs the key '{name}', {parameter.description}.")
    if check_together := getattr(spec.cls, "check_parameters", None):
        check_together(built(arguments))
    for name in parameters.keys() - values.keys():
        if parameters[name].default_paths:
            default = parameters[name].coerce(parameters[name].default)
            arguments[name] = _with_paths(default, lambda path: _absolute(path, Path()))
    spec = replace(spec, written=written, arguments=arguments, options=options, label=label)
    return spec if other is None else judged_as(spec, other, folder)


def judged_as(learner: Spec, other: Any, folder: Path = Path()) -> Spec:
    """A learner with another's claims in place of its own. They share like-named parameters."""
    theirs, keys = split_entry("learners", other, folder)
    own = {
        name: each.default
        for name, each in parameters_for(learner).items()
        if isinstance(each.default, int | float) and not each.is_option
    }
    own |= {key: learner.written[key] for key in learner.arguments.keys() & learner.written.keys()}
    shared = {key: own[key] for key in own.keys() & parameters_for(theirs).keys()}
    entry = other if isinstance(other, Mapping) else {"use": other}
    theorem = specify("learners", shared | dict(entry), folder)
    if not theorem.claims:
        raise InputError(f"'{theorem.name}' states no theorem to judge by.")
    if theorem.cls.setting != learner.cls.setting:
        settings = (
            f"of the {theorem.cls.setting} setting, and '{learner.name}' of {learner.cls.setting}"
        )
        raise InputError(f"'{theorem.name}' is {settings}, so its theorem cannot judge it.")
    shown = {"use": theorem.name, **keys} if keys else theorem.name
    return replace(
        learner,
        written=learner.written | {THEOREM: shown},
        options=learner.options | {THEOREM: theorem},
    )


def _sequence_options() -> set[str]:
    """The keys that the sequences of any installed setting share."""
    games = (row for each in catalogue.loadable("settings").values() for row in each.games)
    bases = (b for _, bases, _ in games for b in (bases if isinstance(bases, tuple) else [bases]))
    return {key for base in bases if base.options for key in fields_of(base.options)}


def load_kernel(name: str, **parameters: Any) -> Kernel:
    """An installed kernel, with the keys that a suite would give it."""
    kernel: Kernel = specify("kernels", {"use": name, **parameters}).build()
    return kernel


def load_loss(name: str, **parameters: Any) -> Loss:
    """An installed loss, with the keys that a suite would give it."""
    loss: Loss = specify("losses", {"use": name, **parameters}).build()
    return loss


def _check(parameter: Parameter, value: Any, folder: Path) -> tuple[Any, Any]:
    """A value as the results show it, and as the constructor gets it."""
    if (kind := parameter.component_kind) and value is not None:
        if isinstance(value, BASES[kind]) and kind != "learners":
            return type(value).__name__, value
        try:
            inner = specify(kind, value, folder)
        except InputError as error:
            raise type(error)(f"In '{parameter.name}': {error}") from error
        shown = {"use": inner.name, **inner.written} if isinstance(value, Mapping) else inner.name
        return shown, inner
    if type in parameter.alternatives and value is not None:
        model = _locate("models", value, folder)
        return model.name, model
    checked = parameter.coerce(value)
    if isinstance(checked, Path):
        place = data_files.found_again(str(value), folder) or _absolute(checked, folder)
        return str(value), _existing(parameter.name, place)

    def inside(path: Path) -> Path:
        """A path in a list or table may also be relative to the working folder."""
        places = [_absolute(path, each) for each in (folder, Path())]
        place = data_files.found_again(str(path), folder) or next(filter(Path.exists, places), None)
        return _existing(parameter.name, place or places[0])

    return _with_paths(checked, str), _with_paths(checked, inside)


def _existing(key: str, path: Path) -> Path:
    if not path.exists():
        near = [each.name for each in path.parent.glob("*")]
        hint = suggestion(path.name, near) if near else ""
        raise InputError(f"'{key}': there is no file {path}. {hint}".strip())
    limits.require_at_most(
        path.stat().st_size, limits.FILE_BYTES, f"The size of {path.name} in bytes"
    )
    return path
