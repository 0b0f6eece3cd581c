"""A page as a notebook's cell shows it: sentences and tables, with no scripts or styles."""

from html import escape

import pandas as pd

from bench_core.report.grids import Grid
from bench_core.report.page import Answer, Block, Page, Sentence

_MOST_TABLES, _MOST_ROWS = 24, 60


def render(page: Page) -> str:
    parts = [f"<p><b>Warning:</b> {escape(each)}</p>" for each in page.warnings]
    tables = 0
    for block in page.leaves():
        tables += isinstance(block, Grid)
        if tables <= _MOST_TABLES or isinstance(block, Answer):
            parts.append(_rendered(block))
    return "".join(parts)


def _rendered(block: Block) -> str:
    match block:
        case Grid():
            frame = pd.DataFrame(block.cells(), columns=block.columns)
            return (
                f"<h4>{escape(block.title)}</h4>{frame.to_html(index=False, max_rows=_MOST_ROWS)}"
            )
        case Answer():
            return "".join(map(_rendered, block.sentences))
        case Sentence(text) | str(text):
            return f"<p>{escape(text)}</p>"
    return ""
