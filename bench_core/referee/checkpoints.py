"""Cutting the curves of a batch of games down to their checkpoints, a block at a time."""

import numpy as np

from bench_core.game.base import Columns

_MOST_CELLS = 2**18
"""Of a curve with a column for each expert, which every repeat keeps until the last one ends."""
_FEWEST_ROWS = 256


class Checkpoints:
    """Collects curves at some rounds, and always at the last."""

    def __init__(self, rounds: np.ndarray | None) -> None:
        """With no `rounds`, every round that it is given is kept."""
        self._rounds = rounds
        self._pieces: list[Columns] = []
        self._latest: Columns = {}

    def keep(self, series: Columns) -> None:
        """`series` has `round`, and the games' curves at those rounds."""
        if not series or not len(rounds := series["round"]):
            return
        self._latest = series
        kept = np.arange(len(rounds)) if self._rounds is None else _positions(rounds, self._rounds)
        piece = {name: values.take(kept, -1) for name, values in series.items() if values.ndim < 3}
        if wide := {name: values for name, values in series.items() if values.ndim == 3}:
            is_kept = self._has_room(piece["round"], max(v.shape[2] for v in wide.values()))
            piece |= {name: values.take(kept[is_kept], 1) for name, values in wide.items()}
            for name in wide:
                piece[name.removeprefix("each_")][:, ~is_kept] = np.nan
        if len(kept):
            self._pieces.append(piece)

    def _has_room(self, rounds: np.ndarray, experts: int) -> np.ndarray:
        """Which of these checkpoints keep a column for each expert: all, unless that is huge."""
        most = max(_MOST_CELLS // experts, _FEWEST_ROWS)
        if self._rounds is None or len(self._rounds) <= most:
            return np.ones(len(rounds), bool)
        places = np.linspace(0, len(self._rounds) - 1, most).round().astype(int)
        return np.isin(rounds, self._rounds[places])

    def curve(self) -> Columns:
        """The curves that the last block had. Each is NaN wherever an earlier block lacked it."""
        pieces, latest = self._pieces, self._latest
        if not latest:
            return {}
        if not pieces or pieces[-1]["round"][-1] != latest["round"][-1]:
            pieces = [*pieces, {n: v.take([-1], _axis_of_rounds(v)) for n, v in latest.items()}]
        if len(pieces) == 1 and pieces[0].keys() == latest.keys():
            return {name: pieces[0][name] for name in latest}
        return {name: _joined(pieces, name, values) for name, values in latest.items()}


def _positions(rounds: np.ndarray, checkpoints: np.ndarray) -> np.ndarray:
    first, last = checkpoints.searchsorted(rounds[0]), checkpoints.searchsorted(rounds[-1], "right")
    return rounds.searchsorted(checkpoints[first:last])


def _axis_of_rounds(values: np.ndarray) -> int:
    return min(values.ndim - 1, 1)


def _joined(pieces: list[Columns], name: str, like: np.ndarray) -> np.ndarray:
    def unknown(piece: Columns) -> np.ndarray:
        return np.full((len(like), len(piece["round"]), *like.shape[2:]), np.nan)

    parts = [piece[name] if name in piece else unknown(piece) for piece in pieces]
    return np.concatenate(parts, _axis_of_rounds(like))
