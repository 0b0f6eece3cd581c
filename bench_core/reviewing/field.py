"""The suite of a review: a learner and all its rivals, each tuned, on a standard set."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bench_core.checks.opponents import standard_sequences
from bench_core.errors import InputError
from bench_core.registry import catalogue, pairing
from bench_core.registry.specs import Spec, parameters_for, split_entry
from bench_core.suite import files
from bench_core.suite.entries import ALL, TUNE, declared_candidates
from bench_core.suite.plan import Suite, load_suite

_REPEATS = 10


def field_suite(
    learner: Spec,
    entry: Mapping[str, Any],
    tune: Mapping[str, Sequence[Any]],
    sequences: Sequence[Any],
    seed: int,
) -> Suite:
    """The learner comes first. Its given parameters stay, and the rest are tuned like a rival's."""
    document: dict[str, Any] = {"repeats": _REPEATS, "sequences": list(sequences)}
    document, folder = (document, Path()) if sequences else _standard_set(learner)
    classes = [split_entry("sequences", each, folder)[0].cls for each in document["sequences"]]
    refusals = [pairing.why_not(learner.cls, cls) for cls in classes]
    playable = [each for each, why in zip(document["sequences"], refusals, strict=True) if not why]
    if not playable or (sequences and len(playable) < len(sequences)):
        why = next(filter(None, refusals), "it has no standard sequence")
        raise InputError(f"{why}. Name a sequence that it can play with --sequence.")
    values = declared_candidates(parameters_for(learner), given=entry) | dict(tune)
    own = {**entry, **{key: {TUNE: list(each)} for key, each in values.items()}}
    document |= {
        "question": f"Where does {learner.name} stand?",
        "description": "",
        "seed": seed,
        "learners": [own, {"use": ALL, TUNE: True}],
        "sequences": playable,
    }
    return load_suite(document, sequences_in=folder)


def _standard_set(learner: Spec) -> tuple[dict[str, Any], Path]:
    """The suite `standard-SETTING` and its folder, or else the setting's standard sequences."""
    name = f"standard-{learner.cls.setting}"
    if any(entry.name == name for entry in catalogue.entries("suites")):
        file = files.file_of(catalogue.find("suites", name).load())
        return files.read(file), file.parent
    own = standard_sequences(learner.cls)
    own = [each for each in own if each.cls.setting == learner.cls.setting] or own
    return {"repeats": _REPEATS, "sequences": [_entry(each) for each in own]}, Path()


def _entry(spec: Spec) -> dict[str, Any]:
    return {"use": spec.target, **spec.written}
