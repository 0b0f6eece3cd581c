"""Tables of text, and their forms for Markdown and spreadsheets.

Names come from users' files, so each form escapes whatever it would otherwise obey.
"""

import codecs
import io
import json
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from bench_core.text import Number

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=@]|\s*[-+](?![\d.,]*(e[-+]?\d+)?$)|[\t\r]")


@dataclass
class Grid:
    """A table to show. A column is numeric if each of its cells is a `Number`."""

    title: str
    rows: list[dict[str, str]]
    """A column that is empty in every row is not shown."""
    columns: list[str] = field(init=False)
    numeric: set[str] = field(init=False)

    def __post_init__(self) -> None:
        names = dict.fromkeys(name for row in self.rows for name in row)
        self.columns = [name for name in names if any(row.get(name) for row in self.rows)]
        self.numeric = {
            name
            for name in self.columns
            if all(isinstance(row[name], Number) for row in self.rows if row.get(name))
        }

    @property
    def name_column(self) -> str:
        """The one that says whose row it is."""
        return "learner" if "learner" in self.columns else self.columns[0]

    def cells(self) -> list[list[str]]:
        return [[row.get(name, "") for name in self.columns] for row in self.rows]

    def markdown(self) -> str:
        header, *body = (
            [markdown_text(c).replace("\n", " ") for c in row]
            for row in [self.columns, *self.cells()]
        )
        rule = ["--:" if name in self.numeric else "---" for name in self.columns]
        lines = "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *body])
        return f"## {markdown_text(self.title)}\n\n{lines}"

    def csv(self) -> bytes:
        """With the numbers as numbers: an interval has its own column, and times are seconds."""
        import pandas as pd

        columns: dict[str, Any] = {}
        for name in self.columns:
            texts = [row.get(name, "") for row in self.rows]
            if name not in self.numeric:
                columns[name] = texts
                continue
            cells = [text if isinstance(text, Number) else Number("") for text in texts]
            unit = max(cell.unit for cell in cells)
            columns[f"{name} in {unit}" if unit else name] = [cell.value for cell in cells]
            if any(cell.interval for cell in cells):
                columns[f"{name} interval"] = [cell.interval for cell in cells]
            if any(cell.says_more for cell in cells):
                columns[f"{name} as shown"] = texts
        return csv_file(pd.DataFrame(columns))


def markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", text)


def csv_text(frame: "pd.DataFrame") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return _csv_bytes(frame).decode()


def _csv_bytes(frame: "pd.DataFrame") -> bytes:
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv

    header = frame.rename(columns=_inert)[:0].to_csv(index=False, lineterminator="\n")
    columns = [
        pa.array(column)
        if column.dtype.kind in "iuf"
        else pa.array(
            [
                None if gap else str(_inert(cell))
                for cell, gap in zip(column.tolist(), column.isna().tolist(), strict=True)
            ],
            pa.string(),
        )
        for _, column in frame.items()
    ]
    # Arrow quotes all text or none.
    texts = (column for column in columns if pa.types.is_string(column.type))
    has_marks = any(pc.any(pc.match_substring_regex(text, '[",\r\n]')).as_py() for text in texts)
    options = csv.WriteOptions(
        include_header=False, quoting_style="needed" if has_marks else "none"
    )
    file = io.BytesIO()
    file.write(header.encode())
    csv.write_csv(pa.table(columns, names=[""] * len(columns)), file, options)
    return file.getvalue()


def csv_file(frame: "pd.DataFrame") -> bytes:
    """Excel needs a byte order mark to read more than ASCII, and other readers prefer none."""
    text = _csv_bytes(frame)
    return text if text.isascii() else codecs.BOM_UTF8 + text


def _inert(value: Any) -> Any:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    return json.dumps(list(value)) if hasattr(value, "__len__") else value
