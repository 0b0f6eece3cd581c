"""A batch's outcomes as the journal holds them: a summary in JSON, and the curves as floats.

A worker sends its outcomes in this form, so each batch is packed once and no array is pickled.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bench_core.referee.outcome import Outcome, Ruling
from bench_core.referee.outcomes import Outcomes
from bench_core.referee.repeats import EACH
from bench_core.referee.rulings import CLAIM_CURVES
from bench_core.stacking import Each
from bench_core.store import upgrade

_AS_IT_CAME = "_packed"
"""An attribute of unpacked outcomes, which a changed copy does not have."""


class Packed(NamedTuple):
    summary: str
    numbers: bytes


def packed(outcomes: Outcomes) -> Packed:
    """The curves of the claim that the runs show are among their own, and are stored once."""
    if known := vars(outcomes).get(_AS_IT_CAME):
        return Packed(*known)
    whole, count = outcomes.together, len(outcomes)
    tables = dict(whole.tables)
    for columns, own in whole.rulings:
        if columns["claim"] != whole.row["claim"]:
            tables |= {f"{_prefix(columns)}{name}": table for name, table in own.items()}
    rows = [_shortened(each) for each in (whole.row, *(e.columns for e in whole.rulings))]
    summary = {
        "count": count,
        "row": rows[0],
        "verdicts": rows[1:],
        "each": [[name for name, value in row.items() if type(value) is Each] for row in rows],
        "tables": {n: [[*t], next(iter(t.values())).shape[-1]] for n, t in tables.items()},
        "warnings": whole.warnings,
    }
    arrays = (column for table in tables.values() for column in table.values())
    flat = [np.tile(each, count) if each.ndim == 1 else each.ravel() for each in arrays]
    return Packed(json.dumps(summary), np.concatenate([[], *flat], dtype="<f8").tobytes())


def _shortened(columns: Mapping[str, Any]) -> dict[str, Any]:
    """With one value in place of many that are the same. A zero's sign may differ unseen."""

    def is_one(values: Each) -> bool:
        is_equal = values.count(values[0]) == len(values) and len({*map(type, values)}) == 1
        return is_equal and not (values[0] == 0 and isinstance(values[0], float))

    return {name: v[0] if type(v) is Each and is_one(v) else v for name, v in columns.items()}


def received(text: str, numbers: bytes) -> Outcomes:
    """Outcomes from a worker, which can be stored without being packed again."""
    outcomes = unpacked(text, numbers)
    vars(outcomes)[_AS_IT_CAME] = text, numbers
    return outcomes


def unpacked(text: str | bytes, numbers: bytes | None) -> Outcomes:
    summary, rest = upgrade.of_summary(json.loads(text)), np.frombuffer(numbers or b"", "<f8")
    count, row, tables = summary["count"], summary["row"], {}
    for columns, names in zip([row, *summary["verdicts"]], summary["each"], strict=True):
        columns |= {name: Each(columns[name]) for name in names}
    for title, (names, length) in summary["tables"].items():
        size = len(names) * count * length
        curves, rest = rest[:size].reshape(len(names), count, length), rest[size:]
        tables[title] = dict(zip(names, curves, strict=True))
    rulings = []
    for columns in summary["verdicts"]:
        prefix = _prefix(columns)
        names = [name for name in tables if name.startswith(prefix)]
        own = {name.removeprefix(prefix): tables.pop(name) for name in names}
        if columns["claim"] == row.get("claim", columns["claim"]):
            curve = {n: v for n, v in tables["curves"].items() if n == "round" or n in CLAIM_CURVES}
            own = ({EACH: tables[EACH]} if EACH in tables else {}) | {"curves": curve}
        rulings.append(Ruling(columns, own))
    return Outcomes(Outcome(row, tables, tuple(summary["warnings"]), rulings=tuple(rulings)), count)


def _prefix(columns: Mapping[str, Any]) -> str:
    return f"claim {columns['claim']} "
