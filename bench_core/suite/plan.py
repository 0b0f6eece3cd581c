"""A suite: its question, and every learner against every sequence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product, starmap
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from annotated_types import Ge, Le

from bench_core import limits
from bench_core.contracts.parameters import Count
from bench_core.contracts.setting import Setting
from bench_core.contracts.stored_columns import IN_EVERY_SUMMARY
from bench_core.registry.pairing import pairing_of
from bench_core.registry.parameters import Parameter
from bench_core.registry.specs import Spec
from bench_core.suite.runs import Run

KEYS = {
    "question": str,
    "description": str,
    "answer_by": Literal["sequence", "worst-case", "bound", "sweep"],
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


class Tuning(NamedTuple):
    """A learner whose parameters are still to be chosen. The suite lists its first candidate."""

    candidates: list[Spec]
    keys: list[str]
    is_written_out: bool
    """The suite gives the values, and not the learner's own annotations."""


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
    tunings: Sequence[Tuning] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    """What kind of data each sequence is, by its name and parameters."""
    answer_by: str | None = None
    file: Path | None = None
    """What it was read from."""
    warnings: Sequence[str] = ()
    """What was warned of before it is played."""

    def tag_of(self, sequence: Spec) -> str | None:
        return self.tags.get(f"{sequence.name} {sequence.params_json}")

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


def rank_choices(settings: Iterable[Setting]) -> list[str]:
    own = (name for each in settings for name in (*each.quantities, *each.view.ranked_by))
    return list(dict.fromkeys([*IN_EVERY_SUMMARY, *own]))
