"""From runs' specs to their outcomes. A run depends on nothing but its specs and its seed."""

import warnings
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from bench_core import clock
from bench_core.contracts.problem import Problem, Setup
from bench_core.errors import (
    BenchWarning,
    CannotPlay,
    FoulPlay,
    RunsInterpreted,
    WideBracket,
    describe,
    warn,
)
from bench_core.game.base import Game
from bench_core.game.luck import Luck, Role, global_state
from bench_core.game.match import Match
from bench_core.limits import DEFAULT_HORIZON
from bench_core.records import changed
from bench_core.referee.batch import Batch
from bench_core.referee.judging import referee
from bench_core.referee.outcome import COLUMNS, OWN_TABLES, Outcome
from bench_core.referee.outcomes import Outcomes
from bench_core.registry import pairing
from bench_core.registry.specs import THEOREM, Spec, built
from bench_core.runner import compiled_guard, shared_state
from bench_core.seeding import Generator, generator_for
from bench_core.sources.own_randomness import OwnRandomness, own_randomness
from bench_core.stacking import Apart, agreed, columns_of, require_alone
from bench_core.suite.runs import Run


def generator(run: Run, role: str, spec: Spec) -> Generator:
    """A stream that depends on the class but not its parameters, so that sweeps are paired too."""
    name = zlib.crc32(f"{role} {spec.cls.__name__}".encode())
    return generator_for(name, run.repeat, run.seed)


def build_sequence(run: Run, luck: Luck | None = None) -> Any:
    if run.sequence.is_built:
        return run.sequence.build()
    rng = generator(run, "sequence", run.sequence)
    if luck:
        luck.watch("sequence", rng)
    delay = (run.sequence.options | run.learner.options).get("delay")
    return run.sequence.build(Setup(run.horizon or DEFAULT_HORIZON, rng, delay))


def match_for(
    run: Run, allow_compiling: bool = True, measured: frozenset[str] = frozenset()
) -> Match:
    """The run's players, with a newly built sequence."""
    return _Matchmaker([run], allow_compiling).match(run, measured)


class _Matchmaker:
    """Builds the players of a batch, and works out once what its runs have in common."""

    def __init__(
        self, runs: Sequence[Run], allow_compiling: bool, before_each: Callable[[Run], object] = id
    ) -> None:
        learner, sequence = runs[0].learner, runs[0].sequence
        for key in learner.options.keys() & sequence.options.keys():
            if learner.options[key] != sequence.options[key]:
                both = f"{learner.name} and {sequence.name} both set '{key}'"
                warn(f"{both}, and the learner's value is used.")
        found = pairing.pairing_of(learner.cls, sequence.cls)
        self._quantities = found.setting.records if found else {}
        self._options = sequence.options | _without_theorem(learner).options
        self._allow_compiling, self._before_each = allow_compiling, before_each
        unseen, has_fixed_seed = _own_dice(runs[0], found.load() if found else None)
        if unseen:
            require_alone(runs)
        self._new_luck = partial(
            Luck, unseen=unseen, has_fixed_seed=has_fixed_seed, watches_globals=len(runs) == 1
        )

    def match(self, run: Run, measured: frozenset[str]) -> Match:
        if not run.sequence.is_built:
            clock.begin_loading()
        luck = self._new_luck(partial(generator, run, "order", run.sequence))
        learner = run.learner
        match = Match(
            learner_class=learner.cls,
            make_learner=partial(_asking_to_compile, run) if run.tries_compiling else learner.build,
            make_twin=learner.theorem.build if learner.theorem else None,
            learner_rng=lambda: luck.watch("learner", generator(run, "learner", learner)),
            sequence=build_sequence(run, luck),
            horizon=run.horizon,
            repeat=run.repeat,
            checkpoints=run.checkpoints,
            options=built(self._options),
            allow_compiling=self._allow_compiling,
            measured=measured,
            is_drawn=run.is_drawn and not run.repeat,
            quantities=self._quantities,
            luck=luck,
            before_playing=partial(self._begin, run),
        )
        clock.begin_game(match.rounds)
        return match

    def _begin(self, run: Run, rounds: int) -> None:
        self._before_each(run)
        clock.begin_game(rounds)


def _without_theorem(learner: Spec) -> Spec:
    """Whose claims judge a learner is the referee's business, and no part of the game."""
    if not learner.theorem:
        return learner
    return replace(learner, options={k: v for k, v in learner.options.items() if k != THEOREM})


def _own_dice(run: Run, game: type | None) -> tuple[dict[Role, str], bool]:
    """Who can reach chance that is not watched, and whether the learner gives that a fixed seed."""
    learner = list(map(_randomness_of, _without_theorem(run.learner).parts()))
    others = [*map(_randomness_of, run.sequence.parts()), *([own_randomness(game)] if game else [])]
    by_role: dict[Role, list[OwnRandomness]] = {"learner": learner, "sequence": others}
    unseen = {role: e.source for role, found in by_role.items() for e in found if e.source}
    return unseen, any(each.has_fixed_seed for each in learner)


