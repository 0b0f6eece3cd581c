"""The games that are judged together, whether one entry holds them all or each holds one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bench_core.contracts.trace import Trace
from bench_core.game.alongside import games_of
from bench_core.game.base import Columns
from bench_core.referee.entries import Entry
from bench_core.referee.traces import Traces
from bench_core.stacking import Each, Reason, agreed, by_name, stacked


class Batch:
    """Turns whatever each entry gives into something with a row for each game."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        agreed([(each.claims, each.applying, each.may_stream) for each in entries])
        self.entries = entries
        self.scorers = [each.game for each in entries]
        """The instances that keep the score, one for each entry."""
        self.games = [game for each in self.scorers for game in games_of(each)]
        self._is_stacked = len(self.games) > len(entries)

    def traces(self, given: Sequence[Trace]) -> Traces:
        return Traces(given, len(self.games))

    def curves(self, given: Sequence[Mapping[str, np.ndarray]]) -> Columns:
        """In one entry's curves for them all, a curve with one axis is that of every game."""
        if not self._is_stacked:
            return by_name(given, stacked)
        count = len(self.games)
        return {n: v if v.ndim > 1 else v[None].repeat(count, 0) for n, v in given[0].items()}

    def columns(self, given: Sequence[Mapping[str, Any]]) -> dict[str, Each]:
        """In one entry's row for them all, an array has a value for each game."""
        if not self._is_stacked:
            return by_name(given, Each)
        return {
            name: Each(v.tolist() if isinstance(v, np.ndarray) else [v] * len(self.games))
            for name, v in given[0].items()
        }


def shared_reason(given: Sequence[Reason]) -> Reason:
    """Of some entries. A hypothesis must fail in all their games or in none."""
    reasons = given[0] if type(given[0]) is Each else Each(given)
    if not agreed([*map(bool, reasons)]):
        return None
    return reasons if len(reasons) > 1 else given[0]
