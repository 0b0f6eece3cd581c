from pathlib import Path
from typing import Annotated, Literal, Unpack

import numpy as np
import pandas as pd
from annotated_types import Ge, Lt

import bench_core
from bench_core import InputError, Layout, Setup, counted, listed
from bench_plugins.sequences.convex.market import RecordedPrices, RecordedRelatives
from bench_plugins.sequences.convex.quotes import Quotes, quotes_of

_MOST_GROWTH = 1.5
"""No asset grows or shrinks by this factor in the average round."""
_LEAST_JUMP, _LARGEST_JUMP = 1.8, 10_000
"""The factors that a split, or a price in the wrong unit, may have."""
_FEWEST_MOVES = 20


class PriceTable(RecordedPrices):
    """Your own market: a row of prices per date and a column per asset, or a row for each of both.

    Each date after the first is a round, with the log loss. Regret is the log wealth lost to the
    best constant rebalanced portfolio. For cash, add a column whose price never changes.

    With `relatives`, each cell is a price over the one before. `fee` is the share of each trade
    that is lost. `missing` says to "skip" a date with a gap, or to "carry" the last price over it.
    In a long table, `asset` names the column that says which asset a row is for. `jumps` says
    whether a move far beyond an asset's others is "real", or to "ignore" it, as for a split.
    """

    def __init__(
        self,
        setup: Setup,
        path: Path,
        relatives: bool | None = None,
        fee: Annotated[float, Ge(0), Lt(0.5)] = 0.0,
        missing: Literal["skip", "carry"] | None = None,
        asset: str | None = None,
        jumps: Literal["real", "ignore"] | None = None,
        **layout: Unpack[Layout],
    ) -> None:
        quotes = quotes_of(bench_core.read_table(path, **layout), asset)
        values, file = _without_gaps(quotes, missing, bool(relatives)), quotes.table.file
        if len(values) < (1 if relatives else 2):
            raise InputError(f"{file} needs at least two rows of prices.")
        if relatives is None and np.abs(np.log(values).mean(axis=0)).max() < np.log(_MOST_GROWTH):
            raise InputError(
                f"{file}: every column is near 1, so the cells may be prices or price relatives. "
                "If each is a price over the one before, set `relatives = true`. If they are "
                "prices, set `relatives = false`."
            )
        _require_no_total(quotes, values)
        moves = values if relatives else values[1:] / values[:-1]
        is_kept = ~np.isnan(quotes.values).any(axis=1) | (missing != "skip")
        is_jump = _lone_jumps(moves) & (jumps == "ignore" or not (jumps or relatives))
        if is_jump.any() and jumps is None:
            raise _jump_in_doubt(quotes, moves, is_jump, np.flatnonzero(is_kept)[-len(moves) :])
        RecordedRelatives.__init__(self, np.where(is_jump, 1.0, moves))
        self.fee = fee
        if (dates := quotes.table.dates()) is not None:
            self.dates = dates[is_kept][-len(self.relatives) :]
        what = f"{counted(len(values), 'date')} of {'price relatives' if relatives else 'prices'}"
        what += f" for {counted(self.dimension, 'asset')} ({listed(quotes.assets)})"
        if skipped := len(quotes.values) - len(values):
            what += f"; {counted(skipped, 'date')} with a gap left out"
        if missing == "carry" and (ended := quotes.delisted):
            what += f"; {listed(ended)} held as cash after the last price"
        if missing == "carry" and (late := quotes.listed_late):
            what += f"; {listed(late)} held as cash before the first price"
        if is_jump.any():
            what += f"; {counted(int(is_jump.sum()), 'jump')} played as no change"
        self.read_as = quotes.table.read_as(what, *quotes.columns)


def _without_gaps(quotes: Quotes, missing: str | None, are_relatives: bool) -> np.ndarray:
    file, values, is_gap = quotes.table.file, quotes.values, np.isnan(quotes.values)
    if not is_gap.any():
        return values
    if (is_empty := is_gap.all(axis=0)).any():
        name = quotes.assets[is_empty.argmax()]
        raise InputError(f"{file} has no price at all for '{name}'. Remove it.")
    ended = f" The prices of {listed(quotes.delisted)} end early." if quotes.delisted else ""
    if missing is None:
        raise InputError(
            f"{quotes.place(*np.argwhere(is_gap)[0])}: the value is missing.{ended} Set "
            '`missing` to "carry" the last price, which holds a delisted asset as cash, or to '
            '"skip" every date with a gap.'
        )
    if missing == "carry":
        return (
            np.where(is_gap, 1.0, values)
            if are_relatives
            else pd.DataFrame(values).ffill().bfill().to_numpy()
        )
    return np.asarray(values[~is_gap.any(axis=1)])


def _require_no_total(quotes: Quotes, values: np.ndarray) -> None:
    is_sum = np.isclose(2 * values, values.sum(axis=1, keepdims=True), rtol=1e-3).all(axis=0)
    if len(is_sum) > 2 and is_sum.any() and not quotes.table.has_stated_columns:
        raise InputError(
            f"{quotes.table.file}: '{quotes.assets[is_sum.argmax()]}' is the sum of the others. If "
            "it is no asset, name it in `index`. If it is one, set `index = []`."
        )


def _lone_jumps(moves: np.ndarray) -> np.ndarray:
    """Which moves are far beyond their asset's others."""
    sizes = np.abs(np.log(moves))
    is_large = (sizes > np.log(_LEAST_JUMP)) & (sizes < np.log(_LARGEST_JUMP))
    if len(moves) < _FEWEST_MOVES or not is_large.any():
        return np.zeros(moves.shape, bool)
    usual = pd.DataFrame(np.where(sizes > 0, sizes, np.nan)).quantile(0.9).to_numpy()
    return np.asarray(is_large & (sizes > 10 * usual))


def _jump_in_doubt(
    quotes: Quotes, moves: np.ndarray, is_jump: np.ndarray, rows: np.ndarray
) -> InputError:
    """`rows` are those of the quotes at which the moves end."""
    move, column = np.argwhere(is_jump)[0]
    return InputError(
        f"{quotes.place(rows[move], column)}: the price moves by a factor of "
        f"{moves[move, column]:.3g}, far more than on other dates. If such moves are real, set "
        '`jumps` to "real". If they are splits or wrong prices, use adjusted prices, or set it to '
        '"ignore", which plays each as no change.'
    )
