"""Numbers as people write them: 0.5, 0,5, 1 234,5, $1,234.50, 12%, (3.5), TRUE."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bench_core.errors import InputError

MISSING = (
    *("", "na", "n/a", "n.a.", "nan", "<na>", "null", "none", "-", "–", "—", "?", ".", ".."),
    *("#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
)
_SPACES = " \u00a0\u2009\u202f'\u2019"
_CURRENCY = "[$€£¥]"
_ANY_NUMBER = re.compile(
    rf"[(+\-\u2212]?\s?{_CURRENCY}?\s?-?(\d+([.,{_SPACES}]\d{{3}})*([.,]\d*)?|[.,]\d+)"
    rf"(e[+-]?\d+)?\s?(%|{_CURRENCY})?[)\-]?|true|false",
    re.IGNORECASE,
)
_OTHER_MARK = {".": ",", ",": "."}
_USUAL_MARK = {",": ".", ";": ","}
"""The decimal mark that goes with a delimiter."""

Locate = Callable[[int, int], str]
"""From the positions of a column and a row to the words that name the cell."""


def looks_like_number(cell: str) -> bool:
    return _ANY_NUMBER.fullmatch(cell) is not None


def read_numbers(
    columns: list[pa.Array], decimal: str | None, delimiter: str, locate: Locate
) -> np.ndarray:
    """A matrix, with NaN for missing cells. One decimal mark serves all the columns."""

    _require_all_percentages_or_none(columns, locate)

    @cache
    def reading(mark: str) -> np.ndarray:
        return np.array([_column(cells, mark) for cells in columns]).T.copy()

    known = decimal or _evident_mark(columns)
    if known and not np.isinf(reading(known)).any():
        return reading(known)
    marks = [decimal] if decimal else [".", ","]
    valid = [mark for mark in marks if not np.isinf(reading(mark)).any()]
    if not valid:
        row, column = np.argwhere(min((np.isinf(reading(m)) for m in marks), key=np.sum))[0]
        raise InputError(f"{locate(column, row)}: {_fault(columns[column][row].as_py(), decimal)}")
    if mark := _choose(valid, columns, delimiter):
        return reading(mark)
    point, comma = reading("."), reading(",")
    row, column = np.argwhere(np.isfinite(point) & np.isfinite(comma) & (point != comma))[0]
    raise InputError(
        f"{locate(column, row)}: {columns[column][row].as_py()!r} may mean "
        f'{point[row, column]:.10g} or {comma[row, column]:.10g}. Set `decimal` to "." for the '
        'first, or to "," for the second.'
    )


def _require_all_percentages_or_none(columns: list[pa.Array], locate: Locate) -> None:
    for position, cells in enumerate(columns):
        if pa.types.is_string(cells.type) and pc.any(pc.ends_with(cells, "%")).as_py():
            bare = np.flatnonzero(pc.match_substring_regex(cells, r"^[^%a-zA-Z]*[1-9][^%]*$"))
            if len(bare):
                raise InputError(
                    f"{locate(position, bare[0])}: {cells[bare[0]].as_py()!r} has no %, unlike "
                    "others in its column. Write them all one way."
                )


def _evident_mark(columns: list[pa.Array]) -> str | None:
    """The decimal mark, if the first cells show it: in 0.5 or 1.25, it cannot group thousands."""
    heads = [cells[:100] for cells in columns]
    evidence = r"^[+-]?(0[{0}]|\d*[{0}](\d{{1,2}}|\d{{4,}})$)"
    shown = [mark for mark in ".," if _any_cell(heads, evidence.format(mark))]
    is_alone = len(shown) == 1 and not _any_cell(heads, f"[{_OTHER_MARK[shown[0]]}]")
    return shown[0] if is_alone else None


def _choose(valid: list[str], columns: list[pa.Array], delimiter: str) -> str | None:
    """The decimal mark, of those under which each cell is a number. None if 1.234 is in doubt."""
    used = [mark for mark in ".," if _any_cell(columns, f"[{mark}]")]
    usual = _USUAL_MARK.get(delimiter)
    if not used:
        return "."
    if len(valid) == 1:
        # One slip, such as 2,5 among 1.234 and 2.345, must not turn the others into thousands.
        is_proven = len(used) == 1 or usual in (None, *valid) or _any_cell(columns, "[.,].*[.,]")
        return valid[0] if is_proven else None
    # 987 beside 1.234 suggests that the mark groups thousands.
    is_mixed = any(
        _any_cell([cells], r"^-?\d{3}$") and _any_cell([cells], r"^-?\d[.,]") for cells in columns
    )
    return used[0] if used == [usual or "."] and not is_mixed else None


def _fault(cell: object, decimal: str | None) -> str:
    is_numeral = isinstance(cell, str) and cell.isascii() and looks_like_number(cell)
    if not is_numeral or re.search("[eE]", str(cell)) or not re.search("[.,]", str(cell)):
        return f"{cell!r} is not a finite number."
    if decimal:
        return f"{cell!r} is not a number when `decimal` is {decimal!r}."
    return f"{cell!r} has another decimal mark than the rest. Write all the numbers one way."


def _any_cell(columns: list[pa.Array], pattern: str) -> bool:
    texts = (cells for cells in columns if pa.types.is_string(cells.type))
    return any(pc.any(pc.match_substring_regex(cells, pattern)).as_py() for cells in texts)


def _column(cells: pa.Array, decimal: str) -> np.ndarray:
    """Infinity marks a cell that is not a finite number under this decimal mark."""
    if not pa.types.is_string(cells.type):
        return np.asarray(cells.to_numpy(zero_copy_only=False), dtype=float)
    cells = pc.if_else(pc.equal(cells, ""), "nan", cells)
    try:
        return np.asarray(_plain(cells, decimal).cast(pa.float64()))
    except pa.ArrowInvalid:
        return _decorated(cells, decimal)


def _plain(cells: pa.Array, decimal: str) -> pa.Array:
    if decimal == ".":
        return cells
    return pc.replace_substring(pc.replace_substring(cells, ".", "!"), ",", ".")


def _decorated(cells: pa.Array, decimal: str) -> np.ndarray:
    text = pc.utf8_lower(cells)
    missing, percent = pc.is_in(text, pa.array(MISSING)), pc.ends_with(text, "%")
    for pattern, replacement in (
        (rf"[{_SPACES}]?({_CURRENCY}[{_SPACES}]?|%$)", ""),
        ("^\u2212|^\\((.*)\\)$|^(.+)-$", r"-\1\2"),
        ("^true$", "1"),
        ("^false$", "0"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    grouping = f"[{_OTHER_MARK[decimal]}{_SPACES}]"
    plain = rf"(\d+[{decimal}]?\d*|[{decimal}]\d+)(e[+-]?\d+)?"
    grouped = rf"[1-9]\d{{0,2}}({grouping}\d{{3}})+([{decimal}]\d*)?"
    valid = pc.match_substring_regex(text, f"^[+-]?({plain}|{grouped})$")
    text = pc.replace_substring(pc.replace_substring_regex(text, grouping, ""), decimal, ".")
    values = np.asarray(pc.if_else(valid, text, "inf").cast(pa.float64()))
    return np.where(missing, np.nan, np.where(percent, values / 100, values))
