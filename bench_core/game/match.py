"""A learner and a sequence that are about to meet."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bench_core.contracts.problem import Problem
from bench_core.contracts.quantity import Quantity
from bench_core.game.luck import Luck
from bench_core.limits import DEFAULT_HORIZON
from bench_core.stacking import stacked_in_turn


@dataclass(frozen=True)
class Match:
    """A learner and a sequence that are about to meet."""

    learner_class: type
    make_learner: Callable[[Problem], Any]
    learner_rng: Callable[[], np.random.Generator]
    sequence: Any
    """The sequence, already built."""
    luck: Luck
    """Knows who has drawn random numbers so far."""
    horizon: int | None
    """The horizon that the suite asked for, if any. `rounds` is the number to play."""
    repeat: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    """The suite's values for the keys that the two classes declare in their `options`."""
    allow_compiling: bool = True
    measured: frozenset[str] = frozenset()
    """Names in the trace that are known to be wanted, and must be measured from round 1."""
    checkpoints: int | str | None = None
    """How many rounds the curves keep, or "all"; None for the usual choice."""
    is_drawn: bool = True
    """False for a game that no figure will show, whose `tables` can leave out what is costly."""
    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    """What the setting declares of each thing that it measures."""
    make_twin: Callable[[Problem], Any] | None = None
    """Builds another learner, by whose theorems this one is judged."""
    alongside: tuple["Match", ...] = ()
    """For a game that `plays_batches`: the other matches, which have their own sequences."""
    before_playing: Callable[[int], object] = lambda rounds: None
    """Given its rounds as its turn comes in a batch, so that a hang or a crash is its own."""

    @property
    def batch(self) -> tuple["Match", ...]:
        """This match, and those alongside it."""
        return self, *self.alongside

    @property
    def batch_shape(self) -> tuple[int, ...]:
        """What the shapes of a game's arrays begin with: the number of matches, unless it is 1."""
        return (1 + len(self.alongside),) if self.alongside else ()

    @property
    def sequences(self) -> list[Any]:
        """That of each match in the batch."""
        return [match.sequence for match in self.batch]

    def stack(self, values: Iterable[Any]) -> Any:
        """From an array, or None, for each match in the batch to one for them all.

        Give it a generator, so that each is copied before a sequence can reuse its buffer.
        """
        each = iter(values)
        return stacked_in_turn(each, 1 + len(self.alongside)) if self.alongside else next(each)

    @property
    def rng(self) -> np.random.Generator:
        """The referee's own, for shuffles and draws. Like the sequence, it is every learner's.

        What a game's constructor draws from it arranges the sequence, and what is drawn later makes
        moves. A game that arranges its sequence later says so with `luck.note_draw("order")`.
        """
        return self.luck.referees

    @property
    def rounds(self) -> int:
        """The horizon, or the sequence's length if that is shorter."""
        length: int | None = self.sequence.length
        return min(self.horizon or length, length) if length else self.horizon or DEFAULT_HORIZON
