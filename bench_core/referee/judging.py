"""Playing a batch of games through, and checking them against the learner's claims."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain, islice, zip_longest
from typing import Any

from bench_core.errors import FoulPlay, NotMeasured, WideBracket, warn
from bench_core.game.alongside import games_of
from bench_core.game.base import Block, Columns, Game
from bench_core.records import changed
from bench_core.referee import remembered, repeats
from bench_core.referee.audit import Audit
from bench_core.referee.batch import Batch
from bench_core.referee.checkpoints import Checkpoints
from bench_core.referee.entries import Entry, NoClaim
from bench_core.referee.formulas import NeedsWholeGame, Twins
from bench_core.referee.known_limits import Knowledge, limits_of_results
from bench_core.referee.measuring import records_of
from bench_core.referee.outcome import Outcome, Ruling
from bench_core.referee.outcomes import Outcomes
from bench_core.referee.rulings import with_rulings
from bench_core.referee.statistics import is_wide
from bench_core.referee.traces import Traces
from bench_core.referee.whole_game import TooLargeToHold, in_one_piece
from bench_core.stacking import (
    Apart,
    Each,
    agreed,
    agreed_array,
    columns_of,
    plain,
    require_alone,
)

NewGame = Callable[[frozenset[str]], Game]
"""Builds a game, which may play a whole batch, given the names to measure from round 1."""


def referee(
    new_games: Sequence[NewGame],
    wanted: frozenset[str] = frozenset(),
    record: bool = False,
    only: str | NoClaim | None = None,
    kind: Any = None,
) -> tuple[Batch, Outcomes]:
    """Play some games and judge every claim, or `only` one. With `record`, moves are kept too.

    A claim is evaluated on the whole game, unless it declares that blocks will do, or the game is
    too large to hold. Games are played again if a claim turns out to need another name. If that is
    a move, later games of that `kind` keep it at once. Several games may raise `Apart`.
    """
    names, too_large, moves = set(wanted), None, remembered.moves_read(kind, only)
    while True:
        entries, streams = [], []
        try:
            for new_game in new_games:
                entries.append(entry := Entry(new_game(frozenset(names | moves)), only, {*names}))
                is_whole = record or not (too_large or entry.may_stream)
                # A short game ends before the next is built, as it would if they were apart.
                begun = [*islice(blocks := entry.blocks(), 1)]
                streams.append(_whole(entry, begun, blocks) if is_whole else chain(begun, blocks))
            batch = Batch(entries)
            audits = _audits(batch, Twins(batch.games), is_whole)
            outcome, traces = _judged(batch, audits, streams, was_cut=bool(too_large))
        except NotMeasured as late:
            late_moves = {*late.args} & {*entry.game.moves} - moves
            if len(new_games) == len(games_of(entry.game)) == 1:
                names |= {*entry.names, *late.args}
            elif not late_moves:  # unlike a move, another name may become a column
                raise Apart from None
            moves |= late_moves
        except TooLargeToHold as error:
            require_alone(new_games)
            if record:
                raise
            names, too_large = names | entry.names, error
        except NeedsWholeGame as need:
            if too_large:
                raise FoulPlay(f"the theorem {need}, so {too_large}. Shorten the game") from need
            if need.__cause__:
                raise need.__cause__ from None
            raise FoulPlay(f"it declares `blockwise_bound`, but its theorem {need}") from need
        else:
            kept = [n for n in (*entry.game.moves, "comparator") if record and n in traces]
            history = columns_of([{n: t.read(n) for n in kept} for t in traces]) if kept else {}
            return batch, Outcomes(changed(outcome, history=history), len(traces))


def _audits(batch: Batch, twins: Twins, is_whole: bool) -> list[Audit]:
    return [Audit(batch, twins, place, is_whole) for place in range(len(batch.entries[0].claims))]


def _whole(entry: Entry, begun: list[Block], rest: Iterator[Block]) -> Iterator[Block]:
    """The game as one block, which holds what the theorem reads of the first."""
    game, names = entry.game, entry.names
    if len(begun[0].trace.read("rounds")) >= game.horizon:
        begun += islice(rest, 1)
        if len(begun) == 1:
            return iter(begun)
    require_alone(games_of(game))
    # This rehearsal only finds the names to hold. One that it misses costs a replay.
    for audit in _audits(Batch([entry]), Twins([changed(game, twin=game.new_twin())]), True):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            audit.observe(begun[:1])
    names |= {"rounds", "absolute_loss", "uncertainty", *(c.quantity for c in entry.applying)}
    return iter([in_one_piece(chain(begun, rest), set(names), game.horizon)])


def _judged(
    batch: Batch, audits: list[Audit], streams: list[Iterator[Block]], was_cut: bool
) -> tuple[Outcome, Traces]:
    """The outcome of them all, whose columns are `Each` and whose curves have a row for each.

    `was_cut` says that the claims get blocks although they did not declare that they may, which
    happens only to a single game.
    """
    games, scorers = batch.games, batch.scorers
    rounds = agreed_array([each.checkpoints() for each in scorers])
    checkpoints, of_claims = Checkpoints(rounds), [Checkpoints(rounds) for _ in audits]
    for blocks in zip_longest(*streams):
        _require_alike(blocks)
        for audit, kept in zip(audits, of_claims, strict=True):
            kept.keep(audit.observe(blocks))
        traces = batch.traces([block.trace for block in blocks])
        checkpoints.keep(shown := _shown(batch, blocks, traces))
    curve = checkpoints.curve()
    for audit in audits if not games[0].match.make_twin else ():
        audit.check_reading()
    curve |= (guides := batch.curves([each.guides(curve["round"].copy()) for each in scorers]))
    totals, knowledge, rulings = batch.columns([e.totals() for e in scorers]), Knowledge(games), []
    for audit, kept in zip(audits, of_claims, strict=True):
        audit.finish(own := kept.curve() or {"round": curve["round"]}, knowledge)
        if columns := audit.columns():
            columns = plain(columns)
            columns |= repeats.with_assumption(columns) if was_cut else {}
            rulings.append(Ruling(columns, repeats.as_tables(own)))
    results = {n: Each(curve[n][:, -1].tolist()) for n in (*shown, *guides) if n != "round"}
    row = {
        "status": "ok",
        "dimension": Each([game.dimension for game in games]),
        "rounds": int(curve["round"][-1]),
        "seconds": Each(game.stopwatch.seconds for game in games),
        "compiled": Each(game.is_compiled for game in games),
        "adaptive": games[0].is_adaptive,
        **results,
        **totals,
        "is_deterministic": knowledge.is_deterministic,
    }
    _check_totals(games[0], row)
    if batch.entries[0].only is None:  # a game that tests one claim is compared with no other
        row |= limits_of_results(games[0], traces, results | totals, knowledge)
    if unseen := games[0].match.luck.unseen:
        row["own_randomness"] = next(iter(unseen.values()))
    outcome = with_rulings(Outcome(plain(row), {"curves": curve}), rulings)
    return outcome, audits[0].last_traces if audits else traces


def _require_alike(blocks: Sequence[Block]) -> None:
    if len(blocks) > 1:
        agreed([block and block.trace._names() for block in blocks])
        agreed_array([block.trace.read("rounds") for block in blocks])


def _shown(batch: Batch, blocks: Sequence[Block], traces: Traces) -> Columns:
    """The judged rounds of a block, and the games' own curves at them."""
    judged = agreed_array([block.judged for block in blocks])
    shown = {"round": traces.rounds, **batch.curves([block.reported for block in blocks])}
    for name in batch.scorers[0].on_demand:
        if agreed([name in each.names for each in batch.entries]) and name in traces:
            shown[name] = traces.stacked(name)
    return shown if judged is None else {name: v[..., judged] for name, v in shown.items()}


def _check_totals(game: Game, row: dict[str, Any]) -> None:
    """Warn of a misspelt objective, or a bracket that shows in the digits. Refuse an overflow."""
    records = records_of(game)
    for name, quantity in records.items():
        if name not in row and quantity.is_objective:  # some games have none, so only a typo warns
            for near in get_close_matches(name, row.keys() - records.keys(), 1, 0.8):
                warn(f"{type(game).__name__} reports '{near}', where its objective is '{name}'.")
        if name not in row or not (quantity.bracketed_by or quantity.comparator):
            continue
        widths = None if quantity.may_be_lower else row.get(quantity.bracketed_by or "")
        sums = [row[total] for total in quantity.difference_of if total in row]
        for place, value in enumerate(row[name]):
            totals = [abs(each[place]) for each in sums if each[place]]
            if widths and is_wide(widths[place], value, totals[0] if totals else 0.0):
                warn(
                    f"The best point was not found exactly, so the {name} may be larger than its "
                    f"column says, by as much as `{quantity.bracketed_by}`.",
                    WideBracket,
                )
            if value is not None and quantity.comparator and math.inf in totals:
                raise FoulPlay(f"the {name} is too large for a float. Scale the data down")
