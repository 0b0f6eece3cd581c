"""A suite: its question, and every learner against every sequence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product, starmap
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le

from bench_core import limits
from bench_core.contracts.parameters import Count
from bench_core.contracts.setting import Setting
from bench_core.contracts.usual_columns import IN_EVERY_SUMMARY
from bench_core.errors import InputError, suggestion
from bench_core.registry.pairing import pairing_of
from bench_core.registry.parameters import Parameter
from bench_core.registry.specs import Spec, specify, split_entry
from bench_core.suite import files, found_games
from bench_core.suite.runs import Run
from bench_core.suite.sweeps import combinations, size_of
from bench_core.text import label

KEYS = {
    "question": str,
    "description": str,
    "horizon": Annotated[int, Ge(1), Le(limits.HORIZON)],
    "repeats": Count,
    "seed": Annotated[int, Ge(0), Le(limits.SEED)],
    "rank_by": str,
    "checkpoints": Annotated[int, Ge(2), Le(limits.CHECKPOINTS)] | Literal["all"],
}
_PARAMETERS = {name: Parameter(name, annotation) for name, annotation in KEYS.items()}


def checked(key: str, value: Any) -> Any:
    """The value of a suite's top-level key, or of the flag or argument that overrides it."""
    return _PARAMETERS[key].coerce(value)


@dataclass(frozen=True)
class Suite:
    name: str
    learners: list[Spec]
    sequences: list[tuple[Spec, int | None]]
    """Each with a horizon, or None for its own length."""
    question: str = ""
    description: str = ""
    rank_by: str | None = None
    repeats: int = 1
    seed: int = 0
    checkpoints: int | str | None = None
    is_as_written: bool = True
    """No flag changed who plays or on what, so the description applies."""

    @cached_property
    def settings(self) -> list[Setting]:
        """Those in which its games are played."""
        pairs = product({s.cls for s in self.learners}, {s.cls for s, _ in self.sequences})
        found = {
            each.setting.name: each.setting for each in filter(None, starmap(pairing_of, pairs))
        }
        return [found[name] for name in sorted(found)]

    def runs(self) -> list[Run]:
        measured = frozenset({self.rank_by} - {*IN_EVERY_SUMMARY} if self.rank_by else ())
        return [
            Run(learner, sequence, horizon, self.seed, repeat, measured, self.checkpoints)
            for sequence, horizon in self.sequences
            for learner in self.learners
            for repeat in range(self.repeats)
        ]


def load_suite(
    source: str | Path | Mapping[str, Any],
    learners: Sequence[str] = (),
    sequences: Sequence[str] = (),
    **overrides: Any,
) -> Suite:
    """Read and check a suite. Named learners or sequences replace its own; see `_select`."""
    overrides = {
        key: value for key, value in overrides.items() if value is not None and np.size(value)
    }
    for key, value in overrides.items():
        for each in _listed(key, value):
            checked(key, each)
    if isinstance(source, Mapping):
        document, name, folder, origin = dict(source), "suite", Path(), "The suite"
    else:
        with _unusable_as_input(f"The suite {str(source)[:200]!r}"):
            file, name = files.locate(source)
            document, folder, origin = files.read(file), file.parent, str(file)
    document |= overrides
    with _within(origin):
        for key in document:
            if key not in (known := [*KEYS, "learners", "sequences"]):
                raise InputError(f"There is no key '{key}'. {suggestion(key, known)}")
        settings = {k: checked(k, v) for k, v in document.items() if k in KEYS and k != "horizon"}
        horizons = _horizons(document.get("horizon"))

    learner_entries = _select("learners", document, learners, folder, origin)
    sequence_entries = []
    for place, entry, base in _select("sequences", document, sequences, folder, origin):
        with _within(place):
            if isinstance(use := entry.get("use"), str) and use == found_games.USE:
                learner_classes = [split_entry("learners", *e[1:])[0].cls for e in learner_entries]
                entry = found_games.rebuilt(entry, learner_classes, base)
            own = _horizons(entry.pop("horizon")) if "horizon" in entry else horizons
        sequence_entries.append(((place, entry, base), horizons if "horizon" in overrides else own))
    total = (
        sum(_size("learners", *each) for each in learner_entries)
        * sum(_size("sequences", *each) * len(lengths) for each, lengths in sequence_entries)
        * settings.get("repeats", 1)
    )
    with _within(origin):
        limits.require_at_most(total, limits.RUNS, "The number of runs")

    learner_specs = _distinct([s for each in learner_entries for s in _specs("learners", *each)])
    swept = [(s, lengths) for each, lengths in sequence_entries for s in _specs("sequences", *each)]
    sequence_specs = [
        (spec, horizon)
        for spec, (_, lengths) in zip(_distinct([s for s, _ in swept]), swept, strict=True)
        for horizon in lengths
    ]
    suite = Suite(
        name,
        list({(spec.name, spec.params_json): spec for spec in learner_specs}.values()),
        list({(spec.name, spec.params_json, h): (spec, h) for spec, h in sequence_specs}.values()),
        **settings,
        is_as_written=not (learners or sequences),
    )
    if suite.rank_by and suite.rank_by not in (choices := rank_choices(suite.settings)):
        hint = suggestion(suite.rank_by, choices)
        raise InputError(f"{origin}: 'rank_by' cannot be '{suite.rank_by}' here. {hint}")
    return suite


