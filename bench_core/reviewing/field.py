"""The suite of a review: a learner and all its rivals, each tuned, on a standard set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench_core.checks.opponents import standard_sequences
from bench_core.errors import InputError
from bench_core.registry import catalogue, pairing
from bench_core.registry.specs import Spec, parameters_for
from bench_core.suite import files
from bench_core.suite.entries import (
    TUNE,
    declared_candidates,
    sequence_class,
    tuned_if_it_can_be,
    whole_field,
)
from bench_core.suite.loading import load_suite
from bench_core.suite.plan import Suite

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
    classes = [sequence_class(each, folder) for each in document["sequences"]]
    refusals = [pairing.why_not(learner.cls, cls) for cls in classes]
    playable = [each for each, why in zip(document["sequences"], refusals, strict=True) if not why]
    if not playable or (sequences and len(playable) < len(sequences)):
        why = next(filter(None, refusals), "it has no standard sequence")
        raise InputError(f"{why}. Name a sequence that it can play with --sequence.")
    values = declared_candidates(parameters_for(learner), given=entry) | dict(tune)
    rivals = _rivals(learner, [c for c, why in zip(classes, refusals, strict=True) if not why])
    own = {**entry, **{key: {TUNE: list(each)} for key, each in values.items()}}
    document |= {
        "question": f"Where does {learner.name} stand?",
        "description": "",
        "seed": seed,
        "learners": [own, *rivals],
        "sequences": playable,
    }
    suite = load_suite(document, sequences_in=folder)
    # The review itself says where a choice lies at the edge of its grid.
    return replace(suite, tunings=[each._replace(is_written_out=False) for each in suite.tunings])


def _rivals(learner: Spec, sequences: list[Any]) -> list[dict[str, Any]]:
    """Those of the whole field that play the same game, and so are told as much as it is."""
    own = [each for each in sequences if each.setting == learner.cls.setting] or sequences

    def games(cls: Any) -> set[tuple[Any, str]]:
        return {(each, f.setting.name) for each in own if (f := pairing.pairing_of(cls, each))}

    played = games(learner.cls)
    return [
        tuned_if_it_can_be(name)
        for name in whole_field(own)
        if name != learner.name and played & games(catalogue.find("learners", name).load())
    ]


def _standard_set(learner: Spec) -> tuple[dict[str, Any], Path]:
    """The suite `standard-SETTING` and its folder, or else the setting's standard sequences."""
    name = f"standard-{learner.cls.setting}"
    for entry in (each for each in catalogue.entries("suites") if each.name == name):
        file = files.file_of(entry.load())
        document = files.read(file)
        classes = (sequence_class(each, file.parent) for each in document["sequences"])
        if pairing.setting_of(learner.cls) in map(pairing.setting_of, classes):  # no namesake's
            return document, file.parent
    own = standard_sequences(learner.cls)
    own = [each for each in own if each.cls.setting == learner.cls.setting] or own
    return {"repeats": _REPEATS, "sequences": [_entry(each) for each in own]}, Path()


def _entry(spec: Spec) -> dict[str, Any]:
    return {"use": spec.target, **spec.written}
