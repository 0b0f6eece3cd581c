"""A page's warnings and tables in LaTeX. The first line names the packages that they need."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from bench_core.report.grids import Grid
from bench_core.report.page import Page

_ESCAPES = (
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
    | {"±": r"$\pm$", "≤": r"$\le$", "µ": r"$\mu$"}
)
_IN_NO_USUAL_PACKAGE = frozenset(
    re.findall(
        r"\w+",
        """DownArrowUpArrow VDash allequal approxnotequal arrowwaveleft arrowwaveright clockoint
        clwintegral dblarrowupdown estimates forcesextra hermitconjmatrix homothetic image lazysinv
        notgreaterless notlessgreater original precedesnotsimilar recorder rightangle rightanglearc
        sqrint starequal surfintegral tildetrpl truestate udots varperspcorrespond verymuchgreater
        verymuchless volintegral""",
    )
)
"""Commands that pylatexenc writes all the same."""
_MOST_ROWS = 45
"""Of a table that fits on one page."""
_TABLES_IN_FLIGHT = 12
"""LaTeX holds only so many tables that wait for a place."""


def render(page: Page) -> bytes:
    return latex_tables(page.saved_grids, page.warnings).encode()


def latex_tables(grids: Iterable[Grid], warnings: Iterable[str] = ()) -> str:
    tables = [table for grid in grids for table in _tables(grid)]
    for place in range(_TABLES_IN_FLIGHT, len(tables), _TABLES_IN_FLIGHT):
        tables[place] = "\\clearpage\n" + tables[place]
    said = (rf"\noindent\textbf{{Warning:}} {_breakable(each)}" + "\n" for each in warnings)
    text = "\n".join([*said, *tables])
    return f"% The preamble needs {_packages(text)}\n{text}"


def _packages(text: str) -> str:
    names = ["booktabs", "graphicx"]
    if r"\ensuremath" in text:
        names += ["amsmath", "amssymb"]
    if r"\mathscr" in text:
        names.append("mathrsfs")
    needs = rf"\usepackage{{{','.join(names)}}}"
    if not text.isascii():
        needs += r" \usepackage[T1]{fontenc}"
    if re.search(r"[^\x00-\u017f–—‘’“”…€]", text):
        needs += (
            "\n% Some letters or signs also need XeLaTeX or LuaLaTeX, and a font that has them."
        )
    return needs


def _tables(grid: Grid) -> Iterator[str]:
    """A long table is cut into parts. LaTeX itself scales down one that is wider than the line."""
    header, *body = (
        " & ".join(map(_escaped, row)) + r" \\" for row in [grid.columns, *grid.cells()]
    )
    sides = "".join("r" if name in grid.numeric else "l" for name in grid.columns)
    parts = [body[start : start + _MOST_ROWS] for start in range(0, len(body), _MOST_ROWS)]
    for number, rows in enumerate(parts, start=1):
        title = f"{grid.title} (part {number} of {len(parts)})" if len(parts) > 1 else grid.title
        lines = [
            r"\begin{table}[!htp]\centering\small\setlength{\tabcolsep}{3pt}",
            rf"\caption{{\protect\raggedright {_breakable(title)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{sides}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}}\end{table}",
        ]
        yield "\n".join(lines) + "\n"


def _breakable(text: str) -> str:
    return re.sub(r"(?<=[(=/])", r"\\allowbreak{}", _escaped(text))


def _escaped(text: str) -> str:
    return "".join(map(_character, text))


@cache
def _character(character: str) -> str:
    """LaTeX reads accents as they are, but not Greek letters or mathematical signs."""
    if character in _ESCAPES or character.isascii():
        return _ESCAPES.get(character, character)
    from pylatexenc.latexencode import unicode_to_latex

    command = unicode_to_latex(character, unknown_char_warning=False)
    is_known = _IN_NO_USUAL_PACKAGE.isdisjoint(re.findall(r"\\([A-Za-z]+)", command))
    return command if command.startswith(r"\ensuremath") and is_known else character
