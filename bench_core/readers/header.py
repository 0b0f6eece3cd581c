"""Where a table starts in its grid, and what its columns are called."""

import re
from itertools import pairwise, takewhile, zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd

from bench_core.errors import InputError
from bench_core.readers.cells import Cells, Row
from bench_core.readers.dates import looks_like_date
from bench_core.readers.index import is_index_name
from bench_core.readers.numbers import looks_like_number
from bench_core.readers.sample import Sample, is_value, is_word


class Heading(NamedTuple):
    names: list[str] | None
    """None if the table has no header."""
    start: int
    """The position in the grid of the first row of data."""


def find_heading(grid: Cells, sample: Sample, header: int | None, notes: list[str]) -> Heading:
    """`header` is the header's row number, 0 if there is none, or None to find out."""
    if (
        header != 0
        and (stacked := _stacked(sample))
        and (header or 0) < grid.numbers[stacked.start]
    ):
        return stacked
    if header is None:
        position = _find_header(grid.file, sample)
        if position:
            number = grid.numbers[position]
            notes.append(f"{grid.file}: the title above row {number} is left out.")
    else:
        position = _position(grid, header) if header else None
    if position is None:
        start = len(list(takewhile(lambda row: _is_title(row, sample), sample.rows[:-1])))
        if start:
            notes.append(f"{grid.file}: the title above row {grid.numbers[start]} is left out.")
        if header is None:
            notes.append(f"{grid.file} has no header, so its columns are named 1, 2 and so on.")
        return Heading(None, start)
    start = position + 1
    while start < len(grid) - 1 and _is_subheading(grid.row(start), sample):
        notes.append(f"{grid.file}: row {grid.numbers[start]}, below the header, is left out.")
        start += 1
    return Heading(_names(grid, position, sample, notes), start)


def _stacked(sample: Sample) -> Heading | None:
    """A header of several rows, none of which tells the columns apart: "Close" above "AAA"."""
    top = list(takewhile(lambda row: not sample.has_data(row), sample.rows[:-1]))
    if top and len(top) < len(sample.rows) - 1 and _holds_levels(sample.rows[len(top)], top[-1]):
        top.append(sample.rows[len(top)])
        below = sample.rows[len(top)]
        top += [below] if len(below.filled) == 1 and is_word(below.cells[0]) else []
    levels = [row for row in top if len(row.filled) > 1]
    if len(levels) < 2 or any(map(_names_each_column, levels)):
        return None
    # A merged cell has its text in its first column alone.
    spread = [pd.Series(row.cells).replace("", None).ffill().fillna("") for row in levels[:-1]]
    parts = zip_longest(*spread, levels[-1].cells, fillvalue="")
    names = [" ".join(filter(None, each)) for each in parts]
    # pandas gives the index's name a row of its own.
    if top[-1].cells[0] or not sample.has_data(levels[-1]):
        names[0] = top[-1].cells[0]
    return Heading(names, len(top)) if len(set(names)) == len(names) else None


def _holds_levels(row: Row, above: Row) -> bool:
    """Whether a row is the levels of quantiles, which repeat below each model's name."""
    levels = [cell for cell in row.cells[1:] if cell]
    are_levels = all(re.fullmatch(r"0?[.,]\d+", cell) for cell in levels)
    is_wanting = len(above.filled) > 1 and not _names_each_column(above)
    return is_wanting and are_levels and not is_value(row.cells[0]) and len(set(levels)) > 1


def _position(grid: Cells, number: int) -> int:
    if number not in grid.numbers:
        raise InputError(
            f"{grid.file}: `header` is {number}, but that row is blank or past the end."
        )
    return int(np.searchsorted(grid.numbers, number))


def _is_title(row: Row, sample: Sample) -> bool:
    return sample.is_narrow(row) and is_word(row.filled[0]) and not sample.has_label(row)


def _is_subheading(row: Row, sample: Sample) -> bool:
    """Such as a row of units: words or dashes where the rows below have numbers."""
    cells = [cell for i, cell in enumerate(row.cells) if i in sample.value_columns]
    is_dashes = set(row.filled) == {"-"}
    has_data = sample.has_data(row) or any(cell[0].isdigit() for cell in row.filled)
    return len(cells) > 1 and (is_dashes or any(map(is_word, cells))) and not has_data


