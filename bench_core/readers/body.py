"""The rows of data below a header, as named columns."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bench_core.errors import InputError
from bench_core.readers.cells import Cells, Row
from bench_core.readers.header import Heading
from bench_core.readers.numbers import looks_like_number
from bench_core.readers.order import IF_TOTAL
from bench_core.readers.sample import Sample, is_word

_TOTAL = r"(grand )?totals?|sum|summe|gesamt|somme|totale"
_SUMMARY = re.compile(rf"({_TOTAL}|mean|average|avg|median)( \w+)?:?", re.I)


class Body(NamedTuple):
    columns: list[tuple[str, pa.Array]]
    row_numbers: np.ndarray
    had_total: bool
    """A row that sums up the others has been left out."""


def read_body(
    grid: Cells,
    sample: Sample,
    heading: Heading,
    totals: bool | None,
    is_spaced: bool,
    notes: list[str],
) -> Body:
    """`totals` is the user's key, and `is_spaced` says that only spaces divide the cells."""
    end, had_total = _end(grid, sample, heading.start, totals)
    if end < len(grid) and not (had_total and totals):
        number, text = grid.numbers[end], grid.row(end).filled[0]
        notes.append(f"{grid.file}: from row {number}, {text[:40]!r}, the rest is left out.")
    rows = np.arange(heading.start, end)
    names = heading.names or [""] * max(sample.length, grid.lengths[heading.start])
    if heading.names:
        rows = _without_repeated_header(grid, rows, names, notes)
    _require_no_long_row(grid, rows, len(names))
    _require_no_lost_cell(grid, rows, max(sample.value_columns, default=-1) + 1, is_spaced)
    columns = [(name, grid.column(position, rows)) for position, name in enumerate(names)]
    if not heading.names:
        columns = [(str(n), cells) for n, (_, cells) in enumerate(columns, 1) if has_cells(cells)]
    return Body(columns, grid.numbers[rows], had_total)


def has_cells(column: pa.Array) -> bool:
    return bool(pc.any(pc.not_equal(column.cast(pa.string()), "")).as_py())


def _end(grid: Cells, sample: Sample, start: int, totals: bool | None) -> tuple[int, bool]:
    """The position after the last row of data, and whether a total comes below it."""
    end, had_total = len(grid), False
    while end > start + 1 and _is_footer(grid, end - 1, sample):
        row = grid.row(end - 1)
        name, may_be_data = row.filled[0], _may_be_data(row, grid.row(start), sample)
        if may_be_data and totals is False:
            break
        if may_be_data and totals is None and not re.fullmatch(f"({_TOTAL}):?", name, re.I):
            doubt = f"{name!r} may name a row like the others"
            raise InputError(f"{grid.file}, row {row.number}: {doubt}. {IF_TOTAL}")
        end, had_total = end - 1, had_total or may_be_data or bool(_SUMMARY.fullmatch(name))
    return end, had_total


def _is_footer(grid: Cells, position: int, sample: Sample) -> bool:
    """Whether a row below the table reads like a total or a remark."""
    row = grid.row(position)
    first, *others = row.filled
    if not is_word(first):
        return False
    if _SUMMARY.fullmatch(first) and any(map(looks_like_number, others)):
        # A class may be called "average" too.
        above = grid.column(row.cells.index(first), np.arange(position))
        return not pc.any(pc.equal(pc.utf8_lower(above), first.lower())).as_py()
    is_prose = not others or ":" in first or first.startswith("#")
    return is_prose and not sample.has_label(row) and sample.width > 1


def _may_be_data(footer: Row, first: Row, sample: Sample) -> bool:
    """Whether it has numbers where the first row of data has, beside a name where that has one."""
    column = footer.cells.index(footer.filled[0])
    is_named = column < len(first.cells) and is_word(first.cells[column])
    cells = (cell for i, cell in enumerate(footer.cells) if i in sample.value_columns)
    return is_named and any(map(looks_like_number, cells))


def _without_repeated_header(
    grid: Cells, rows: np.ndarray, names: list[str], notes: list[str]
) -> np.ndarray:
    """Files that were joined end to end have a header at each seam."""
    repeats = rows
    for position, name in enumerate(names):
        repeats = repeats[np.asarray(pc.equal(grid.column(position, repeats), name))]
        if not len(repeats):
            return rows
    if not any(map(is_word, names)):
        return rows
    notes.append(f"{grid.file}, row {grid.numbers[repeats[0]]}: the header again is left out.")
    return np.setdiff1d(rows, repeats)


def _require_no_long_row(grid: Cells, rows: np.ndarray, width: int) -> None:
    is_long = np.zeros(len(rows), dtype=bool)
    for position in range(width, grid.lengths[rows].max(initial=0)):
        is_long |= np.asarray(pc.not_equal(grid.column(position, rows), ""))
    if is_long.any():
        row = grid.row(rows[is_long.argmax()])
        raise InputError(
            f"{grid.file}, row {row.number}: there are {row.extent} cells, and the table has "
            f"{width} columns. Quote any cell that holds the delimiter, or check `delimiter` "
            "and `header`."
        )


def _require_no_lost_cell(grid: Cells, rows: np.ndarray, width: int, is_spaced: bool) -> None:
    """A row that ends before the last column of numbers may have lost any of its cells.

    Spreadsheets leave out the last delimiters, but then of several rows on end, as typists do in
    the rows that are still to come. Spaces cannot mark an empty cell at all.
    """
    is_short = grid.lengths[rows] < width
    if not is_spaced:
        is_short &= ~np.r_[False, is_short[:-1]] & ~np.r_[is_short[1:], True]
    if is_short.any():
        raise InputError(
            f"{grid.file}, row {grid.numbers[rows[is_short.argmax()]]}: there are too few cells "
            "to tell which column each is in. Write NA for each one that is missing."
        )
