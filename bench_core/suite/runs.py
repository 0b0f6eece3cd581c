"""One run's identity, and the code that it depends on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bench_core.registry.pairing import pairing_of
from bench_core.registry.specifying import specify
from bench_core.registry.specs import Spec
from bench_core.sources.dependencies import Sources, digest, sources_of


@dataclass(frozen=True)
class Run:
    learner: Spec
    sequence: Spec
    horizon: int | None
    seed: int
    repeat: int
    measured: frozenset[str] = frozenset()
    """Costly columns that the suite asks for."""
    checkpoints: int | str | None = None
    records: bool = False
    is_drawn: bool = True
    claim: Any = None
    """The name of the only claim to judge, or a `NoClaim`; None for all."""
    tries_compiling: bool = False
    """Compile the learner if numba can, although it does not ask for that."""

    @cached_property
    def pair(self) -> tuple[Any, ...]:
        """What all its repeats have in common."""
        learner, sequence = self.learner, self.sequence
        names = learner.name, learner.params_json, sequence.name, sequence.params_json
        return *names, self.horizon, self.seed

    @cached_property
    def id(self) -> str:
        return digest(*self.pair, self.repeat)

    def identity(self) -> dict[str, Any]:
        return {
            "learner": self.learner.name,
            "learner_params": self.learner.params_json,
            "sequence": self.sequence.name,
            "sequence_params": self.sequence.params_json,
            "repeat": self.repeat,
            "horizon": self.horizon,
            "seed": self.seed,
            "run_id": self.id,
            **self.labels(),
        }

    def labels(self) -> dict[str, str]:
        """The names that `as` gives, which change no result."""
        given = {"learner_label": self.learner.label, "sequence_label": self.sequence.label}
        return {column: label for column, label in given.items() if label}


def game_code_of(run: Run) -> Sources | None:
    """The source of a plugin's game. The core's own games count as part of the core."""
    found = pairing_of(run.learner.cls, run.sequence.cls)
    if not found or str(found.game).startswith("bench_core."):
        return sources_of()
    return sources_of(found.load())


def code_of(spec: Spec) -> Sources | None:
    parts = list(spec.parts())
    if usual_loss := getattr(spec.cls, "usual_loss", None):
        parts.append(specify("losses", usual_loss))
    models = [part.cls for part in parts if part.kind == "models"]
    return sources_of(*(part.cls for part in parts if part.kind != "models"), borrowed=models)
