"""What every game has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bench_core import clock
from bench_core.compiler.players import Players, contract_of
from bench_core.compiler.recorder import Recorder
from bench_core.contracts.claims import Claim
from bench_core.contracts.problem import Problem
from bench_core.contracts.quantity import Quantity
from bench_core.contracts.trace import Trace
from bench_core.errors import FoulPlay, describe
from bench_core.game.alongside import GamesAlongside
from bench_core.game.blocks import checkpoints, spaced_rounds
from bench_core.game.delay import delayed
from bench_core.game.match import Match
from bench_core.records import changed
from bench_core.stacking import Reason, agreed

Columns = dict[str, np.ndarray]
"""Arrays of one length, by name."""


class Block(NamedTuple):
    """Some consecutive rounds, once they are played."""

    trace: Trace
    """What a theorem can read. It needs `rounds`; each array has an entry for each round."""
    reported: Mapping[str, np.ndarray]
    """What the curves show, at the trace's rounds. The last values become the run's totals."""
    judged: np.ndarray | None = None
    """The positions of the rounds whose comparator is known, if that is not all of them."""


@dataclass(frozen=True)
class FinalBound:
    """A claim, as `Game.for_claim` is handed it.

    Called with a trace, it gives the claim's last limit there, and the names that it read.
    """

    claim: Claim
    evaluate: Callable[[Trace], tuple[float, set[str]]]

    def __call__(self, trace: Trace) -> tuple[float, set[str]]:
        return self.evaluate(trace)


class Game(ABC):
    """The order of turns and the scoring of one setting. Write `blocks`.

    Once built, it has the `learner` that plays and a `twin` that never does and states the theorem.
    Set `failed_hypothesis` to a reason if the data break an assumption that the game checks.
    Set `untested_hypothesis` if it checked only a part, and a violation is then `undecided`.
    """

    quantity_label: str | None = None
    """Set where the theorem's quantities are not the ones in the result's columns."""
    on_demand: ClassVar[tuple[str, ...]] = ()
    """Costly names in the trace. Each is a column if a bound reads it or a suite ranks by it."""
    hides_draws: ClassVar[bool] = False
    """An adversary is never shown a move that the learner may have drawn in this round."""
    moves: ClassVar[tuple[str, ...]] = ("plays", "paid", "losses")
    """The names in the trace that hold the game itself, which `play` can record."""
    knows_every_round: ClassVar[bool] = False
    """Outside a block's `judged` rounds, the trace has NaN for whatever is unknown."""
    toolkit_quantities: Mapping[str, Quantity] = MappingProxyType({})
    """Records of what a base class measures, which its settings then need not declare."""
    plays_batches: ClassVar[bool] = False
    """One instance can play several matches, on arrays whose first axis has an entry for each:
    see `Match.batch`. It is not inherited: each class must say so itself."""

    def __init_subclass__(cls, **keys: Any) -> None:
        super().__init_subclass__(**keys)
        cls.plays_batches = vars(cls).get("plays_batches", False)

    def __init__(self, match: Match, problem: Problem | None = None) -> None:
        """`problem` is what the learner is told: by default the dimension and the horizon."""
        self.match, self.sequence = match, match.sequence
        self.problem = changed(
            problem or Problem(self.sequence.dimension, match.rounds),
            setting=self.sequence.setting,
            switches=self.sequence.switches,
            delay=min(match.options.get("delay", 0), problem.horizon if problem else match.rounds),
        )
        self.dimension, self.horizon = self.problem.dimension, self.problem.horizon
        self.twin, self.learner = self.new_twin(), self.new_learner()
        self._games_alongside = GamesAlongside(self) if match.alongside else None
        self._recorder: Recorder | None = None
        self.failed_range: Reason = None
        self.failed_hypothesis: str | None = None
        self.untested_hypothesis: str | None = None
        self._stand_in = self._new_stand_in()
        self.stopwatch = clock.Stopwatch()
        self._cursor = np.zeros(1, dtype=np.int64)

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """Play the game."""

    def new_learner(self) -> Any:
        """Another copy of the learner, as it is before round 1."""
        return self.match.make_learner(changed(self.problem, rng=self.match.learner_rng()))

    def new_twin(self) -> Any:
        """An instance that states the theorem: of the learner, or of the one it is judged as."""
        make = self.match.make_twin or self.match.make_learner
        return make(changed(self.problem, rng=self.match.learner_rng()))

    def late_learner(self) -> Any:
        """Under a `delay`: the entrant that plays for the learner, and holds its feedback back."""
        return delayed(self.learner, self.problem.delay, self.dimension)

    def _new_stand_in(self) -> Any:
        return self.late_learner() if self.problem.delay else None

    # The constructor sets these three. A game alongside builds its own only if they are needed.
    learner: Any = cached_property(lambda self: self.new_learner())
    twin: Any = cached_property(lambda self: self.new_twin())
    _stand_in: Any = cached_property(_new_stand_in)

    def record_attributes(self, names: set[str]) -> Recorder:
        """From now on, copy these attributes of the learner after each of its predictions."""
        self._recorder = Recorder(names, self.horizon)
        self.seat(self.learner)
        return self._recorder

    def seat(self, learner: Any) -> None:
        """Let another learner play from now on, such as a new copy for each series."""
        self.learner = learner
        vars(self).pop("players", None)
        if self._recorder and isinstance(learner, self.match.learner_class):
            self._recorder.watch(learner, vars(contract_of(type(learner)))["__abstractmethods__"])

    @property
    def is_adaptive(self) -> bool:
        """Whether the sequence answers the learner's moves."""
        return not hasattr(self.sequence, "block")

    @property
    def exposes_draws(self) -> bool:
        """Whether an adversary has answered moves that the learner drew at random."""
        if self.hides_draws or not self.is_adaptive:
            return False
        lucks = [match.luck for match in self.match.batch]
        return agreed([luck.has_drawn("learner") or "learner" in luck.unseen for luck in lucks])

    @property
    def shows_present_move(self) -> bool:
        """Whether an adversary sees the move of the round that it answers, and not the last one."""
        return True

    def entrants(self) -> list[Any]:
        """Whom a loop takes as its first arguments: the learner, and then an adversary."""
        learner = self._stand_in or self.learner
        return [learner, self.sequence] if self.is_adaptive else [learner]

    @cached_property
    def players(self) -> Players:
        """The entrants, compiled if they all ask to be."""
        return Players(*self.entrants(), allow_compiling=self.match.allow_compiling)

    @property
    def is_compiled(self) -> bool:
        return self.players.compiled

    def learner_as_played(self) -> Any:
        """The learner, with the attributes that it has now, also if it played compiled."""
        if "players" in vars(self):
            self.players.write_back()
        return self.learner

    def play(self, loop: Callable[..., Any], start: int, *arguments: Any) -> None:
        """Call an `accelerated` loop with the entrants, a cursor and the arguments, on the clock.

        The loop sets `cursor[0]` to its position in the block, so that a fault names its round.
        In a batch it is called for each match, with that one's row of each array.
        """
        if self._games_alongside:
            self._games_alongside.play(loop, arguments)
            return
        players, self._cursor[0] = self.players, 0
        with report_as_foul(lambda: f"round {start + self._cursor[0] + 1}"), self.stopwatch:
            players.run(loop, self._cursor, *arguments)

    def room_for(self, name: str, rounds: int, width: int) -> np.ndarray:
        """A matrix for a loop to `note` moves in. It has no rows unless this name is wanted."""
        rows = rounds if name in self.match.measured else 0
        return np.empty((*self.match.batch_shape, rows, width))

    def checkpoints(self) -> np.ndarray | None:
        """The rounds to keep in the curves; None for every round that is judged."""
        wanted = self.match.checkpoints
        return spaced_rounds(self.horizon, wanted) if wanted else checkpoints(self.horizon)

    def quantity(self, claim: Claim, is_per_expert: bool) -> str:
        """The name of what a claim limits, given whether its bound has a column per expert."""
        return "expert_regret" if is_per_expert and claim.quantity == "regret" else claim.quantity

    def for_claim(self, final_bound: FinalBound) -> Callable[[Block], Block] | None:
        """For a game whose blocks depend on the theorem, as when it may choose its comparator.

        It is called after the first block for each claim, which is `final_bound.claim`.
        Return what restates any block for the claim, or raise `NotApplicable`.
        """
        return None

    def guides(self, rounds: np.ndarray) -> Columns:
        """Curves at these rounds that do not depend on the learner: by default, any `floor`."""
        floors = (each.floor(rounds) for each in (self.sequence, *self.match.sequences[1:]))
        curves = (None if each is None else np.full(len(rounds), each, float) for each in floors)
        return {} if (floor := self.match.stack(curves)) is None else {"floor": floor}

    def totals(self) -> dict[str, Any]:
        """The setting's own columns, once the game is over."""
        return {}

    def notes(self) -> dict[str, float]:
        """The learner's own account of its work, which never replaces a column of the referee's."""
        return {}

    def tables(self) -> dict[str, Columns]:
        """Columns of numbers for the view's charts, by table, once the game is over."""
        return {}


@contextmanager
def report_as_foul(moment: Callable[[], str]) -> Iterator[None]:
    """Turn any error inside into a `FoulPlay` that says when it happened."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise FoulPlay(f"{moment()}: {describe(error)}") from error
