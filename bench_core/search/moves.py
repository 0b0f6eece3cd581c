"""Small edits to the cells of a game's table."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bench_core.search.draws import cell_values, log_uniform, nudged, pick
from bench_core.search.families import Candidate


class _Site(NamedTuple):
    """Where an edit happens. It changes `table` in place, or returns another."""

    table: np.ndarray
    width: int
    """The columns after these hold labels and the like."""
    span: slice
    column: int
    rng: np.random.Generator


def _flip_column(at: _Site) -> None:
    at.table[at.span, at.column] = 1 - at.table[at.span, at.column]


def _redraw_rows(at: _Site) -> None:
    at.table[at.span] = cell_values(at.rng, at.table.shape[1])


def _single_out_one(at: _Site) -> None:
    are_others = np.arange(at.width) != at.rng.integers(at.width)
    at.table[at.span, : at.width] = are_others ^ (at.rng.random() < 0.3)


def _insert_row(at: _Site) -> np.ndarray:
    row = pick(at.rng, [cell_values(at.rng, at.table.shape[1]), at.table[at.span.start]])
    return np.insert(at.table, at.span.start, row, 0)


def _repeat_rows(at: _Site) -> np.ndarray:
    return np.concatenate([at.table[: at.span.stop], at.table[at.span.start :]])


def _delete_rows(at: _Site) -> np.ndarray | None:
    return np.delete(at.table, at.span, 0) if len(at.table) > len(at.table[at.span]) else None


def _permute_from_here(at: _Site) -> None:
    rest = at.table[at.span.start :]
    rest[:, : at.width] = rest[:, at.rng.permutation(at.width)]


def _flip_rows(at: _Site) -> None:
    at.table[at.span, : at.width] = 1 - at.table[at.span, : at.width]


def _redraw_cell(at: _Site) -> None:
    at.table[at.span.start, at.column] = cell_values(at.rng, 1)[0]


def _nudge_rows(at: _Site) -> None:
    at.table[at.span] = nudged(at.rng, at.table[at.span])


def _shift_column(at: _Site) -> None:
    shifted = at.table[at.span, at.column] + nudged(at.rng, np.full(1, 0.5)) - 0.5
    at.table[at.span, at.column] = shifted.clip(0, 1)


def _nudge_cell(at: _Site) -> None:
    cell = at.table[at.span.start, at.column : at.column + 1]
    cell[:] = nudged(at.rng, cell)


_Edit = Callable[[_Site], np.ndarray | None]
_COARSE: list[_Edit] = [
    _flip_column,
    _redraw_rows,
    _single_out_one,
    _insert_row,
    _repeat_rows,
    _delete_rows,
    _permute_from_here,
    _flip_rows,
    _redraw_cell,
]
"""A table of zeros and ones gets only these edits."""
_ALL = [*_COARSE, *[_nudge_rows] * 2, _shift_column, *[_nudge_cell] * 3]


def with_random_edit(
    candidate: Candidate, rows: tuple[int, int], rng: np.random.Generator
) -> Candidate:
    """Return a copy with one random edit, cut or padded to between these numbers of rows.

    Bounds are often tightest in the first rounds or the last, so edits favour both ends.
    """
    table, width = candidate.table.copy(), candidate.width
    rounds, columns = table.shape
    early = log_uniform(rng, 1, rounds) - 1
    start = pick(rng, [early, rounds - 1 - early, int(rng.integers(rounds))])
    span = slice(start, start + int(rounds ** (rng.random() ** 3)))
    column = int(rng.integers(columns))
    if columns > width and rng.random() < 0.3:
        column = int(rng.integers(width, columns))
    edit = pick(rng, _COARSE if candidate.family.search.is_binary else _ALL)
    if (other := edit(_Site(table, width, span, column, rng))) is not None:
        table = other
    length = min(max(len(table), rows[0]), rows[1])
    return candidate.with_table(table.take(np.arange(length), axis=0, mode="clip"))