def rank_choices(settings: Iterable[Setting]) -> list[str]:
    own = (name for each in settings for name in (*each.view.columns, *each.view.rank_by))
    return list(dict.fromkeys([*IN_EVERY_SUMMARY, *own]))


@contextmanager
def _within(place: str) -> Iterator[None]:
    """Errors name this place."""
    with _unusable_as_input(place):
        try:
            yield
        except InputError as error:
            raise InputError(f"{place}: {error}") from error


@contextmanager
def _unusable_as_input(place: str) -> Iterator[None]:
    """Python refuses a path, number or nesting beyond its limits with errors of its own."""
    try:
        yield
    except InputError:
        raise
    except RecursionError:
        raise InputError(f"{place}: its lists or tables are nested too deeply.") from None
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"{place} cannot be used: {str(error)[:200]}") from error


def _listed(key: str, value: Any) -> list[Any]:
    return (
        list(value)
        if key == "horizon" and isinstance(value, list | tuple | range | np.ndarray)
        else [value]
    )


def _horizons(value: Any) -> list[int | None]:
    if value is not None and not _listed("horizon", value):
        raise InputError("'horizon' is an empty list, which would give no runs.")
    return (
        [None]
        if value is None
        else [checked("horizon", each) for each in _listed("horizon", value)]
    )


def _select(
    kind: str, document: Mapping[str, Any], names: Sequence[str], folder: Path, origin: str
) -> list[tuple[str, dict[str, Any], Path]]:
    """Entries, each with its place and the folder of its files.

    A name keeps the suite's entries that use it, or else adds that component with its defaults.
    """
    written = document.get(kind, [])
    if not isinstance(written, list) or not (written or names):
        raise InputError(f"{origin}: '{kind}' must be one or more [[{kind}]] tables.")
    entries = [
        (
            f"{origin}, [[{kind}]] {number}",
            dict(entry) if isinstance(entry, Mapping) else {"use": entry},
            folder,
        )
        for number, entry in enumerate(written, start=1)
    ]
    chosen = []
    for name in names:
        matching = [entry for entry in entries if name in _names(entry[1])]
        chosen += matching or [(f"--{kind.removesuffix('s')}", {"use": name}, Path())]
    return chosen or entries


def _names(entry: Mapping[str, Any]) -> list[str]:
    return [name for name in (entry.get("use"), entry.get("as")) if isinstance(name, str)]


def _size(kind: str, place: str, entry: Any, folder: Path) -> int:
    with _within(place):
        return size_of(kind, entry, folder)


def _specs(kind: str, place: str, entry: Any, folder: Path) -> list[Spec]:
    with _within(place):
        specs = [specify(kind, each, folder) for each in combinations(kind, entry, folder)]
        return _told_apart(list({spec.params_json: spec for spec in specs}.values()))


def _told_apart(specs: list[Spec]) -> list[Spec]:
    """In a sweep, the name that `as` gives is followed by the values that vary."""
    if len(specs) == 1 or not specs[0].label:
        return specs
    swept = [
        k for k, value in specs[0].written.items() if any(s.written[k] != value for s in specs)
    ]
    return [replace(s, label=label(str(s.label), {k: s.written[k] for k in swept})) for s in specs]


def _distinct(specs: list[Spec]) -> list[Spec]:
    """Objects of one class are numbered, and two components may not share a label."""
    objects: dict[str, list[int]] = defaultdict(list)
    numbered, owners = [], dict[str, Any]()
    for spec in specs:
        if not isinstance(spec.target, str | type):
            if id(spec.target) not in (seen := objects[spec.name]):
                seen.append(id(spec.target))
            if place := seen.index(id(spec.target)):
                spec = replace(spec, name=f"{spec.name} {place + 1}")
        identity = spec.name, spec.params_json
        if spec.label and owners.setdefault(spec.label, identity) != identity:
            raise InputError(f"Two {spec.kind} are both shown as '{spec.label}'.")
        numbered.append(spec)
    return numbered