def _find_header(file: str, sample: Sample) -> int | None:
    """The header's position, or None if there is none."""
    rows = sample.rows
    if len(rows) == 1:
        return 0 if all(map(is_word, rows[0].filled)) else None
    top = list(takewhile(lambda row: not _is_plain_data(row, sample), rows))
    if candidates := [row for row in top if _is_all_names(row, sample)]:
        return rows.index(_choose(file, candidates, sample))
    position = next(i for i, row in enumerate(rows) if not sample.is_narrow(row))
    if _is_header_of_numerals(file, rows[position], rows[position + 1 :], sample):
        return position
    above = [row for row in rows[:position] if _is_title(row, sample)]
    if above:
        raise InputError(
            f"{file}: row {above[-1].number} does not name the {sample.width} columns below it. "
            "Check `delimiter`, or set `header` to the header's row, or to 0 if there is none."
        )
    return None


def _is_plain_data(row: Row, sample: Sample) -> bool:
    return sample.has_data(row) and not (sample.is_narrow(row) or sample.unexpected_words(row))


def _is_all_names(row: Row, sample: Sample) -> bool:
    has_words = any(map(is_word, row.filled))
    return has_words and not sample.is_narrow(row) and not sample.has_data(row)


def _choose(file: str, candidates: list[Row], sample: Sample) -> Row:
    """The header among rows of words, where the others may be a title, groups or units."""
    candidates = [row for row in candidates if _names_each_column(row)] or candidates
    for above, row in reversed(list(pairwise(candidates))):
        if row.number > above.number + 1:  # a blank row sets a title apart
            candidates = candidates[candidates.index(row) :]
            break
    if len(candidates) > 1 and sample.value_columns:
        raise InputError(
            f"{file}: row {candidates[0].number} or row {candidates[1].number} may name the "
            "columns. Set `header` to the number of the one that does."
        )
    return candidates[0]


def _names_each_column(row: Row) -> bool:
    names = row.cells[row.cells.index(row.filled[0]) : row.extent]
    is_units = all(name[0] in "([" for name in row.filled)
    return all(names) and len(set(names)) == len(names) and not is_units


def _is_header_of_numerals(file: str, row: Row, below: list[Row], sample: Sample) -> bool:
    """Whether a first row with numbers or labels in it is a header, such as `date,0.1,0.5`."""
    unexpected_words = sample.unexpected_words(row)
    numerals = list(filter(looks_like_number, row.cells))
    # pandas names unnamed columns 0, 1, 2, after an empty cell if it saves its index.
    is_count = bool(numerals) and numerals == [str(n) for n in range(len(numerals))]
    if _is_above_index(row, below, is_count) or any(map(is_index_name, unexpected_words)):
        return True
    if unexpected_words:
        if is_count and len(numerals) > 2:
            return True
        doubt = f"mixes {unexpected_words[0]!r} with cells like those below it"
    elif is_count and numerals == row.filled and all(other.cells != row.cells for other in below):
        if not any(cell.lstrip("-").isdecimal() for other in below for cell in other.cells):
            if len(numerals) > 1:
                return True
        elif len(numerals) == 1:
            return False
        doubt = f"is {', '.join(numerals[:3])}, as pandas names columns"
    else:
        return False
    raise InputError(
        f"{file}, row {row.number}: the first row {doubt}. "
        f"Set `header` to {row.number} if it names the columns, or to 0 if it is data."
    )


def _is_above_index(row: Row, below: list[Row], is_count: bool) -> bool:
    """Whether the row's first cell is empty or a word, where the rows below have their index."""
    first, firsts = row.cells[0], [other.cells[0] for other in below[:5]]
    if not firsts or any(map(str.isdigit, first)):
        return False
    return all(map(looks_like_date, firsts)) or (is_count and not first and all(firsts))


def _names(grid: Cells, position: int, sample: Sample, notes: list[str]) -> list[str]:
    number, names = grid.row(position)
    if names[0] == "#" and len(names) == sample.length + 1:
        names = names[1:]
    names[0] = names[0].removeprefix("# ")  # numpy.savetxt writes its header as a comment
    if len(names) + 1 != sample.length or sample.width != sample.length or is_index_name(names[0]):
        return names
    # R's write.table has no header cell for the row names.
    firsts = [row.cells[0] for row in sample.rows[position + 1 :]]
    if firsts == [str(n) for n in range(1, len(firsts) + 1)]:
        return ["", *names]
    if len(set(firsts)) == len(firsts) and (
        not any(map(looks_like_number, firsts)) or _is_rising(firsts)
    ):
        notes.append(
            f"{grid.file}, row {number}: the header is a cell short, so the first column "
            "is taken as the names of the rows."
        )
        return ["", *names]
    return names


def _is_rising(cells: list[str]) -> bool:
    return len(cells) > 4 and all(map(str.isdecimal, cells)) and cells == sorted(cells, key=float)
