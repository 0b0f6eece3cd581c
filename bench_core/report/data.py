"""Frames for programs and spreadsheets, as CSV or JSON."""

import codecs
import io
import json
import re
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from bench_core.store.frames import records

_FORMULA = re.compile(r"\s*[=@]|\s*[-+](?![\d.,]*(e[-+]?\d+)?$)|[\t\r]")


def print_frame(frame: pd.DataFrame, form: str) -> None:
    """As CSV, or as a JSON array with parameters as objects and missing values as null."""
    if form == "csv":
        print(csv_text(frame), end="")
        return
    rows = [{k: _json_value(k, value) for k, value in row.items()} for row in records(frame)]
    print("[" + ",\n ".join(json.dumps(row, allow_nan=False) for row in rows) + "]")


def _json_value(column: str, value: Any) -> Any:
    if column in ("learner_params", "sequence_params"):
        return json.loads(value)
    return None if value in (float("inf"), float("-inf")) else value


def csv_text(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return _csv_bytes(frame).decode()


def csv_file(frame: pd.DataFrame) -> bytes:
    """Excel needs a byte order mark to read more than ASCII, and other readers prefer none."""
    text = _csv_bytes(frame)
    return text if text.isascii() else codecs.BOM_UTF8 + text


def _csv_bytes(frame: pd.DataFrame) -> bytes:
    header = [pa.array([str(_inert(name))]) for name in frame.columns]
    return _rows(header) + _rows([_column(column) for _, column in frame.items()])


def _column(column: "pd.Series[Any]") -> Any:
    if column.dtype.kind in "iuf":
        return pa.array(column)
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pa.array([None if gap else str(_inert(cell)) for cell, gap in cells], pa.string())


def _rows(columns: list[Any]) -> bytes:
    """Arrow quotes all text or none, so it is asked to only if some cell needs it."""
    texts = (column for column in columns if pa.types.is_string(column.type))
    has_marks = any(pc.any(pc.match_substring_regex(text, '[",\r\n]')).as_py() for text in texts)
    options = csv.WriteOptions(
        include_header=False, quoting_style="needed" if has_marks else "none"
    )
    csv.write_csv(pa.table(columns, names=[""] * len(columns)), file := io.BytesIO(), options)
    return file.getvalue()


def _inert(value: Any) -> Any:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    return json.dumps(list(value)) if hasattr(value, "__len__") else value
