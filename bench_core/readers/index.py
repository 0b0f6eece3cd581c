"""Telling a column that labels the rows from one that holds data."""

import re
from collections.abc import Callable
from enum import Enum, auto

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bench_core.readers.dates import is_time_of_day, looks_like_date, readings
from bench_core.readers.numbers import MISSING, looks_like_number

_DATE_NAMES = re.compile(r"dates?|datum|fecha|date[ _]?time|time[ _]?stamp|unix([ _]?time\w*)?")
_TIME_NAMES = re.compile(
    rf"(.*[ _.])?({_DATE_NAMES.pattern}"
    r"|t|ds|time|round|runde|step|game|trial|period|year|jahr|week|day)([ _.(].*)?"
)
CALENDAR_UNITS = (
    *("year", "jahr", "quarter", "quartal", "month", "monat", "week", "woche", "kw"),
    *("day", "tag", "hour", "stunde", "period", "minute"),
)
"""The coarsest first."""
_CALENDAR_NAMES = re.compile("|".join([*CALENDAR_UNITS, "weekday"]))
_ROW_NAMES = re.compile(r"|unnamed: \d+|\.\.\.\d+|__index_level_\d+__|row\.?names?")
_ID_NAMES = re.compile(r"(.*[ _.])?id|index|level_0|no\.?|nr\.?|#|row|obs")
_COUNTER_NAMES = re.compile(r"1|round|runde|step|game|trial")
_YEAR_MONTH_DAY = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")


class Role(Enum):
    DATA = auto()
    DATES = auto()
    """Dates or times of day."""
    ROUNDS = auto()
    """A count of rounds, years or the like."""
    ROW_NAMES = auto()
    REMARKS = auto()
    PROBABLY_ROUNDS = auto()
    PROBABLY_CALENDAR = auto()
    """Weeks, hours or the like, which start again."""
    PROBABLY_ROW_NAMES = auto()

    @property
    def is_doubtful(self) -> bool:
        """Whether the column might be data after all, so that `index` leaves it as data."""
        return self.name.startswith("PROBABLY")


def is_index_name(name: str) -> bool:
    patterns = (_TIME_NAMES, _ID_NAMES, _CALENDAR_NAMES)
    return any(pattern.fullmatch(_with_id_apart(name)) for pattern in patterns)


def _with_id_apart(name: str) -> str:
    """A name in lower case, in which a closing ID is a word of its own.

    >>> _with_id_apart("CustomerID"), _with_id_apart("Lipid")
    ('customer_id', 'lipid')
    """
    return re.sub(r"(?<=[a-z])(?=I[Dd]$)", "_", name).casefold()


def is_plainly_a_label(name: str, cells: list[str], is_timeline: bool) -> bool:
    """Whether a column that is set apart needs no remark: it names the rows, or dates a timeline.

    Among features a time may be one, and odds such as 1:10 pass for times of day.
    """
    if _ROW_NAMES.fullmatch(name.casefold()) or _ID_NAMES.fullmatch(_with_id_apart(name)):
        return not any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in cells)
    # Without a header, or under such a name, a count from the first row on numbers the rows.
    counts = (list(map(str, range(first, first + len(cells)))) for first in (0, 1))
    if _COUNTER_NAMES.fullmatch(name.casefold()) and cells in counts:
        return True
    has_days = any(looks_like_date(cell) and not is_time_of_day(cell) for cell in cells[:20])
    is_named = is_index_name(name) or bool(re.search("when|zeit|heure|hora", name.casefold()))
    is_named = is_named and not name[-1].isdigit()  # step_1 may be one of several experts
    return is_timeline and bool(is_named or has_days)


def is_named_as_remarks(name: str) -> bool:
    return bool(re.fullmatch(r"(remark|note|comment)s?", name, re.IGNORECASE))


def is_remarks(column: pa.Array) -> bool:
    """Whether a column is text that is mostly empty or in phrases, unlike labels and categories."""
    if not pa.types.is_string(column.type) or looks_like_number(column[0].as_py()):
        return False
    filled = column.filter(~np.asarray(pc.is_in(pc.utf8_lower(column), pa.array(MISSING))))
    cells = filled[:200].to_pylist()
    if 2 * sum(looks_like_number(cell.partition(" ")[0]) for cell in cells) >= len(cells):
        return False
    in_phrases = 2 * sum(" " in cell for cell in cells) > len(cells) and len(set(cells)) > 2
    return in_phrases or 2 * len(filled) <= len(column)


