"""A page on standard output. Nothing is read as markup, and a pipe gets whole lines."""

import sys
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bench_core.errors import warn
from bench_core.report.grids import Grid
from bench_core.report.page import Answer, Block, Page, Section, Sentence
from bench_core.text import printable

_STYLES = {"violated": "bold red", "failed": "bold red", "timeout": "bold red", "holds": "green"}
_SENTENCES = {"note": "dim", "fault": "red"}
_NAMES = ("learner", "sequence", "combination")
_ENDLESS = 10_000


def render(page: Page) -> None:
    """Warnings go to standard error, where a command shows each only once."""
    for message in page.warnings:
        warn(message)
    screen = Screen()

    def show(block: Block | None) -> None:
        match block:
            case Section():
                for each in block.blocks:
                    show(each)
                if block is not page.blocks[-1]:
                    screen.say()
            case Answer():
                if page.title:
                    screen.say(page.title, "bold")
                for sentence in block.sentences:
                    show(sentence)
            case Grid():
                screen.show(block)
            case Sentence(text, kind):
                screen.say(text, _SENTENCES.get(kind, ""))
            case str():
                screen.say(block)

    for block in page.blocks:
        show(block)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """rich would end the program."""
        raise BrokenPipeError


class Screen:
    """Prints lines and grids."""

    def __init__(self) -> None:
        self._console = _Console(width=None if sys.stdout.isatty() else _ENDLESS)

    def say(self, text: str = "", style: str = "") -> None:
        self._console.print(Text(printable(text), style), soft_wrap=True)

    def show(self, grid: Grid) -> None:
        """A number cut in two would be misread, so on a narrow screen names get their own lines."""
        if grid.title:
            self.say(grid.title, "bold")
        names, width = [name for name in grid.columns if name in _NAMES], self._console.width
        lines = self._lines(grid, grid.columns, _ENDLESS if names else width)
        if names and max(line.cell_len for line in lines) > width:
            others = [name for name in grid.columns if name not in names]
            header, rule, *body = self._lines(grid, others, _ENDLESS)
            lines = [header, rule[:width]]
            for row, line in zip(grid.rows, body, strict=True):
                lines += [_cell(" on ".join(row[name] for name in names)), line]
        for line in lines:
            self._console.print(line, soft_wrap=True)

    def _lines(self, grid: Grid, columns: list[str], width: int) -> list[Text]:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for name in columns:
            justify: Any = "right" if name in grid.numeric else "left"
            table.add_column(_cell(name), justify=justify, overflow="fold")
        for row in grid.rows:
            table.add_row(*(_cell(row.get(name, "")) for name in columns))
        options = self._console.options.update(width=width)
        rendered = self._console.render_lines(table, options, pad=False)
        lines = [Text.assemble(*((p.text, p.style or "") for p in line)) for line in rendered]
        for line in lines:
            line.rstrip()
        return lines


def _cell(text: str) -> Text:
    return Text(printable(text).replace("\n", " "), _STYLES.get(text.partition(" (")[0], ""))
