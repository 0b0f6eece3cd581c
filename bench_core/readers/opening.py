"""Reading a `Table` from a delimited file, a workbook, a Parquet or ARFF file, or a DataFrame."""

import hashlib
from collections import Counter
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from bench_core.contracts.layout import Layout
from bench_core.errors import InputError, warn
from bench_core.readers import folders, frames, sizes, workbooks
from bench_core.readers.arff_files import read_arff
from bench_core.readers.body import has_cells, read_body
from bench_core.readers.delimited import read_delimited
from bench_core.readers.formats import readable_suffix
from bench_core.readers.header import find_heading
from bench_core.readers.sample import Sample
from bench_core.readers.table import Table


def read_table(path: Path | str, **layout: Unpack[Layout]) -> Table:
    """A table from delimited text (also compressed), a workbook, Parquet, ARFF, or a folder."""
    path = Path(path)
    if path.is_dir():
        return folders.stacked(path, partial(_read_file, layout=layout)).with_layout(layout)
    return _read_file(path, layout).with_layout(layout)


def _read_file(path: Path, layout: Layout) -> Table:
    table, notes, unnamed = _parse(
        path,
        _digest(path),
        delimiter=layout.get("delimiter"),
        decimal=layout.get("decimal"),
        encoding=layout.get("encoding"),
        header=layout.get("header"),
        sheet=layout.get("sheet"),
        totals=layout.get("totals"),
    )
    for note in notes:
        warn(note)
    if unnamed and not layout.keys() & {"index", "columns"}:
        _require_no_data(table, unnamed)
    return table


def _require_no_data(table: Table, unnamed: list[str]) -> None:
    """A column with no name may be data, or someone's working beside the table."""
    apart = table.index_columns()
    if name := next((each for each in unnamed if each not in apart), None):
        raise InputError(
            f"{table.file}: {name} has no name in the header. If it is not data, set `index` to "
            f'"{name}". If it is, give it a name, or set `index` to [].'
        )


def table_of(frame: Any, name: str = "the DataFrame", **layout: Unpack[Layout]) -> Table:
    """A DataFrame as a table. Its rows count from 1, and its index is not a column."""
    frame = frames.as_pandas(frame)
    columns = _named(name, frames.frame_columns(frame), len(frame))
    return Table(name, columns, np.arange(1, len(frame) + 1)).with_layout(layout)


def _digest(path: Path) -> bytes:
    sizes.require_file(path)
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha1").digest()
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=4)
def _parse(
    path: Path,
    digest: bytes,
    *,
    delimiter: str | None,
    decimal: str | None,
    encoding: str | None,
    header: int | None,
    sheet: str | None,
    totals: bool | None,
) -> tuple[Table, list[str], list[str]]:
    """The table, its warnings, and the columns that its header does not name.

    The cache, which `digest` keys, spares a parse for each run.
    """
    notes: list[str] = []
    suffix = path.suffix.lower()
    if suffix in frames.PARQUET_SUFFIXES:
        return table_of(frames.read_parquet(path), path.name), notes, []
    if readable_suffix(path) == ".arff":
        frame, rows, nominal = read_arff(path, encoding, notes)
        return replace(table_of(frame, path.name), row_numbers=rows, nominal=nominal), notes, []
    if suffix in workbooks.SUFFIXES:
        grid, delimiter = workbooks.read_workbook(path, sheet, decimal or "."), ","
    else:
        grid, delimiter = read_delimited(path, delimiter, encoding, notes)
    sample = Sample(grid)
    heading = find_heading(grid, sample, header, notes)
    found, rows, had_total = read_body(grid, sample, heading, totals, delimiter == " ", notes)
    columns = _named(path.name, found, len(rows))
    unnamed = sorted(columns.keys() - dict(found).keys())
    if len(columns) == 1 and delimiter == ";":
        delimiter = "\t"  # nothing was split, so nothing is known of the decimal mark
    return Table(path.name, columns, rows, delimiter=delimiter, had_total=had_total), notes, unnamed


def _named(file: str, columns: list[tuple[str, pa.Array]], rows: int) -> dict[str, pa.Array]:
    """Columns by name. The first may have none, as it often holds the names of the rows."""
    if not rows or not columns:
        raise InputError(f"{file} has no rows of data.")
    named: list[tuple[str, pa.Array]] = []
    for position, (name, cells) in enumerate(columns, start=1):
        if not name and not has_cells(cells):
            continue
        if not name and named:
            name = f"column {position}"
        named.append((name, cells))
    for name, count in Counter(name for name, _ in named).items():
        if count > 1:
            raise InputError(
                f"{file} has {count} columns named '{name}'. Rename all but one, or check `header`."
            )
    return dict(named)
