"""Reading a suite's file or dict, checking it, and expanding its sweeps."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bench_core import limits
from bench_core.errors import InputError, recording_warnings, suggestion
from bench_core.registry.parameters import checked_value
from bench_core.registry.specifying import specify, split_entry
from bench_core.registry.specs import Spec
from bench_core.suite import entries, files, found_games
from bench_core.suite.plan import ATTACK, KEYS, Suite, Tuning, checked, key_of, rank_choices
from bench_core.suite.sweeps import combinations, size_of
from bench_core.text import label

Entry = tuple[str, dict[str, Any], Path]
"""A table of the suite, with its place for messages and the folder of its files."""


def load_suite(
    source: str | Path | Mapping[str, Any],
    learners: Sequence[str] = (),
    sequences: Sequence[str] = (),
    sequences_in: Path | None = None,
    **overrides: Any,
) -> Suite:
    """Read and check a suite. Named learners or sequences replace its own; see `_select`.

    `sequences_in` is the folder of the sequences' files, if that is not the suite's own.
    """
    with recording_warnings() as warned:
        suite = _read(source, learners, sequences, sequences_in, overrides)
    return replace(suite, warnings=tuple(warned))


def _read(
    source: str | Path | Mapping[str, Any],
    learners: Sequence[str],
    sequences: Sequence[str],
    sequences_in: Path | None,
    overrides: Mapping[str, Any],
) -> Suite:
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
    if "repeats" in overrides:
        document.pop("interpreted_rounds", None)
    with _within(origin):
        for key in document:
            if key not in (known := [*KEYS, "learners", "sequences", ATTACK]):
                raise InputError(f"There is no key '{key}'. {suggestion(key, known)}")
        settings = {k: checked(k, v) for k, v in document.items() if k in KEYS and k != "horizon"}
        horizons = _horizons(document.get("horizon"))

    learner_entries = _select("learners", document, learners, folder, origin)
    sequence_entries, tags, repeats = [], {}, {}
    for place, entry, base in _select(
        "sequences", document, sequences, sequences_in or folder, origin
    ):
        with _within(place):
            if isinstance(use := entry.get("use"), str) and use == found_games.USE:
                learner_classes = [split_entry("learners", *e[1:])[0].cls for e in learner_entries]
                entry = found_games.rebuilt(entry, learner_classes, base)
            own = _horizons(entry.pop("horizon")) if "horizon" in entry else horizons
            if "repeats" in entry and not entries.has_parameter("repeats", entry, base):
                repeats[place] = overrides.get("repeats", checked("repeats", entry.pop("repeats")))
            if (tag := entry.pop(entries.TAG, None)) is not None:
                tags[place] = checked_value(entries.TAG, str, tag)
        sequence_entries.append(((place, entry, base), horizons if "horizon" in overrides else own))
    learner_entries = _with_whole_field(learner_entries, [each for each, _ in sequence_entries])
    grids = [_grid(*each) for each in learner_entries]
    total = sum(
        _size("learners", *each) * math.prod(map(len, values.values()))
        for each, (values, _) in zip(learner_entries, grids, strict=True)
    ) * sum(
        _size("sequences", *each) * len(own) * repeats.get(each[0], settings.get("repeats", 1))
        for each, own in sequence_entries
    )
    with _within(origin):
        limits.require_at_most(total, limits.RUNS, "The number of runs")

    learner_specs, tunings = _learners(learner_entries, grids)
    swept = [(s, e[0], own) for e, own in sequence_entries for s in _specs("sequences", *e)]
    sequence_specs = [
        (spec, place, horizon)
        for spec, (_, place, lengths) in zip(_distinct([s for s, *_ in swept]), swept, strict=True)
        for horizon in lengths
    ]
    suite = Suite(
        name,
        learner_specs,
        list({(key_of(spec), h): (spec, h) for spec, _, h in sequence_specs}.values()),
        **settings,
        is_as_written=not (learners or sequences),
        file=None if isinstance(source, Mapping) else file,
        tunings=tunings,
        tags={key_of(spec): tags[place] for spec, place, _ in sequence_specs if place in tags},
        own_repeats={(key_of(s), h): repeats[p] for s, p, h in sequence_specs if p in repeats},
    )
    if ATTACK in document and suite.settings:
        with _within(f"{origin}, [{ATTACK}]"):
            played = sorted(
                suite.settings, key=lambda s: s.name != suite.sequences[0][0].cls.setting
            )
            suite = replace(suite, attack=entries.attack_of(document[ATTACK], played, overrides))
    if suite.rank_by and suite.rank_by not in (choices := rank_choices(suite.settings)):
        hint = suggestion(suite.rank_by, choices)
        raise InputError(f"{origin}: 'rank_by' cannot be '{suite.rank_by}' here. {hint}")
    return suite


def _with_whole_field(learners: list[Entry], sequences: list[Entry]) -> list[Entry]:
    """`all` stands for the installed learners that the suite does not name itself."""
    if not any(entries.means_all(entry) for _, entry, _ in learners):
        return learners
    classes = []
    for place, entry, base in sequences:
        with _within(place):
            classes.append(entries.sequence_class(entry, base))
    named = {name for _, entry, _ in learners for name in _names(entry)}
    has_delay = any(entry.get("delay") for _, entry, _ in sequences)
    expanded = []
    for place, entry, base in learners:
        if not entries.means_all(entry):
            expanded.append((place, entry, base))
            continue
        if other := entry.keys() - {"use", entries.TUNE, "setting"}:
            known = "no key but 'tune' and 'setting'"
            raise InputError(f"{place}: 'all' takes {known}, and has '{min(other)}'.")
        setting = checked_value("setting", str | None, entry.get("setting"))
        field = [n for n in entries.whole_field(classes, setting, has_delay) if n not in named]
        is_tuned = checked_value(entries.TUNE, bool, entry.get(entries.TUNE, False))
        for name in field:
            own = entries.tuned_if_it_can_be(name) if is_tuned else {"use": name}
            expanded.append((place, own, base))
    if not expanded:
        raise InputError(f"{learners[0][0]}: no installed learner can play these sequences.")
    return expanded


def _grid(place: str, entry: dict[str, Any], folder: Path) -> tuple[dict[str, list[Any]], bool]:
    """The values to tune among, and whether the entry itself lists any."""
    with _within(place):
        written = set(entry)
        values = entries.tuned_values(entry, folder)
        return values, bool(written & values.keys())


def _learners(
    listed: list[Entry], grids: list[tuple[dict[str, list[Any]], bool]]
) -> tuple[list[Spec], list[Tuning]]:
    """A sweep beside tuning gives a learner for each swept value, each with its own choice."""
    rows: list[tuple[list[Spec], Any]] = []
    for (place, entry, base), grid in zip(listed, grids, strict=True):
        columns = [_specs("learners", place, each, base) for each in entries.grid(entry, grid[0])]
        rows += [(list(row), grid) for row in zip(*columns, strict=True)]
    firsts = _distinct([candidates[0] for candidates, _ in rows])
    specs, tunings = {}, []
    for first, (candidates, (values, is_written)) in zip(firsts, rows, strict=True):
        specs[first.name, *(each.params_json for each in candidates)] = first
        if len(candidates) > 1:
            tunings.append(Tuning([first, *candidates[1:]], list(values), is_written))
    return list(specs.values()), tunings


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
) -> list[Entry]:
    """A name keeps the suite's entries that use it, or else adds it with its defaults."""
    written = document.get(kind, [])
    if kind == "learners" and isinstance(written, str) and written == entries.ALL:
        written = [written]
    if not isinstance(written, list) or not (written or names):
        raise InputError(f"{origin}: '{kind}' must be one or more [[{kind}]] tables.")
    own = [
        (
            f"{origin}, [[{kind}]] {number}",
            dict(entry) if isinstance(entry, Mapping) else {"use": entry},
            folder,
        )
        for number, entry in enumerate(written, start=1)
    ]
    chosen = []
    for name in names:
        matching = [entry for entry in own if name in _names(entry[1])]
        chosen += matching or [(f"--{kind.removesuffix('s')}", {"use": name}, Path())]
    return chosen or own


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
        if spec.is_built:
            if id(spec.target) not in (seen := objects[spec.name]):
                seen.append(id(spec.target))
            if place := seen.index(id(spec.target)):
                spec = replace(spec, name=f"{spec.name} {place + 1}")
        identity = spec.name, spec.params_json
        if spec.label and owners.setdefault(spec.label, identity) != identity:
            raise InputError(f"Two {spec.kind} are both shown as '{spec.label}'.")
        numbered.append(spec)
    return numbered