def _randomness_of(part: Spec) -> OwnRandomness:
    """A model of another library may do anything."""
    return OwnRandomness(part.name) if part.kind == "models" else own_randomness(part.cls)


def _asking_to_compile(run: Run, problem: Problem) -> Any:
    learner = run.learner.build(problem)
    learner.compiled = True
    return learner


def game_for(run: Run) -> Game:
    """The run's game, interpreted and not yet played. Raises whatever building it does."""
    found = pairing.pairing_of(run.learner.cls, run.sequence.cls)
    assert found is not None
    game: Game = found.load()(match_for(run, allow_compiling=False))
    return game


def unfinished(run: Run, status: str, reason: str) -> Outcome:
    return Outcome(run.identity() | {"status": status, "reason": reason})


class Playing(NamedTuple):
    """How some runs are played."""

    allow_compiling: bool = True
    with_trial: bool = True
    """Whether a plugin's compiled code is first compared with its Python, in a short game."""
    before_each: Callable[[Run], object] = id
    """Called before a run's learner is built or plays."""


def execute(run: Run, allow_compiling: bool = True) -> Outcome:
    """Play a run and judge it. A plugin's fault gives a failed outcome, and is never raised."""
    return execute_together([run], Playing(allow_compiling))[0]


def execute_together(runs: Sequence[Run], playing: Playing) -> Outcomes:
    """Runs that differ only in their seeds or their tables. Each gets what it would get alone.

    Several raise `Apart` unless that is sure, so a fault or a warning always has a single run.
    """
    kinds: dict[type, str] = {}
    run, play = runs[0], partial(_execute, playing.before_each)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", BenchWarning)
        try:
            if playing.allow_compiling and compiled_guard.guarded(run):
                outcomes = compiled_guard.play_guarded(runs, play, playing.with_trial)
            else:
                outcomes = play(runs, playing.allow_compiling)
        except CannotPlay as reason:
            require_alone(runs)
            outcomes = Outcomes(unfinished(run, "skipped", str(reason)))
        except (Exception, SystemExit) as error:
            require_alone(runs)
            outcomes = Outcomes(unfinished(run, "failed", describe(error)))
            causes = error, error.__cause__
            kinds |= {
                kind: outcomes.together.reason
                for kind in (ArithmeticError, OverflowError)
                if any(isinstance(each, kind) for each in causes)
            }
    if not (caught or kinds):
        return outcomes
    require_alone(runs)
    messages = (
        str(each.message) if issubclass(each.category, BenchWarning)
        else f"{run.learner.name} on {run.sequence.name}: {each.category.__name__}: {each.message}"
        for each in caught
    )  # fmt: skip
    kinds |= {
        e.category: str(e.message) for e in caught if e.category in (RunsInterpreted, WideBracket)
    }
    return outcomes.with_fields(warnings=tuple(dict.fromkeys(messages)), kinds_raised=kinds)


def _execute(
    before_each: Callable[[Run], object], runs: Sequence[Run], allow_compiling: bool
) -> Outcomes:
    first = runs[0]
    found = pairing.pairing_of(first.learner.cls, first.sequence.cls)
    if found is None:
        raise CannotPlay(pairing.why_not(first.learner.cls, first.sequence.cls))
    game_class, matchmaker = found.load(), _Matchmaker(runs, allow_compiling, before_each)

    def new_game(together: Sequence[Run], measured: frozenset[str]) -> Game:
        before_each(together[0])
        match, *others = (matchmaker.match(run, measured) for run in together)
        game: Game = game_class(changed(match, alongside=tuple(others)) if others else match)
        return game

    wanted = first.measured | {*game_class.moves} if first.records else first.measured
    kind = game_class, (first.learner.theorem or first.learner).cls
    with shared_state.restored(runs):
        dice = global_state() if len(runs) > 1 else None
        groups = [runs] if game_class.plays_batches else [[run] for run in runs]
        new_games = [partial(new_game, together) for together in groups]
        batch, outcomes = referee(new_games, wanted, first.records, first.claim, kind)
        if dice and dice != global_state():
            raise Apart
    return _completed(runs, found.setting.name, batch, outcomes)


def _completed(runs: Sequence[Run], setting: str, batch: Batch, outcomes: Outcomes) -> Outcomes:
    """With the runs' identities, and with what their games leave for the report."""
    row = {**columns_of([run.identity() for run in runs]), "setting": setting}
    row |= outcomes.together.row
    if isinstance(read_as := agreed([game.sequence.read_as for game in batch.games]), str):
        row.setdefault("read_as", read_as)
    notes = batch.columns([each.notes() for each in batch.scorers])
    row |= {name: value for name, value in notes.items() if name not in COLUMNS and name not in row}
    left, tables = [each.tables() for each in batch.scorers], dict(outcomes.together.tables)
    for title in agreed([[*each] for each in left]):
        if title in OWN_TABLES:
            raise FoulPlay(f"the game leaves a table named '{title}', which the results need")
        tables[title] = batch.curves([each[title] for each in left])
    return outcomes.with_fields(row=row, tables=tables)