def roles_of(
    names: list[str], first_cells: Callable[[str], list[str]], is_timeline: bool
) -> dict[str, Role]:
    """A column of hours may be a feature of examples, but in a timeline it is no expert."""
    roles = {
        name: _role(_with_id_apart(name), first_cells(name), name == names[0]) for name in names
    }
    years = [_numbers(first_cells(name)) for name in names if name.casefold() == "year"]
    if years and years[0] is not None and _is_monotone(years[0], strictly=False):
        for name, role in roles.items():
            if role is Role.DATA and _CALENDAR_NAMES.fullmatch(name.casefold()):
                is_year = name.casefold() == "year"
                roles[name] = Role.PROBABLY_ROUNDS if is_year else Role.PROBABLY_CALENDAR
    for name in names if is_timeline else ():
        is_open = roles[name] in (Role.DATA, Role.PROBABLY_ROW_NAMES)
        if is_open and _CALENDAR_NAMES.fullmatch(name.casefold()):
            roles[name] = _role_in_calendar(first_cells(name)) or roles[name]
    return roles


def _role_in_calendar(cells: list[str]) -> Role | None:
    cells = [cell for cell in cells if cell.lower() not in MISSING]
    if len(set(cells)) < 3:  # two values may be an expert's advice
        return None
    if all(re.fullmatch(r"[0-3]?\d?\d", cell) for cell in cells):
        return Role.PROBABLY_CALENDAR
    if any(map(_is_monotone, readings(cells))):
        return Role.PROBABLY_ROUNDS
    return None if any(map(looks_like_number, cells)) else Role.PROBABLY_CALENDAR


def _role(name: str, cells: list[str], is_first: bool) -> Role:
    cells = [cell for cell in cells if cell.lower() not in MISSING]
    if _DATE_NAMES.fullmatch(name) or _are_mostly_dates(cells[:20]):
        return Role.DATES
    if not (is_first or _ROW_NAMES.fullmatch(name) or is_index_name(name)):
        return Role.DATA
    if (values := _numbers(cells)) is not None:
        if all(map(_YEAR_MONTH_DAY.fullmatch, cells)) and _is_monotone(values):
            return Role.DATES
        return _role_of_numbers(name, values, is_first)
    is_text = not any(map(looks_like_number, cells))
    if _ROW_NAMES.fullmatch(name):
        return Role.ROW_NAMES if is_text else Role.PROBABLY_ROW_NAMES
    # Two words may be an expert's advice.
    has_many_words = is_text and len({cell.casefold() for cell in cells}) > 2
    return Role.PROBABLY_ROW_NAMES if has_many_words and is_index_name(name) else Role.DATA


def _role_of_numbers(name: str, values: np.ndarray, is_first: bool) -> Role:
    is_whole = bool((values == values.round()).all())
    are_keys = is_whole and len(np.unique(values)) == len(values)
    is_count = is_whole and _is_monotone(values) and np.ptp(values) == len(values) - 1
    if _ROW_NAMES.fullmatch(name):
        return Role.ROW_NAMES if are_keys else Role.PROBABLY_ROW_NAMES
    if _TIME_NAMES.fullmatch(name) and _is_monotone(values):
        if is_count and name.isalpha():
            return Role.ROUNDS
        # "sales to date" rises too, but not in even steps.
        if name.isalpha() or (is_whole and np.ptp(np.diff(values)) <= 3):
            return Role.PROBABLY_ROUNDS
    if _ID_NAMES.fullmatch(name) and are_keys:
        return Role.ROW_NAMES if is_count else Role.PROBABLY_ROW_NAMES
    return Role.PROBABLY_ROW_NAMES if is_first and is_count and len(values) > 4 else Role.DATA


def _are_mostly_dates(cells: list[str]) -> bool:
    return 2 * sum(map(looks_like_date, cells)) > len(cells)


def _numbers(cells: list[str]) -> np.ndarray | None:
    values = pd.to_numeric(np.array(cells, dtype=object), errors="coerce").astype(float)
    return values if len(values) and np.isfinite(values).all() else None


def _is_monotone(values: np.ndarray, strictly: bool = True) -> bool:
    steps = np.diff(values)
    if strictly:
        return len(steps) > 0 and bool((steps > 0).all() or (steps < 0).all())
    return bool((steps >= 0).all() or (steps <= 0).all())
