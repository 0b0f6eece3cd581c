"""Playing a game through, and checking it against the learner's theorem."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bench_core.compiler.trust import is_trusted
from bench_core.contracts.learners import Learner
from bench_core.contracts.trace import Trace
from bench_core.errors import FoulPlay, NotMeasured, WideBracket
from bench_core.game.base import Block, Columns, Game
from bench_core.game.delay import outstanding, total_outstanding
from bench_core.referee import repeats
from bench_core.referee.audit import Audit
from bench_core.referee.checkpoints import Checkpoints
from bench_core.referee.formulas import NeedsWholeGame
from bench_core.referee.lower_limits import is_deterministic
from bench_core.referee.measuring import records_of
from bench_core.referee.statistics import is_wide
from bench_core.referee.whole_game import TooLargeToHold, in_one_piece


class Refereed(NamedTuple):
    game: Game
    columns: dict[str, Any]
    tables: dict[str, Columns]
    history: dict[str, np.ndarray]


def referee(
    new_game: Callable[[frozenset[str]], Game],
    wanted: frozenset[str] = frozenset(),
    record: bool = False,
) -> Refereed:
    """Play a game and judge it. With `record`, its moves are kept too.

    A bound is evaluated on the whole game, unless it declares that blocks will do, or the game is
    too large to hold. `new_game` is given the names to measure from round 1, and is called again
    if the theorem turns out to need another.
    """
    names, too_large = set(wanted), None
    while True:
        game = new_game(frozenset(names))
        is_whole = record or not (too_large or _may_stream(game.twin))
        blocks: Iterable[Block] = _completed(game, names)
        try:
            if is_whole:
                blocks = [_whole(game, iter(blocks), names)]
            columns, tables, trace = _judged(game, blocks, names, is_whole)
        except NotMeasured as late:
            names.add(late.args[0])
        except TooLargeToHold as error:
            if record:
                raise
            too_large = error
        except NeedsWholeGame as need:
            if too_large:
                raise FoulPlay(f"the theorem {need}, so {too_large}. Shorten the game") from need
            if need.__cause__:
                raise need.__cause__ from None
            raise FoulPlay(f"it declares `blockwise_bound`, but its theorem {need}") from need
        else:
            if too_large:
                columns |= repeats.with_assumption(columns)
            kept = [name for name in (*game.moves, "comparator") if record and name in trace]
            return Refereed(game, columns, tables, {name: trace.read(name) for name in kept})


def _may_stream(twin: Any) -> bool:
    return bool(twin.blockwise_bound) or getattr(twin.bound, "__func__", None) is Learner.bound


def _completed(game: Game, names: set[str]) -> Iterator[Block]:
    """The game's blocks, with what every trace has. Whatever is read is added to `names`."""
    delay = game.problem.delay
    for place, (trace, reported, judged) in enumerate(game.blocks()):
        if not place and (mistake := _mistake_in(trace, reported)):
            code = type(game).blocks.__code__
            line = f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
            raise FoulPlay(f"the game's `blocks` ({line}) yields {mistake}")
        rounds = trace.rounds
        trace._lazy["outstanding"] = partial(outstanding, rounds, delay)
        trace._lazy["total_outstanding"] = partial(total_outstanding, rounds, delay)
        yield Block(trace._noting(names), reported, judged)


def _mistake_in(trace: Any, reported: Mapping[str, Any]) -> str | None:
    if not (isinstance(trace, Trace) and "rounds" in trace):
        return "a block whose first part is not a `Trace` with `rounds`"
    for name, curve in reported.items():
        if not isinstance(curve, np.ndarray) or len(np.atleast_1d(curve)) != len(trace.rounds):
            return f"a curve '{name}' that is not an array with an entry for each round"
    return None


def _whole(game: Game, blocks: Iterator[Block], names: set[str]) -> Block:
    """The game as one block, which holds what the theorem reads of the first."""
    begun = [next(blocks)]
    if len(begun[0].trace.rounds) >= game.horizon:
        if (second := next(blocks, None)) is None:
            return begun[0]
        begun.append(second)
    # This rehearsal only finds the names to hold. One that it misses costs a replay.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        Audit(game, game.new_learner(), is_whole=True).observe(begun[0])
    names |= {"rounds", "absolute_loss", "uncertainty", game.twin.bounded_quantity}
    return in_one_piece(chain(begun, blocks), set(names), game.horizon)


def _judged(
    game: Game, blocks: Iterable[Block], names: set[str], is_whole: bool
) -> tuple[dict[str, Any], dict[str, Columns], Trace]:
    audit, checkpoints = Audit(game, game.twin, is_whole), Checkpoints(game.checkpoints())
    for block in blocks:
        rows = slice(None) if block.judged is None else block.judged
        judged = audit.observe(block)
        asked = [name for name in game.on_demand if name in names and name in block.trace]
        shown = {**block.reported, **{name: block.trace.read(name) for name in asked}}
        series = {n: values[rows] for n, values in {"round": block.trace.rounds, **shown}.items()}
        checkpoints.keep(series | judged)
    if not (is_trusted(type(game.twin)) or game.is_compiled):
        audit.compare_with_player(game.learner)
    curve = checkpoints.curve()
    audit.finish(curve)
    curve |= (guides := game.guides(curve["round"].copy()))
    row = {
        "status": "ok",
        "dimension": game.dimension,
        "rounds": int(curve["round"][-1]),
        "seconds": game.stopwatch.seconds,
        "compiled": game.is_compiled,
        "adaptive": game.is_adaptive,
        **{name: curve[name][-1] for name in (*shown, *guides)},
        **audit.columns(),
        **game.totals(),
        "is_deterministic": is_deterministic(game),
    }
    _check_totals(game, row)
    plain = {name: _plain(value) for name, value in row.items()}
    return plain, repeats.as_tables(curve), audit.last_trace


def _check_totals(game: Game, row: dict[str, Any]) -> None:
    """Warn of a bracket that shows in a result's digits, and refuse a sum that overflowed."""
    for name, quantity in records_of(game).items():
        if not (quantity.bracketed_by or quantity.comparator) or (value := row.get(name)) is None:
            continue
        width = None if quantity.may_be_lower else row.get(quantity.bracketed_by or "")
        totals = [abs(row[total]) for total in quantity.difference_of if row.get(total)]
        if is_wide(width, value, totals[0] if totals else 0.0):
            warnings.warn(
                f"The best point was not found exactly, so the {name} may be larger than its "
                f"column says, by as much as `{quantity.bracketed_by}`.",
                WideBracket,
                stacklevel=1,
            )
        if quantity.comparator and math.isinf(max(totals, default=0.0)):
            raise FoulPlay(f"the {name} is too large for a float. Scale the data down")


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
