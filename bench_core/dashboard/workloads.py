"""The fixed data of the dashboard. It never changes: other data takes a new benchmark name."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from bench_core.checks.kernels import random_graph
from bench_core.checks.opponents import standard_sequences
from bench_core.contracts.arrays import as_examples
from bench_core.contracts.setting import Setting
from bench_core.errors import CannotPlay
from bench_core.registry.pairing import pairing_of
from bench_core.registry.specs import Spec
from bench_core.runner.one_run import game_for
from bench_core.runner.single import single_run
from bench_core.suite.runs import Run
from bench_core.text import counted

_ROUNDS = 5_000


def games_for(learner: Spec, setting: Setting | None) -> Iterator[Run]:
    """A learner is measured on the first that it can play: its setting's own come first."""
    if setting and setting.workloads:
        yield from (single_run(learner, sequence, None) for sequence in setting.workloads())
    yield from (single_run(learner, each, _ROUNDS) for each in standard_sequences(learner.cls))


def described(learner: Spec, setting: Setting | None) -> str | None:
    """The game that a learner is measured on, in a few words."""
    for run in games_for(learner, setting):
        if not (found := pairing_of(learner.cls, run.sequence.cls)):
            continue
        with suppress(CannotPlay):
            game, view = game_for(run), found.setting.view
            sizes = [counted(game.match.rounds, view.rounds_count)]
            if game.dimension:
                sizes.append(counted(game.dimension, view.dimension_counts))
            data = run.sequence.name if run.horizon else "seeded random data"
            return f"{data} ({', '.join(sizes)})"
    return None


def sample_of(objects: str) -> Any:
    rng = np.random.default_rng(0)
    if objects == "graphs":
        return as_examples([random_graph(rng, 15) for _ in range(200)])
    if objects == "strings":
        return as_examples(["".join(rng.choice(list("ACGT"), 100)) for _ in range(300)])
    return rng.normal(size=(1_000, 20))
