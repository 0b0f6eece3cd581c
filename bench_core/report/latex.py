"""A table in LaTeX, cut to fit the page of a plain `article`. Its first line names its packages."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cache

from bench_core.report.grids import Grid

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
# In points, with \scriptsize. A letter is as wide as a digit on average, and a capital wider.
_PAGE_WIDTH, _LETTER, _BETWEEN_COLUMNS = 345, 3.9, 6
_MOST_LETTERS = 20
_MOST_LINES = 52
_TABLES_IN_FLIGHT = 12
"""LaTeX holds only so many tables that wait for a place."""


def latex_tables(grids: Iterable[Grid]) -> str:
    tables = [table for grid in grids for table in _tables(grid)]
    for place in range(_TABLES_IN_FLIGHT, len(tables), _TABLES_IN_FLIGHT):
        tables[place] = "\\clearpage\n" + tables[place]
    text = "\n".join(tables)
    return f"% The preamble needs {_packages(text)}\n{text}"


def _packages(text: str) -> str:
    names = ["booktabs"]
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
    """Wide tables repeat the learner's name, and long ones their heading."""
    rows = [{name: _lines(row.get(name, "")) for name in grid.columns} for row in grid.rows]
    widths = {
        name: max(_width(line) for row in rows for line in row[name]) for name in grid.columns
    }
    letters = {name: max(round(width / _LETTER), 7) for name, width in widths.items()}
    heads = {name: _lines(name, letters[name]) for name in grid.columns}
    widths = {name: max(widths[name], *map(_width, heads[name])) for name in grid.columns}
    groups = _column_groups(widths, grid.name_column)
    pages = [(columns, page) for columns in groups for page in _row_groups(rows)]
    for part, (columns, page) in enumerate(pages, start=1):
        sides = {name: "r" if name in grid.numeric else "l" for name in columns}
        header, *body = (
            " & ".join(_cell(row[name], sides[name]) for name in columns) + r" \\"
            for row in [heads, *page]
        )
        title = f"{grid.title} (part {part} of {len(pages)})" if len(pages) > 1 else grid.title
        breakable = re.sub(r"(?<=[(=/])", r"\\allowbreak{}", _escaped(title))
        lines = [
            r"\begin{table}[!htp]\centering\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{\protect\raggedright {breakable}}}",
            rf"\begin{{tabular}}{{{''.join(sides.values())}}}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}\end{table}",
        ]
        yield "\n".join(lines) + "\n"


def _column_groups(widths: dict[str, float], repeated: str) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for name in widths:
        if sum(widths[each] + _BETWEEN_COLUMNS for each in [*groups[-1], name]) > _PAGE_WIDTH:
            groups.append([repeated])
        groups[-1].append(name)
    return groups


def _row_groups(rows: list[dict[str, list[str]]]) -> list[list[dict[str, list[str]]]]:
    tallest = max(len(lines) for row in rows for lines in row.values())
    count = max(_MOST_LINES // tallest, 1)
    return [rows[start : start + count] for start in range(0, len(rows), count)]


def _lines(text: str, letters: int = _MOST_LETTERS) -> list[str]:
    if len(text) <= letters:
        return [text]
    return textwrap.wrap(text, letters, break_long_words=letters == _MOST_LETTERS) or [""]


def _width(text: str) -> float:
    return _LETTER * (len(text) + 0.6 * sum(each.isupper() or each in "±≤=%mw" for each in text))


def _cell(lines: list[str], side: str) -> str:
    text = r"\\".join(map(_escaped, lines))
    return (
        text
        if len(lines) == 1
        else rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
    )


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
