"""Playing a batch of games through, and checking them against the learner's claims."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain, islice, zip_longest
from typing import Any

from bench_core.contracts.trace import Trace
from bench_core.errors import FoulPlay, NotMeasured, WideBracket, warn
from bench_core.game.base import Block, Columns, Game
from bench_core.records import changed
from bench_core.referee import remembered, repeats
from bench_core.referee.audit import Audit
from bench_core.referee.checkpoints import Checkpoints
from bench_core.referee.entries import Entry, NoClaim
from bench_core.referee.formulas import NeedsWholeGame
from bench_core.referee.known_limits import Knowledge, limits_of_results
from bench_core.referee.measuring import records_of
from bench_core.referee.outcome import Outcome, Ruling
from bench_core.referee.outcomes import Outcomes
from bench_core.referee.rulings import with_rulings
from bench_core.referee.stacking import (
    Each,
    agreed,
    agreed_array,
    by_name,
    columns_of,
    plain,
    require_alone,
    stacked,
)
from bench_core.referee.statistics import is_wide
from bench_core.referee.whole_game import TooLargeToHold, in_one_piece

NewGame = Callable[[frozenset[str]], Game]
"""Builds a game, given the names to measure from round 1."""


def referee(
    new_games: Sequence[NewGame],
    wanted: frozenset[str] = frozenset(),
    record: bool = False,
    only: str | NoClaim | None = None,
    kind: Any = None,
) -> tuple[list[Game], Outcomes]:
    """Play some games and judge every claim, or `only` one. With `record`, moves are kept too.

    A claim is evaluated on the whole game, unless it declares that blocks will do, or the game is
    too large to hold. A single game is played again if a claim turns out to need another name,
    and later games of that `kind` then have it at once. Several games may raise `Apart`.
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
            agreed([(each.claims, each.applying, each.may_stream) for each in entries])
            audits = _audits(entries, [each.game.twin for each in entries], is_whole)
            outcome, traces = _judged(entries, audits, streams, was_cut=bool(too_large))
        except NotMeasured as late:
            require_alone(new_games)
            names |= {*entry.names, *late.args}
            moves |= {*late.args} & {*entry.game.moves}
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
            kept = [n for n in (*entry.game.moves, "comparator") if record and n in traces[0]]
            history = columns_of([{name: trace.read(name) for name in kept} for trace in traces])
            games = [each.game for each in entries]
            return games, Outcomes(changed(outcome, history=history), len(games))


def _audits(entries: Sequence[Entry], twins: Sequence[Any], is_whole: bool) -> list[Audit]:
    return [Audit(entries, twins, place, is_whole) for place in range(len(entries[0].claims))]


def _whole(entry: Entry, begun: list[Block], rest: Iterator[Block]) -> Iterator[Block]:
    """The game as one block, which holds what the theorem reads of the first."""
    game, names = entry.game, entry.names
    if len(begun[0].trace.read("rounds")) >= game.horizon:
        begun += islice(rest, 1)
        if len(begun) == 1:
            return iter(begun)
    # This rehearsal only finds the names to hold. One that it misses costs a replay.
    for audit in _audits([entry], [game.new_twin()], is_whole=True):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            audit.observe(begun[:1])
    names |= {"rounds", "absolute_loss", "uncertainty", *(c.quantity for c in entry.applying)}
    return iter([in_one_piece(chain(begun, rest), set(names), game.horizon)])


def _judged(
    entries: list[Entry], audits: list[Audit], streams: list[Iterator[Block]], was_cut: bool
) -> tuple[Outcome, list[Trace]]:
    """The outcome of them all, whose columns are `Each` and whose curves have a row for each.

    `was_cut` says that the claims get blocks although they did not declare that they may, which
    happens only to a single game.
    """
    games = [each.game for each in entries]
    rounds = agreed_array([game.checkpoints() for game in games])
    checkpoints, of_claims = Checkpoints(rounds), [Checkpoints(rounds) for _ in audits]
    for blocks in zip_longest(*streams):
        _require_alike(blocks)
        for audit, kept in zip(audits, of_claims, strict=True):
            kept.keep(audit.observe(blocks))
        checkpoints.keep(shown := _shown(entries, blocks))
    curve, traces = checkpoints.curve(), [block.trace for block in blocks]
    if audits and not games[0].match.make_twin:
        played = [game.learner_as_played() for game in games]
        for audit in audits:
            audit.check_reading(played)
    curve |= (guides := by_name([game.guides(curve["round"].copy()) for game in games], stacked))
    totals, knowledge, rulings = by_name([g.totals() for g in games], Each), Knowledge(games), []
    for audit, kept in zip(audits, of_claims, strict=True):
        audit.finish(own := kept.curve() or {"round": curve["round"]}, knowledge)
        if columns := audit.columns():
            columns = plain(columns)
            columns |= repeats.with_assumption(columns) if was_cut else {}
            rulings.append(Ruling(columns, repeats.as_tables(own)))
    results = {n: Each(curve[n][:, -1].tolist()) for n in (*shown, *guides) if n != "round"}
    row = {
        "status": "ok",
        "dimension": Each(game.dimension for game in games),
        "rounds": int(curve["round"][-1]),
        "seconds": Each(game.stopwatch.seconds for game in games),
        "compiled": Each(game.is_compiled for game in games),
        "adaptive": games[0].is_adaptive,
        **results,
        **totals,
        "is_deterministic": knowledge.is_deterministic,
    }
    _check_totals(games[0], row)
    row |= limits_of_results(games[0], traces, results | totals, knowledge)
    if unseen := games[0].match.luck.unseen:
        row["own_randomness"] = next(iter(unseen.values()))
    outcome = with_rulings(Outcome(plain(row), {"curves": curve}), rulings)
    return outcome, audits[0].last_traces if audits else traces


def _require_alike(blocks: Sequence[Block]) -> None:
    if len(blocks) > 1:
        agreed([block and block.trace._names() for block in blocks])
        agreed_array([block.trace.read("rounds") for block in blocks])


def _shown(entries: list[Entry], blocks: Sequence[Block]) -> Columns:
    """The judged rounds of a block, and the games' own curves at them."""
    judged, trace = agreed_array([block.judged for block in blocks]), blocks[0].trace
    shown = by_name([block.reported for block in blocks], stacked)
    for name in entries[0].game.on_demand:
        if agreed([name in each.names for each in entries]) and name in trace:
            shown[name] = stacked([block.trace.read(name) for block in blocks])
    shown = {"round": trace.read("rounds"), **shown}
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
