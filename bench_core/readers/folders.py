"""A folder of tables as one: a hub's forecasts, or a file of prices for each asset."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa

from bench_core.errors import InputError, warn
from bench_core.readers import frames, sizes, workbooks
from bench_core.readers.table import Table
from bench_core.readers.text import read_lines, unpacked_name
from bench_core.sources.dependencies import files_in
from bench_core.text import listed

SOURCE = "source"
"""The column that is added: each row's subfolder, or else its file's name."""
_SUFFIXES = (".csv", ".tsv", ".arff", *frames.PARQUET_SUFFIXES, *workbooks.SUFFIXES)
_PLAIN_TEXT = (".txt", ".dat", ".tab")


def stacked(folder: Path, read: Callable[[Path], Table]) -> Table:
    """Columns are matched by name, and one that a file lacks is empty in its rows."""
    paths = _tables_in(folder, read)
    tables, cells = [], 0
    for path in paths:
        tables.append(table := read(path))
        sizes.require_shape(folder.name, cells := cells + len(table) * len(table.columns), 1)
    names = {name.casefold(): name for table in reversed(tables) for name in table.columns}
    order = dict.fromkeys(names[name.casefold()] for table in tables for name in table.columns)
    sizes.require_shape(folder.name, sum(map(len, tables)), len(order))
    columns = {name: pa.concat_arrays([_text(each, name) for each in tables]) for name in order}
    places, lengths = [path.relative_to(folder) for path in paths], [*map(len, tables)]
    sources = [p.parts[0] if p.parts[1:] else Path(unpacked_name(folder / p)).stem for p in places]
    columns[f"{SOURCE} file" if SOURCE in names else SOURCE] = pa.array(np.repeat(sources, lengths))
    delimiters = {each.delimiter for each in tables}
    return Table(
        folder.resolve().name,
        columns,
        np.concatenate([each.row_numbers for each in tables]),
        delimiter=delimiters.pop() if len(delimiters) == 1 else "\t",
        row_files=np.repeat(np.array([each.as_posix() for each in places], object), lengths),
        nominal=tuple(name for name in order if any(name in each.nominal for each in tables)),
    )


def _tables_in(folder: Path, read: Callable[[Path], Table]) -> list[Path]:
    """A file of plain text is one of them if it starts with their header, and else a note."""
    files = [path for path in files_in(folder) if not path.name.startswith((".", "~$"))]
    tables = [path for path in files if unpacked_name(path).lower().endswith(_SUFFIXES)]
    if not tables:
        raise InputError(f"{folder} is a folder with no CSV, Parquet, ARFF or spreadsheet file.")
    if texts := [path for path in files if unpacked_name(path).lower().endswith(_PLAIN_TEXT)]:
        names = [rf"(?<!\w){re.escape(name)}(?!\w)" for name in read(tables[0]).columns]
        for path in texts:
            header = read_lines(path, tell=lambda _: None)[0]
            tables += [path] if all(re.search(name, header, re.I) for name in names) else []
    if others := sorted(path.name for path in {*files} - {*tables}):
        warn(f"{folder.name}: left out, as not a table like the others: {listed(others)}.")
    return sorted(tables)


def _text(table: Table, name: str) -> pa.Array:
    own = [cells for each, cells in table.columns.items() if each.casefold() == name.casefold()]
    return own[0].cast(pa.string()).fill_null("") if own else pa.array([""] * len(table))
