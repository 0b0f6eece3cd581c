"""Options that several commands take, and the guard on standard output."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from enum import StrEnum
from typing import Annotated, Any

import typer

from bench_core.errors import InputError


class Form(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


class Prose(StrEnum):
    text = "text"
    json = "json"


class FigureForm(StrEnum):
    png = "png"
    pdf = "pdf"
    svg = "svg"


Format = Annotated[Form, typer.Option("--format", help="How to print the results.")]
TextOrJson = Annotated[Prose, typer.Option("--format", help="How to print the findings.")]
FigureFormats = Annotated[
    list[FigureForm] | None,
    typer.Option("--figure-format", help="Save the figures in this format too. Repeatable."),
]
NoReport = Annotated[bool, typer.Option("--no-report", help="Draw no report, and drop an old one.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", metavar="N", help="Workers.  [default: all cores]")
]
Theorem = Annotated[
    str | None,
    typer.Option(metavar="OTHER", help="Judge it by this learner's claims, in place of its own."),
]
HangTimeout = Annotated[
    float | None,
    typer.Option(
        "--timeout",
        metavar="SECONDS",
        help="A game that takes longer is a finding.  [default: 15, and 0.01 for each round]",
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A parameter, as in a suite. Repeatable."),
]


def parsed(settings: list[str] | None) -> dict[str, Any]:
    """Each value is read as TOML, and needs no quotes if it is text."""
    import tomllib

    values: dict[str, Any] = {}
    for setting in settings or []:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not (key and equals) or key == "use":
            raise InputError(f"--set takes a parameter and its value, as in eta=0.5: not {setting}")
        values[key] = text
        with suppress(ValueError, RecursionError):
            values[key] = tomllib.loads(f"value = {text}")["value"]
    return values


def tell(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def plugins_print_to_stderr() -> Iterator[None]:
    """Whatever is printed inside, by C code too, stays out of the results."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


@contextmanager
def printing_results(
    print_them: Callable[[Any, Form], None], form: Form
) -> Iterator[Callable[[Any], None]]:
    """Gives a function that prints results. Nothing else reaches standard output inside."""
    from bench_core.report.figure_files import own_the_process

    own_the_process()
    with ExitStack() as guard:

        def show(results: Any) -> None:
            guard.close()
            try:
                print_them(results, form)
                sys.stdout.flush()
            except BrokenPipeError:  # as under `| head`: the report is still wanted
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            guard.enter_context(plugins_print_to_stderr())

        guard.enter_context(plugins_print_to_stderr())
        yield show


def print_as(form: Form, page: Callable[[], Any], frame: Any) -> None:
    """Print a page for people, or else a frame for programs. Only what is printed is built."""
    from bench_core.report import data, terminal

    if form == "table":
        terminal.render(page())
    else:
        data.print_frame(frame, form)


def print_overview(overview: Any, form: Form) -> None:
    from bench_core.report.suite_page import brief_page

    print_as(form, lambda: brief_page(overview), overview.results.runs)
