"""From a spreadsheet's own file to a grid."""

import zipfile
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from bench_core.errors import InputError, suggestion
from bench_core.readers import sizes
from bench_core.readers.cells import Cells

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_workbook(path: Path, sheet: str | None, decimal: str) -> Cells:
    """Numbers are written with `decimal`, the mark of any that the sheet holds as text."""
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                sizes.require_unpacked_size(path, sum(f.file_size for f in archive.infolist()))
        with CalamineWorkbook.from_path(path) as book:
            chosen = _choose(path.name, book, sheet)
            last_row, last_column = chosen.end or (0, 0)
            sizes.require_shape(path.name, last_row + 1, last_column + 1)
            rows = chosen.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}") from error
    return Cells(path.name, ([_text(value, decimal) for value in row] for row in rows))


def _choose(file: str, book: CalamineWorkbook, name: str | None) -> CalamineSheet:
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if name is not None:
        # A workbook cannot have two sheets whose names differ only in case.
        names = {each.casefold(): each for each in book.sheet_names}
        if name.casefold() not in names:
            raise InputError(f"{file} has no sheet '{name}'. {suggestion(name, book.sheet_names)}")
        return load(names[name.casefold()])
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    filled = [sheet for sheet in map(load, visible) if sheet.height]
    if not filled:
        raise InputError(f"{file} is empty.")
    if len(filled) > 1:
        listed = ", ".join(sheet.name for sheet in filled)
        raise InputError(f"{file} has several sheets: {listed}. Set `sheet` to one.")
    return filled[0]


def _text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    return str(value)
