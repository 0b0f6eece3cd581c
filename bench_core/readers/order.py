"""The order in time of a table's rows."""

import re
from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from bench_core.errors import InputError
from bench_core.readers import dates
from bench_core.readers.index import Role
from bench_core.readers.numbers import MISSING

_TARGET = re.compile(r"ds|.*(target|valid|delivery).*", re.IGNORECASE)
_OPT_OUT = "set `sort_by_date` to false to play the rows as they stand"
_PARTS_OF_A_MOMENT = (Role.DATES, Role.ROUNDS, Role.PROBABLY_ROUNDS, Role.PROBABLY_CALENDAR)


def clock_column(
    names: list[str],
    distinct: Callable[[str], Collection[str]],
    in_index: Collection[str] = (),
    holds_forecasts: bool = False,
) -> str:
    """Which of several columns of dates says when each row is, given each one's distinct cells.

    Where each row is a round, it is the one that varies most. Forecasts may share a date, so for
    them it is the date that they are for, which is later than their date of issue.
    """
    if len(names) == 1:
        return names[0]
    cells = {name: distinct(name) for name in names}
    if not holds_forecasts:
        return max(names, key=lambda name: (len(cells[name]), name.casefold() == "date"))

    def fitness(name: str) -> tuple[bool, bool, bool, float]:
        varies = 2 * len(cells[name]) >= max(map(len, cells.values()))
        found = dates.readings([c for c in cells[name] if c.lower() not in MISSING] or [""])
        latest = found[0].max() if found else -np.inf
        return bool(_TARGET.fullmatch(name)), varies, name not in in_index, latest

    return max(names, key=fitness)


def rows_to_play(
    labels: dict[str, list[str]],
    roles: dict[str, Role],
    has_gap_at_end: bool,
    locate: Callable[[str, int], str],
    warn: Callable[[str], None],
    clock: str | None = None,
) -> np.ndarray | None:
    """From a table's index columns: its rows, oldest first, or None to leave them as they are."""
    times = [name for name in labels if dates.is_time_of_day(labels[name][0])]
    for role in (Role.DATES, Role.ROUNDS, Role.PROBABLY_ROUNDS):
        if clocks := [name for name in labels if roles[name] is role and name not in times]:
            break
    else:
        return None
    if clock not in clocks:
        clock = clock_column(clocks, lambda name: set(labels[name]))
    assert clock is not None
    cells, here = labels[clock], partial(locate, clock)
    is_undated = [cell.lower() in MISSING for cell in cells]
    is_summary = len(cells) > 2 and is_undated[-1] and sum(is_undated) == 1 and not has_gap_at_end
    if is_summary:
        warn(f"{here(len(cells) - 1)}: the last row has no date, so it is left out as a summary.")
        cells = cells[:-1]
    if role is Role.DATES and len(set(cells)) < len(cells):
        if times and all(dates.is_time_of_day(cell) for cell in labels[times[0]][: len(cells)]):
            cells = [f"{day} {time}" for day, time in zip(cells, labels[times[0]], strict=False)]
        finer = [labels[name] for name in labels if roles[name] in _PARTS_OF_A_MOMENT]
        _warn_of_repeats(list(zip(cells, *finer, strict=False)), here, warn)
    order = oldest_first(cells, here, warn)
    return np.arange(len(cells)) if order is None and is_summary else order


def _warn_of_repeats(
    moments: list[tuple[str, ...]], locate: Callable[[int], str], warn: Callable[[str], None]
) -> None:
    seen = set()
    for row, moment in enumerate(moments):
        if moment in seen and moment[0].lower() not in MISSING:
            return warn(
                f"{locate(row)}: {moment[0]!r} comes twice. Each row is played as the next round "
                "of one series, so remove any duplicates, and give each series its own file."
            )
        seen.add(moment)
    return None


def oldest_first(
    cells: list[str], locate: Callable[[int], str], warn: Callable[[str], None]
) -> np.ndarray | None:
    """The rows in order of their dates, or None to leave them as they are."""
    dated = [row for row, cell in enumerate(cells) if cell.lower() not in MISSING]
    if len(dated) < 2:
        return None
    readings = dates.readings([cells[row] for row in dated])
    if not readings:
        strays = [dated[each] for each in dates.odd_ones_out([cells[row] for row in dated])]
        if 0 < 2 * len(strays) < len(dated):
            raise InputError(
                f"{locate(strays[0])}: {cells[strays[0]]!r} is not a date like the others. "
                f"Mend it, or {_OPT_OUT}."
            )
        warn(
            f"{locate(dated[0])}: the dates from {cells[dated[0]]!r} on cannot all be read, "
            "so the rows are played as they stand."
        )
        return None
    steps_back = [np.flatnonzero(np.diff(moments) < 0) for moments in readings]
    if not all(map(len, steps_back)):
        return None
    row = dated[max(steps[0] for steps in steps_back) + 1]
    fault = f"{locate(row)}: {cells[row]!r} is earlier than the row above"
    is_reversed = any((np.diff(moments) < 0).all() for moments in readings)
    if doubt := _doubt(cells, readings, is_reversed):
        raise InputError(
            f"{fault}, and the rows cannot be sorted, as {doubt}. Sort the file, or {_OPT_OUT}."
        )
    warn(f"{fault}, so the rows are played oldest first. You may {_OPT_OUT}.")
    return np.arange(len(cells))[::-1] if is_reversed else np.argsort(readings[0])


def _doubt(cells: list[str], readings: list[np.ndarray], is_reversed: bool) -> str | None:
    """Why more than one order is possible, if it is."""
    if len(readings[0]) < len(cells):
        return "some dates are missing"
    if len(np.unique(readings[0])) < len(cells):
        return "some dates repeat"
    if is_reversed:
        return None
    if not all(map(dates.has_full_year, cells)):
        return "the dates do not give the year in full"
    first, *others = map(np.argsort, readings)
    if not all(np.array_equal(first, other) for other in others):
        return "day and month cannot be told apart"
    return None
