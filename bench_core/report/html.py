"""A page as HTML, from `web/`. The file holds its styles and scripts, and needs no network."""

import json
import re
from importlib import util
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from bench_core.report.data import csv_file
from bench_core.report.grids import Grid
from bench_core.report.latex import latex_tables
from bench_core.report.looks import ON_DARK
from bench_core.report.packing import packed
from bench_core.report.page import Page
from bench_core.report.typesetting import typeset


def render(page: Page) -> bytes:
    environment = Environment(
        loader=PackageLoader("bench_core.report", "web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "packed": packed,
        "typeset": typeset,
        "downloads": _downloads,
        "prose": lambda text: _marked(text, r"`([^`]+)`", r"<code>\1</code>"),
        "breakable": lambda text: _marked(text, r"([(=])", r"\1<wbr>"),
    }
    environment.globals |= {"on_dark": ON_DARK, "plotly": _plotly, "asset": _asset}
    environment.tests["of_kind"] = lambda block, kind: type(block).__name__ == kind
    return environment.get_template("page.html").render(page=page).encode().lstrip()


def _marked(text: str, pattern: str, replacement: str) -> Markup:
    return Markup(re.sub(pattern, replacement, str(escape(text))))


def _downloads(grid: Grid) -> str:
    return json.dumps(
        {"title": grid.title, "csv": csv_file(grid.frame()).decode(), "tex": latex_tables([grid])}
    )


def _asset(name: str) -> Markup:
    return Markup((Path(__file__).with_name("web") / name).read_text("utf-8"))


def _plotly() -> Markup:
    """The script that the plotly package ships, found without the time that importing it takes."""
    package: Any = util.find_spec("plotly")
    script = Path(package.origin).with_name("package_data") / "plotly.min.js"
    return Markup(script.read_text("utf-8"))
