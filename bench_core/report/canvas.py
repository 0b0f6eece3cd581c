"""Draws a `Drawing` with matplotlib, for a file."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import font_manager, style, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from bench_core.report.drawings import Axis, Drawing, Key, Mark, Panel
from bench_core.report.looks import GREY
from bench_core.text import printable

_OTHER_SCRIPTS = ("Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")


def rendered(drawing: Drawing, forms: Iterable[str]) -> list[bytes]:
    """The drawing in each file format."""
    with theme():
        figure, all_axes = new_figure(drawing.title, len(drawing.panels))
        for panel, axes in zip(drawing.panels, all_axes, strict=True):
            _draw_panel(axes, panel)
        _add_legend(figure, drawing)
        return [saved(figure, form) for form in forms]


@contextmanager
def theme() -> Iterator[None]:
    """Draw and save inside this. A dollar sign in a name is never read as mathematics."""
    installed = font_manager.get_font_names()
    settings = {
        "grid.color": "#e8e8e8",
        "axes.titley": 1.0,  # or each drawing measures the axes to place their title
        "axes.labelsize": 10,
        "xtick.labelsize": 9.5,
        "ytick.labelsize": 9.5,
        "legend.fontsize": 9.5,
        "font.family": ["DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed)],
        "text.parse_math": False,
        "text.usetex": False,
        "axes.formatter.use_mathtext": False,
        "axes.formatter.useoffset": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
    }
    # matplotlib's copies of seaborn's styles, since importing seaborn takes longer than drawing.
    sheets: list[Any] = ["seaborn-v0_8-whitegrid", "seaborn-v0_8-paper", settings]
    with style.context(sheets), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def new_figure(title: str, count: int, across: int = 3) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, across)
    rows = -(-count // columns)
    size = (7 if columns == 1 else 11.5, 3.1 * rows + 1.1)
    figure = Figure(figsize=size, dpi=130, layout="constrained")
    figure.suptitle(wrapped(title, 9 * int(size[0])), fontweight="bold")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=3)


def _draw_panel(axes: Axes, panel: Panel) -> None:
    bars = sum(mark.kind == "bars" for mark in panel.marks)
    base: Any = 0
    for place, mark in enumerate(panel.marks):
        colour = mark.look.colour
        if mark.kind == "line":
            _draw_line(axes, mark, place / len(panel.marks))
        elif mark.kind == "points":
            spread = None if mark.band is None else np.abs(mark.band - mark.y)
            dots: dict[str, Any] = _marker(mark.look.marker) | {
                "color": colour,
                "ms": mark.size,
                "ls": "",
            }
            axes.errorbar(mark.x, mark.y, spread, **dots)
        elif mark.kind == "bars":
            axes.bar(mark.x - 0.4 + (place + 0.5) * 0.8 / bars, mark.y, 0.8 / bars, color=colour)
            axes.xaxis.set_major_locator(ticker.MaxNLocator(20, integer=True))
        elif mark.kind == "stack":
            axes.fill_between(mark.x, base, base := base + mark.y, color=colour, lw=0)
        else:
            points = np.column_stack([mark.x, mark.y])
            outlines = np.split(points, np.flatnonzero(np.isnan(mark.x)))
            paths = [Path(each[~np.isnan(each[:, 0])]) for each in outlines]
            axes.add_patch(PathPatch(Path.make_compound_path(*paths), fc=colour, alpha=0.1, lw=0))
            axes.grid(False)
    if panel.level is not None:
        axes.axhline(panel.level, color=GREY, lw=0.8)
    if all(mark.kind == "points" for mark in panel.marks):
        axes.margins(0.12)
    axes.set_title(wrapped(panel.title, 44), fontsize=9)
    _set_axis(axes, "x", panel.x, most_ticks=6 if bars == 0 else None)
    _set_axis(axes, "y", panel.y)


def _draw_line(axes: Axes, mark: Mark, offset: float) -> None:
    """Markers are staggered by `offset`, so that equal lines both show."""
    options: dict[str, Any] = {"marker": mark.look.marker, "ms": 4.5, "lw": mark.size}
    if np.isfinite(mark.y).sum() == 1 and not mark.look.marker:
        options |= {"marker": "_", "ms": 14, "mew": mark.size}
    elif len(mark.x) > 12:
        options["markevery"] = (offset * 0.25, 0.25)
    axes.plot(mark.x, mark.y, color=mark.look.colour, ls=mark.dash, **options)
    if mark.band is not None and np.any(mark.band[0] < mark.band[1]):
        axes.fill_between(mark.x, *mark.band, color=mark.look.colour, alpha=0.15, lw=0)


def _marker(marker: str) -> dict[str, Any]:
    if marker == "ring":
        return {"marker": "o", "fillstyle": "none", "mew": 0.5}
    return {"marker": marker}


def _set_axis(axes: Axes, which: str, axis: Axis, most_ticks: int | None = None) -> None:
    drawn = getattr(axes, f"{which}axis")
    drawn.set_label_text(wrapped(axis.label + " (log scale)" * axis.is_log, 60))
    if axis.is_log:
        _set_log_scale(axes, which, axis.linear_below)
    elif most_ticks:
        drawn.set_major_locator(ticker.MaxNLocator(most_ticks - 1, steps=[1, 2, 2.5, 5, 10]))
    if axis.is_log or which == "x":
        drawn.set_major_formatter("{x:,g}")
    if axis.names:
        places = np.unique(np.linspace(0, len(axis.names) - 1, 5).round().astype(int))
        drawn.set_ticks(places, [wrapped(axis.names[place], 14) for place in places])
        axes.margins(x=0)
    if axis.ticks:
        drawn.set_ticks(axis.ticks)
    if axis.limits:
        axes.set(**{f"{which}lim": axis.limits})


def _set_log_scale(axes: Axes, which: str, linear_below: float | None) -> None:
    options = {"linear_width": linear_below} if linear_below else {}
    getattr(axes, f"set_{which}scale")("asinh" if linear_below else "log", **options)
    axis = getattr(axes, f"{which}axis")
    low, high = axis.get_data_interval()
    if linear_below:
        steps = (1, 2, 5) if low > linear_below and high < 100 * low else (1,)
        first = 1.001 * linear_below  # or rounding puts a tick below it, on top of the 0
        axis.set_major_locator(ticker.SymmetricalLogLocator(subs=steps, base=10, linthresh=first))
    elif low > 0 and high < 30 * low:
        narrow = high < 3 * low
        axis.set_major_locator(
            ticker.MaxNLocator(5) if narrow else ticker.LogLocator(subs=(1, 2, 5))
        )
    axis.set_minor_locator(ticker.NullLocator())


def _add_legend(figure: Figure, drawing: Drawing) -> None:
    labels = [wrapped(key.text, 60) for key in drawing.legend]
    longest = max((len(line) for text in labels for line in text.splitlines()), default=0)
    columns = max(1, min(len(labels), int(figure.get_figwidth() * 12.5 / (longest + 7))))
    handles = [_sample(key) for key in drawing.legend]
    options: dict[str, Any] = {
        "title": wrapped(drawing.note, 14 * int(figure.get_figwidth())) or None,
        "title_fontsize": 8.5,
    }
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, **options)
    figure.set_figheight(figure.get_figheight() + 0.2 * (len(labels) // columns))


def _sample(key: Key) -> Artist:
    if key.kind not in ("line", "points"):
        return Patch(color=key.look.colour)
    line = key.dash if key.kind == "line" else ""
    return Line2D([], [], color=key.look.colour, ls=line, ms=5, **_marker(key.look.marker))


def saved(figure: Figure, form: str) -> bytes:
    if engine := figure.get_layout_engine():  # left to `savefig`, it costs a second drawing
        engine.execute(figure)
        figure.set_layout_engine(None)
    buffer = io.BytesIO()
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}} if form == "png" else {}
    figure.savefig(buffer, format=form, **options)
    return buffer.getvalue()
