"""What a table's columns hold, judged from some rows, to tell its data from the text around it."""

import re
from collections import Counter
from itertools import pairwise

from bench_core.readers.cells import Cells, Row
from bench_core.readers.dates import looks_like_date
from bench_core.readers.numbers import MISSING, looks_like_number

_ROWS = 200
_CELLS = 50_000
_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_date(cell) or bool(_FORMULA_ERROR.fullmatch(cell))


def is_word(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_value(cell)


class Sample:
    """The first rows of a grid. Their second half is taken to be data."""

    def __init__(self, grid: Cells) -> None:
        count = min(len(grid), _ROWS, max(_CELLS // int(grid.lengths.max()), 8))
        self.rows = [grid.row(position) for position in range(count)]
        data = _second_half(self.rows)
        self.length = Counter(len(row.cells) for row in data).most_common(1)[0][0]
        """The usual number of cells in a row."""
        data = [row for row in data if len(row.cells) == self.length]
        self.width = sorted(row.extent for row in data)[len(data) // 2]
        """The usual extent of a row."""
        self.value_columns: set[int] = set()
        """The columns of numbers or dates."""
        self.label_columns: set[int] = set()
        """The columns whose words come again and again, such as Up and Down."""
        self._words: set[str] = set()
        for column in range(self.length):
            self._classify(column, [row.cells[column] for row in data])

    def _classify(self, column: int, cells: list[str]) -> None:
        words = [cell.casefold() for cell in cells if is_word(cell)]
        if 2 * len(words) <= len(cells):
            if any(map(is_value, cells)):
                self.value_columns.add(column)
            return
        self._words.update(words)
        if 2 * len(set(words)) <= len(words):
            self.label_columns.add(column)
            # A file that is sorted by class may have a label only in its first half.
            whole = (row.cells[column].casefold() for row in self.rows if len(row.cells) > column)
            self._words.update(cell for cell, below in pairwise(whole) if cell and cell == below)

    def _is_known_word(self, column: int, cell: str) -> bool:
        return column not in self.value_columns and cell.casefold() in self._words

    def has_data(self, row: Row) -> bool:
        """Whether any cell is a number, a date or one of the table's labels."""
        return any(is_value(c) or self._is_known_word(i, c) for i, c in enumerate(row.cells))

    def has_label(self, row: Row) -> bool:
        cells = enumerate(row.cells)
        return any(i in self.label_columns and self._is_known_word(i, c) for i, c in cells)

    def unexpected_words(self, row: Row) -> list[str]:
        """The words in a row that do not belong in their columns, and so may be names."""
        return [
            cell
            for column, cell in enumerate(row.cells)
            if (column in self.value_columns or column in self.label_columns)
            and is_word(cell)
            and not self._is_known_word(column, cell)
        ]

    def is_narrow(self, row: Row) -> bool:
        """Too short for a header, even one that has no name for R's row names."""
        if len(row.filled) == 1 and row.cells[0] and self.width > 1:
            return True
        return row.extent < self.width - (len(row.cells) == self.length - 1)


def _second_half(rows: list[Row]) -> list[Row]:
    """Less any repeat of a first row that is all different words, as files that are joined have."""
    half, first = rows[min((len(rows) + 1) // 2, len(rows) - 1) :], rows[0].cells
    if len(set(first)) == len(first) > 2 and all(map(is_word, first)):
        return [row for row in half if row.cells != first] or half
    return half
