"""From CSV and other delimited text to a grid."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from bench_core import limits
from bench_core.errors import InputError
from bench_core.readers.cells import Cells
from bench_core.readers.formats import require_table
from bench_core.readers.numbers import looks_like_number
from bench_core.readers.text import read_lines

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 2_000_000
_END = "\0"
"""No text holds this, so a last line of it shows whether a quote was left open."""


def read_delimited(
    path: Path, delimiter: str | None, encoding: str | None, notes: list[str]
) -> tuple[Cells, str]:
    """The cells, and the delimiter that was used."""
    csv.field_size_limit(limits.FILE_BYTES)
    lines = read_lines(path, encoding, notes.append)
    if declared := re.fullmatch(r'"?sep=(.)"?[\s,;]*', lines[0]):  # Excel's own convention
        delimiter, lines[0] = delimiter or declared[1], ""
    if not delimiter:
        require_table(path.name, lines)
    if delimiter in ("tab", "\\t"):
        delimiter = "\t"
    delimiter = delimiter or _detect(path.name, _sample(lines))
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f'`delimiter` must be one character or "tab", not {delimiter!r}.')
    return Cells(path.name, _rows(path.name, lines, delimiter)), delimiter


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Unlike faster readers, `csv` takes rows of any width, as titles and footnotes have."""
    if delimiter == " ":
        lines = map(str.strip, lines)
    return csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)


def _rows(file: str, lines: list[str], delimiter: str) -> Iterator[list[str]]:
    for number, cells in enumerate(_split(chain(lines, [_END]), delimiter), start=1):
        if cells == [_END]:
            return
        joined = "".join(cells)
        if _END in joined:
            raise InputError(f"{file}, row {number}: a quote is opened and never closed.")
        if "\n" in joined and _are_rows(joined, delimiter, len(cells)):
            raise InputError(
                f"{file}, row {number}: a quoted cell runs over several lines, which look like "
                "rows. If they are, remove the stray quotes. If not, put the cell on one line."
            )
        yield cells


def _are_rows(text: str, delimiter: str, width: int) -> bool:
    """Two stray quotes in one column swallow whole rows, with their numbers and delimiters."""
    pieces = text.replace("\n", delimiter).split(delimiter)
    is_even = text.count("\n") * (width - 1) == text.count(delimiter)
    return width > 1 and is_even and any(map(looks_like_number, pieces[1:-1]))


def _sample(lines: list[str]) -> list[str]:
    sample: list[str] = []
    room = _SAMPLE_CHARACTERS
    for line in islice(filter(str.strip, lines), _SAMPLE_LINES):
        sample.append(line[:_SAMPLE_CHARACTERS])
        if (room := room - len(line)) < 0:
            break
    return sample


def _detect(file: str, lines: list[str]) -> str:
    """The candidate that splits the most rows alike. The comma loses a tie: it may be decimal."""
    scores = {candidate: _rows_split_alike(lines, candidate) for candidate in "\t;|,"}
    best = max(scores, key=scores.__getitem__)
    if not scores[best]:
        return " " if _rows_split_alike(lines, " ") else ","
    return ";" if best == "," and _is_one_decimal_column(file, lines) else best


def _rows_split_alike(lines: list[str], delimiter: str) -> int:
    """The size of the largest group of rows of one width, or 0 if most rows are not split."""
    rows = list(_split(lines, delimiter))
    if not any(len(list(filter(str.strip, cells))) > 1 for cells in rows):
        return 0
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    # The first half of a short file may be all title.
    last_half = rows[len(rows) // 2 :]
    is_split = 2 * sum(len(cells) > 1 for cells in last_half) >= len(last_half)
    return max(widths.values()) if is_split else 0


def _is_one_decimal_column(file: str, lines: list[str]) -> bool:
    """Lines such as 0,25 may be one number or two. The header tells, if there is one."""
    lines = [line.strip() for line in lines]
    is_number = [looks_like_number(line) for line in lines]
    if not any(is_number):
        return False
    first = is_number.index(True)
    if not all(is_number[i] or "," not in lines[i] for i in range(first, len(lines))):
        return False
    if first:
        return "," not in lines[first - 1]
    if all(re.fullmatch(r"-?[01],[01]", line) for line in lines):
        return False
    raise InputError(
        f"{file}: a line such as {next(line for line in lines if ',' in line)!r} may be two "
        'columns, or one number. Set `delimiter` to "," for two, or to ";" for one.'
    )
