"""A user's table: named columns, its index set apart, and errors that name the row and column."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from bench_core.contracts.layout import Layout
from bench_core.errors import InputError, suggestion, warn
from bench_core.readers.dates import calendar_dates, readings
from bench_core.readers.gaps import FILL_IN, far_run_of_nines, if_a_gap
from bench_core.readers.index import (
    Role,
    is_named_as_remarks,
    is_plainly_a_label,
    is_remarks,
    roles_of,
)
from bench_core.readers.labels import classes_of, matching_cells, positive_cells
from bench_core.readers.numbers import MISSING, looks_like_number, read_numbers
from bench_core.readers.order import IF_TOTAL, clock_column, rows_to_play
from bench_core.text import listed

_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Table:
    """A user's table, with named columns. They hold text, or numbers where the format has types."""

    file: str
    columns: dict[str, pa.Array]
    row_numbers: np.ndarray
    """Each row's number as the user sees it in the file."""
    layout: Layout = field(default_factory=Layout)
    delimiter: str = ","
    is_timeline: bool = False
    had_total: bool = False
    """A row that was labelled as a total has been left out."""
    row_files: np.ndarray | None = None
    """For a folder: the file that each row comes from."""
    nominal: tuple[str, ...] = ()
    """The columns that the file itself declares to hold categories, as ARFF does."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    def find(self, name: str) -> str:
        """A column's name as the file spells it, whatever the letter case."""
        if name in self.columns:
            return name
        matches = [each for each in self.columns if _folded(each) == _folded(name)]
        if len(matches) == 1:
            return matches[0]
        raise InputError(f"{self.file} has no column '{name}'. {suggestion(name, self.columns)}")

    def cell(self, column: str, row: int) -> str:
        """The words that name a cell in a message."""
        return f"{self.row(row)}, column '{column}'"

    def row(self, row: int) -> str:
        """The words that name a row in a message."""
        file = self.file if self.row_files is None else self.row_files[row]
        return f"{file}, row {self.row_numbers[row]}"

    def read_as(self, what: str, *used: str) -> str:
        """A sequence's `read_as`: what the table was taken for, and its columns not `used`."""
        apart = [name for name in self.columns if name and name not in used]
        return f"{self.file}: {what}" + (f"; set apart: {listed(apart)}" if apart else "")

    def text(self, name: str, limit: int | None = None) -> list[str]:
        return list(self._text(name, limit).to_pylist())

    def numbers(self, names: Sequence[str], allow_missing: bool = False) -> np.ndarray:
        """A matrix with these columns. A missing cell is NaN if allowed, and otherwise an error."""
        for name in names:
            self._require_not_words(name)
        values = read_numbers(
            [self.columns[name] for name in names],
            self.layout.get("decimal"),
            self.delimiter,
            lambda column, row: self.cell(names[column], row),
        )
        if "gaps" not in self.layout and (cell := far_run_of_nines(values)):
            code = f"{values[cell]:.0f}"
            raise InputError(
                f"{self.cell(names[cell[1]], cell[0])}: {code} is unlike the others. "
                + if_a_gap(code, allow_missing)
            )
        if (codes := self.layout.get("gaps", "none")) != "none":
            values = np.where(np.isin(values, codes), np.nan, values)
        if "totals" not in self.layout and _ends_with_totals(values):
            raise InputError(
                f"{self.row(len(self) - 1)}: each number is its column's sum. {IF_TOTAL}"
            )
        if not allow_missing and np.isnan(values).any():
            row, column = np.argwhere(np.isnan(values))[0]
            place = self.cell(names[column], row)
            raise InputError(f"{place}: the value is missing. {FILL_IN.capitalize()}.")
        return values

    def labels(
        self, names: Sequence[str], positive: str | None = None, others: bool = False
    ) -> np.ndarray:
        """True where a cell holds the positive label: by default the larger, or later, of two.

        With `others`, a named positive label may stand against any number of other labels.
        """

        def locate(position: int) -> str:
            column, row = divmod(position, len(self))
            return self.cell(names[column], row)

        cells = pa.concat_arrays([self._text(name) for name in names])
        found = positive_cells(cells, positive, others, locate, self._exact_labels(*names))
        return found.reshape(len(names), -1).T

    def classes(self, name: str, allow_missing: bool = False) -> tuple[np.ndarray, list[str]]:
        """Each row's class, counted from 0, and the classes: numbers by value, and then words.

        With `allow_missing`, a cell that is empty or says NA is a class like any other.
        """
        locate = partial(self.cell, name)
        return classes_of(self._text(name), locate, self._exact_labels(name), allow_missing)

    def _exact_labels(self, *names: str) -> bool | None:
        """Values that a file declares one by one are distinct, with no key."""
        return self.layout.get("exact_labels", {*names} <= {*self.nominal} or None)

    @property
    def clock(self) -> str | None:
        """The column of dates that says when each row is, if there is one."""
        dated = [name for name, role in self._roles.items() if role is Role.DATES]
        return clock_column(dated, lambda name: set(self.text(name))) if dated else None

    def dates(self) -> np.ndarray | None:
        """Each row's moment as a `datetime64`, if the `clock` gives it beyond doubt."""
        return calendar_dates(self.text(self.clock)) if self.clock else None

    def moments(self) -> list[np.ndarray]:
        """Each way to read the `clock` as numbers that grow with time: none, one or two."""
        if not self.clock:
            return []
        found = self._text(self.clock).dictionary_encode()
        return [each[np.asarray(found.indices)] for each in readings(found.dictionary.to_pylist())]

    def index_columns(self, *besides: str) -> list[str]:
        """The columns other than these that label rows: dates, row names and counters."""
        declared, wanted = self._declared_index, self._wanted
        return [
            name
            for name, role in self._roles.items()
            if name not in besides
            and (name in declared or (role is not Role.DATA and name not in wanted))
        ]

    def data_columns(self, *besides: str, takes_words: bool = False) -> list[str]:
        """The columns other than these and the index.

        With `takes_words`, words could be data too, so none are left out as remarks unasked.
        """
        index = self.index_columns(*besides)
        left_out = {*besides, *index}
        names = [name for name in self._wanted or self.columns if name not in left_out]
        if not names:
            raise InputError(
                f"{self.file} has no columns of data among {', '.join(map(repr, self.columns))}. "
                "If one of them is data, list it in `columns`."
            )
        for name in () if self._wanted else index:
            if name not in self._declared_index:
                self._check_set_apart(name, takes_words)
        return names

    def _check_set_apart(self, name: str, takes_words: bool) -> None:
        """What could be played is set apart only by a name that leaves no doubt."""
        cells, role = self.text(name, _SAMPLE_ROWS), self._roles[name]
        if is_plainly_a_label(name, cells, self.is_timeline):
            return
        said, has_numbers = f"{self.file}: column '{name}'", any(map(looks_like_number, cells))
        if is_named_as_remarks(name) and not has_numbers:
            return
        if role is Role.DATES or not (has_numbers or takes_words):
            warn(f"{said} holds no numbers, and is left out. Name it in `index` to say so.")
        else:
            raise (InputError if has_numbers else self.HoldsWords)(
                f"{said} may label the rows, or be data. If it is a label, name it in `index`. If "
                "it is data, list all the data in `columns`."
            )

    @property
    def has_stated_columns(self) -> bool:
        """Whether the keys say just which columns are data, so that none is in doubt."""
        return "columns" in self.layout or self.layout.get("index") == []

    def take(self, rows: np.ndarray) -> "Table":
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        files = None if self.row_files is None else self.row_files[rows]
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows], row_files=files)

    def with_layout(self, layout: Layout) -> "Table":
        """With these keys, and only the rows that their `where` keeps."""
        table = replace(self, layout=layout)
        if layout.get("totals") and not self.had_total and len(self) > 1:
            table = table.take(np.arange(len(self) - 1))
        for key, wanted in layout.get("where", {}).items():
            name, values = table.find(key), [wanted] if isinstance(wanted, str) else wanted
            cells, locate = table._text(name), partial(table.cell, name)
            is_kept = np.zeros(len(table), dtype=bool)
            found = matching_cells(cells, values or [""], locate, table._exact_labels(name))
            for value, rows in found.items():
                if rows is None:
                    raise InputError(
                        f"{self.file}: `where` asks for {value!r} in column '{name}', which no "
                        f"row has. {suggestion(value, cells.unique().to_pylist())}"
                    )
                is_kept |= rows
            table = table.take(np.flatnonzero(is_kept))
        return table

    class HoldsWords(InputError):
        """A column that may be data holds nothing but words."""

    def in_time_order(self, clock: str | None = None) -> "Table":
        """Oldest row first, so that no learner sees the future. Without dates, as it is.

        `clock` names the column of dates, if the caller has chosen it.
        """
        table = replace(self, is_timeline=True)
        if not self.layout.get("sort_by_date", True):
            return table
        labels = {name: table.text(name) for name in table.index_columns()}
        last = self.take(np.array([len(self) - 1]))
        may_be_total = "totals" not in self.layout and not any(
            last.text(name)[0].lower() in MISSING for name in self.columns.keys() - labels.keys()
        )
        tell = (lambda _: None) if "sort_by_date" in self.layout else warn
        rows = rows_to_play(labels, table._roles, may_be_total, self.cell, tell, clock)
        return table if rows is None else table.take(rows)

    @cached_property
    def _roles(self) -> dict[str, Role]:
        """What each column seems to be. Once `index` is set, nothing doubtful is assumed."""
        sample = partial(self.text, limit=_SAMPLE_ROWS)
        roles = roles_of(list(self.columns), sample, self.is_timeline)
        for name, role in roles.items():
            is_named = is_named_as_remarks(name) and self.holds_words(name)
            if role is Role.DATA and (is_named or is_remarks(self.columns[name])):
                roles[name] = Role.REMARKS
        if "index" not in self.layout:
            return roles
        doubted = {name for name in roles if roles[name].is_doubtful} - {*self._declared_index}
        return roles | dict.fromkeys(doubted, Role.DATA)

    @cached_property
    def _declared_index(self) -> list[str]:
        """A column that `where` holds to one value says nothing more."""
        fixed = [
            k for k, v in self.layout.get("where", {}).items() if isinstance(v, str) or len(v) == 1
        ]
        names = [name for name in self.columns if _folded(name) in map(_folded, fixed)]
        return self.listed(self.layout.get("index")) + names

    @cached_property
    def _wanted(self) -> list[str]:
        return self.listed(self.layout.get("columns"))

    def listed(self, names: str | list[str] | None) -> list[str]:
        """The columns that a key names: one, a list, or several with commas between."""
        names = [names] if isinstance(names, str) else names or []
        if len(names) == 1 and _folded(names[0]) not in map(_folded, self.columns):
            names = [name.strip() for name in names[0].split(",")]
        return list(dict.fromkeys(map(self.find, names)))

    def _text(self, name: str, limit: int | None = None) -> pa.Array:
        return self.columns[name][:limit].cast(pa.string()).fill_null("")

    def holds_words(self, name: str) -> bool:
        """Whether a column's first cells hold some text, and no number."""
        if looks_like_number(self.text(name, 1)[0]):
            return False
        cells = [cell for cell in self.text(name, _SAMPLE_ROWS) if cell.lower() not in MISSING]
        return bool(cells) and not any(map(looks_like_number, cells))

    def _require_not_words(self, name: str) -> None:
        """A whole column of words needs another remedy than one bad cell."""
        if self.holds_words(name):
            cells = self.text(name, _SAMPLE_ROWS)
            words = [row for row, cell in enumerate(cells) if cell.lower() not in MISSING]
            has_unit = looks_like_number(cells[words[0]].partition(" ")[0])
            fault = f"{self.cell(name, words[0])}: {cells[words[0]]!r} is not a number"
            if has_unit:
                raise InputError(f"{fault}. Remove the units.")
            raise self.HoldsWords(
                f"{fault}. Write the column as numbers or, if it is not data, name it in `index`."
            )


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _ends_with_totals(values: np.ndarray) -> bool:
    """A spreadsheet's row of sums often has no label."""
    above = values[:-1]
    totals = np.nansum(above, axis=0)
    has_terms = (np.abs(totals) > np.fmax.reduce(np.abs(above), axis=0, initial=0)).any()
    has_terms &= (np.count_nonzero(above, axis=0) > 2).any()
    return bool(has_terms and np.allclose(values[-1], totals, rtol=1e-3, atol=0))
