"""Numbers and names as a reader sees them."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self


class Number(str):
    """A number as it is printed, which keeps its value for sorting and for spreadsheets."""

    value: float
    interval: float | None
    """Half the width of its interval, if the text shows one."""
    unit: str
    """The unit of `value`, if the text may use another."""
    says_more: bool
    """The text holds more than the value and its interval."""

    def __new__(
        cls,
        text: str,
        value: float = math.nan,
        interval: float | None = None,
        unit: str = "",
        says_more: bool = False,
    ) -> Self:
        made = super().__new__(cls, text)
        made.value, made.interval, made.unit, made.says_more = value, interval, unit, says_more
        return made


def formatted(value: float | None, style: str) -> str:
    """A value in a format such as ".1%", and nothing for a missing one."""
    return "" if value is None or math.isnan(value) else Number(format(value, style), value)


def number(value: float | None, digits: int = 4) -> str:
    """A few significant digits, and nothing for a missing value.

    >>> [number(x) for x in (12345.678, 12.345678, 3.0, 0.0000123, None)]
    ['12,346', '12.35', '3', '1.23e-05', '']
    """
    if value is None or math.isnan(value):
        return ""
    if 10 ** (digits - 1) <= abs(value) < 1e9:
        return formatted(value, ",.0f")
    return formatted(value + 0, f".{digits}g")


def span(values: Sequence[float], written: Callable[[float], str] = number) -> str:
    """The least and the greatest, or one value if they are printed alike.

    >>> span([3.0, 1.5]), span([2.0, 2.00001])
    ('1.5 to 3', '2')
    """
    return " to ".join(dict.fromkeys(map(written, (min(values), max(values)))))


def duration(seconds: float) -> str:
    if math.isnan(seconds):
        return ""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return Number(f"{number(seconds * scale, 3)} {unit}", seconds, unit="seconds")


def counted(count: int, noun: str) -> str:
    """A count with its noun, as "1 arm" or "1,200 arms"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def words(column: str) -> str:
    return column.replace("_", " ")


def label(name: str, parameters: str | Mapping[str, Any]) -> str:
    """A component with its parameters.

    >>> label("svm", '{"C": 1.0, "kernel": {"use": "rbf", "gamma": 0.5}}')
    'svm(C=1, kernel=rbf(gamma=0.5))'
    """
    values = json.loads(parameters) if isinstance(parameters, str) else parameters
    shown = ", ".join(f"{key}={_value(value)}" for key, value in values.items() if key != "use")
    return printable(f"{name}({shown})" if shown else name)


def _value(value: Any) -> str:
    if isinstance(value, Mapping) and "use" in value:
        return label(value["use"], value)
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")


def printable(text: str) -> str:
    """Control characters, which a terminal would obey, are spelt out."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def listed(items: list[str], most: int = 4) -> str:
    """Names as a sentence lists them, cut short if there are many.

    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d", "e"])
    ('a, b and c', 'a, b, c and 2 others')
    """
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} others"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
