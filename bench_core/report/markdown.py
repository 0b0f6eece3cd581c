"""A page's warnings and tables in Markdown. Names come from users' files, so all are escaped."""

import re

from bench_core.report.grids import Grid
from bench_core.report.page import Page


def render(page: Page) -> bytes:
    warnings = (f"> Warning: {_in_one_line(each)}\n" for each in page.warnings)
    return "\n".join([*warnings, *map(table, page.saved_grids)]).encode()


def table(grid: Grid) -> str:
    header, *body = ([*map(_in_one_line, row)] for row in [grid.columns, *grid.cells()])
    rule = ["--:" if name in grid.numeric else "---" for name in grid.columns]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *body])
    return f"## {escaped(grid.title)}\n\n{lines}"


def escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", text)


def _in_one_line(text: str) -> str:
    return escaped(text).replace("\n", " ")
