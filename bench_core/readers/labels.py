"""From a column of labels to classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from bench_core.errors import InputError, suggestion, warn
from bench_core.readers.numbers import MISSING

Label = float | str
_MISSING = set(MISSING) - {"-", "none"}


def positive_cells(
    cells: pa.Array, positive: str | None, others: bool, locate: Callable[[int], str]
) -> np.ndarray:
    """See `Table.labels`. Letter case is ignored, and 1, +1 and 1.0 are one label."""
    named = None if positive is None else canonical(positive)
    spellings, labels, codes = _encoded(cells, locate, named)

    def place(label: Label) -> str:
        return locate(int(np.argmax(codes == labels.index(label))))

    def spelling(label: Label) -> str:
        return repr(spellings[labels.index(label)])

    counts: Counter[Label] = Counter()
    for label, count in zip(labels, np.bincount(codes), strict=True):
        counts[label] += count
    if len(counts) > 2 and not (others and named is not None):
        first, second, third = (label for label, _ in counts.most_common(3))
        remedy = (
            f"There are {len(counts)} classes: set `positive` to the one that is +1."
            if others
            else "There must be two. If the column is not data, name it in `index`."
        )
        raise InputError(
            f"{place(third)}: {spelling(third)} is a third label, after {spelling(first)} and "
            f"{spelling(second)}. {remedy}"
        )
    if positive is not None and named not in counts:
        hint = suggestion(positive, spellings)
        raise InputError(f"`positive` is {positive!r}, which no row has. {hint}")
    chosen = _default_positive(list(counts)) if named is None else named
    return np.asarray(np.array([label == chosen for label in labels])[codes])


def classes_of(cells: pa.Array, locate: Callable[[int], str]) -> tuple[np.ndarray, list[str]]:
    """See `Table.classes`."""
    spellings, labels, codes = _encoded(cells, locate)
    first = dict(zip(reversed(labels), reversed(spellings), strict=True))
    order = sorted(first, key=lambda label: (isinstance(label, str), label))
    places = {label: place for place, label in enumerate(order)}
    return np.array([places[label] for label in labels])[codes], [first[each] for each in order]


def _encoded(
    cells: pa.Array, locate: Callable[[int], str], allowed: Label | None = None
) -> tuple[list[str], list[Label], np.ndarray]:
    """The different spellings, the label that each stands for, and each cell's place among them."""
    encoded = cells.dictionary_encode()
    spellings, codes = encoded.dictionary.to_pylist(), np.asarray(encoded.indices)
    labels = [canonical(spelling) for spelling in spellings]
    plain = {label: s for s, label in zip(spellings, labels, strict=True) if not s.endswith(".")}
    for code, (spelling, label) in enumerate(zip(spellings, labels, strict=True)):
        if label in _MISSING and label != allowed:
            raise InputError(f"{locate(int(np.argmax(codes == code)))}: the label is missing.")
        if spelling.endswith(".") and isinstance(label, str) and label in plain:
            place = locate(int(np.argmax(codes == code)))
            warn(f"{place}: {spelling!r} is taken as {plain[label]!r}. If they differ, rename one.")
    return spellings, labels, codes


def _default_positive(labels: list[Label]) -> Label | None:
    if labels in ([0], [-1], ["-"], ["no"], ["false"], ["down"]):
        return None
    # "+" sorts before "-", but the other usual pairs have the positive word later: up, yes, true.
    return "+" if "+" in labels else max(labels, key=lambda label: (isinstance(label, str), label))


def canonical(label: str) -> Label:
    """What the spellings of one label have in common."""
    text = unicodedata.normalize("NFKC", label).strip().casefold()
    text = re.sub(r"^'(.+)'$", r"\1", text)
    text = text if text in _MISSING else text.removesuffix(".")
    numeral = text.replace(",", ".").replace("\u2212", "-")
    return float(numeral) if re.fullmatch(r"[+-]?\d+(\.\d*)?(e[+-]\d+)?", numeral) else text
