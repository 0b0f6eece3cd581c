"""The painter: draws a `Drawing` with seaborn and matplotlib, for a file or on given axes."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib import font_manager, rc_context, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from bench_core.report.drawings import Axis, Drawing, Key, Mark, Panel
from bench_core.report.looks import GREY
from bench_core.text import printable

_COLUMN_INCHES = 3.25
_OTHER_SCRIPTS = ("Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")


def rendered(drawing: Drawing, forms: Iterable[str]) -> list[bytes]:
    """The drawing in each file format."""
    with theme():
        figure, all_axes = _new_figure(drawing.title, len(drawing.panels))
        for panel, axes in zip(drawing.panels, all_axes, strict=True):
            _draw_panel(axes, panel)
        _add_legend(figure, drawing)
        return [_saved(figure, form) for form in forms]


def for_a_column(drawing: Drawing) -> bytes:
    """A drawing of one panel as a PDF for a paper, whose caption replaces its title and note."""
    sizes: dict[Any, float] = {"axes.labelsize": 8, "xtick.labelsize": 7.5, "ytick.labelsize": 7.5}
    with theme(), rc_context(sizes | {"legend.fontsize": 7, "axes.linewidth": 0.6}):
        figure = Figure(figsize=(_COLUMN_INCHES, 1.9), layout="constrained")
        (panel,) = drawing.panels
        _draw_panel(figure.add_subplot(), panel)
        labels = [_wrapped(key.text, 52) for key in drawing.legend]
        columns = 2 if sum(sorted(map(len, labels))[-2:]) <= 46 else 1
        spacing = {"columnspacing": 1, "labelspacing": 0.2, "handlelength": 2.6, "borderpad": 0}
        handles = [_sample(key) for key in drawing.legend]
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, **spacing)
        figure.set_figheight(figure.get_figheight() + 0.12 * -(-len(labels) // columns))
        return _saved(figure, "pdf")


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
        "legend.frameon": False,
        "font.family": ["DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed)],
        "text.parse_math": False,
        "text.usetex": False,
        "axes.formatter.use_mathtext": False,
        "axes.formatter.useoffset": False,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
    }
    looks = sns.axes_style("whitegrid") | sns.plotting_context("paper")
    with rc_context(looks | settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def _new_figure(title: str, count: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    size = (7 if columns == 1 else 11.5, 3.1 * rows + 1.1)
    figure = Figure(figsize=size, dpi=130, layout="constrained")
    figure.suptitle(_wrapped(title, 9 * int(size[0])), fontweight="bold")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=3)


def _draw_panel(axes: Axes, panel: Panel) -> None:
    draw_marks(axes, [each.thinned() if each.is_curve else each for each in panel.marks])
    if panel.level is not None:
        axes.axhline(panel.level, color=GREY, lw=0.8)
    kinds = {mark.kind for mark in panel.marks}
    if panel.marks and panel.marks[-1].kind == "points" and kinds <= {"points", "line"}:
        axes.margins(0.12)
    axes.set_title(_wrapped(panel.title, 44), fontsize=9)
    _set_axis(axes, "x", panel.x, most_ticks=21 if "bars" in kinds else 6)
    _set_axis(axes, "y", panel.y)
    if panel.has_equal_scales:
        axes.set_aspect("equal")


def draw_marks(axes: Axes, marks: list[Mark]) -> None:
    """Draw inside `theme`, and label the axes afterwards."""
    for kind, draw in _PAINTERS.items():
        if own := [mark for mark in marks if mark.kind == kind and np.isfinite(mark.y).any()]:
            draw(axes, own)


def _long_form(marks: list[Mark]) -> dict[str, Any]:
    """seaborn's arguments for all these marks at once, since each call of it is slow."""
    places = np.repeat(np.arange(len(marks)), [len(mark.x) for mark in marks])
    x, y = (np.concatenate([getattr(mark, name) for mark in marks]) for name in "xy")
    palette = {place: mark.look.colour for place, mark in enumerate(marks)}
    return {"x": x, "y": y, "hue": places, "palette": palette, "legend": False}


def _draw_lines(axes: Axes, marks: list[Mark]) -> None:
    """Markers are staggered, so that equal lines both show."""
    earlier = len(axes.lines)
    sns.lineplot(**_long_form(marks), estimator=None, sort=False, ax=axes)
    for place, (mark, line) in enumerate(zip(marks, axes.lines[earlier:], strict=True)):
        line.set_data(mark.x, mark.y)  # seaborn would join the line across its gaps
        line.set(ls=mark.dash, lw=mark.size, marker=mark.look.marker, ms=4.5, label=mark.name)
        line.set(mec=mark.look.colour)
        if np.isfinite(mark.y).sum() == 1 and not mark.look.marker:
            line.set(marker="_", ms=14, mew=mark.size)
        elif len(mark.x) > 12:
            line.set_markevery((place / len(marks) * 0.25, 0.25))
        if mark.band is not None and np.any(mark.band[0] < mark.band[1]):
            axes.fill_between(mark.x, *mark.band, color=mark.look.colour, alpha=0.15, lw=0)


def _draw_bars(axes: Axes, marks: list[Mark]) -> None:
    sns.barplot(**_long_form(marks), native_scale=True, errorbar=None, saturation=1, lw=0, ax=axes)


def _draw_points(axes: Axes, marks: list[Mark]) -> None:
    for mark in marks:
        spread = None if mark.band is None else np.abs(mark.band - mark.y)
        looks: dict[str, Any] = _marker(mark.look.marker) | {"color": mark.look.colour}
        axes.errorbar(mark.x, mark.y, spread, ms=mark.size, ls="", **looks)


def _draw_stack(axes: Axes, marks: list[Mark]) -> None:
    colours = [mark.look.colour for mark in marks]
    axes.stackplot(marks[0].x, *(mark.y for mark in marks), colors=colours, lw=0)


def _draw_regions(axes: Axes, marks: list[Mark]) -> None:
    for mark in marks:
        outlines = np.split(np.column_stack([mark.x, mark.y]), np.flatnonzero(np.isnan(mark.x)))
        path = Path.make_compound_path(*(Path(each[~np.isnan(each[:, 0])]) for each in outlines))
        axes.add_patch(PathPatch(path, fc=mark.look.colour, alpha=0.1, lw=0))
    axes.grid(False)


def _draw_cells(axes: Axes, marks: list[Mark]) -> None:
    (mark,) = marks
    extent = mark.x[0] - 0.5, mark.x[-1] + 0.5, len(mark.y) - 0.5, -0.5
    shades = sns.color_palette("mako", as_cmap=True)
    image = axes.imshow(mark.y, aspect="auto", cmap=shades, extent=extent, interpolation="none")
    axes.figure.colorbar(image, ax=axes, label="value")
    axes.grid(False)


_PAINTERS = {
    "cells": _draw_cells,
    "region": _draw_regions,
    "stack": _draw_stack,
    "bars": _draw_bars,
    "line": _draw_lines,
    "points": _draw_points,
}


def _marker(marker: str) -> dict[str, Any]:
    if marker == "ring":
        return {"marker": "o", "fillstyle": "none", "mew": 0.5}
    return {"marker": marker}


def _set_axis(axes: Axes, which: str, axis: Axis, most_ticks: int | None = None) -> None:
    drawn = getattr(axes, f"{which}axis")
    drawn.set_label_text(_wrapped(f"{axis.label} (log scale)" if axis.is_log else axis.label, 60))
    if axis.is_log:
        _set_log_scale(axes, which, axis.linear_below)
    elif most_ticks:
        steps = [1, 2, 2.5, 5, 10]
        drawn.set_major_locator(
            ticker.MaxNLocator(most_ticks - 1, steps=steps, integer=axis.is_whole, min_n_ticks=1)
        )
    if axis.is_log or which == "x":
        drawn.set_major_formatter("{x:,g}")
    if axis.names:
        are_short = max(map(len, axis.names)) <= 6
        count = min(len(axis.names), 12) if are_short else 5
        places = np.unique(np.linspace(0, len(axis.names) - 1, count).round().astype(int))
        drawn.set_ticks(places, [_wrapped(axis.names[place], 14) for place in places])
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
    if not (drawing.legend or drawing.note):
        return
    labels = [_wrapped(key.text, 60) for key in drawing.legend]
    longest = max((len(line) for text in labels for line in text.splitlines()), default=0)
    columns = max(1, min(len(labels), int(figure.get_figwidth() * 12.5 / (longest + 7))))
    handles = [_sample(key) for key in drawing.legend]
    options: dict[str, Any] = {
        "title": _wrapped(drawing.note, 14 * int(figure.get_figwidth())) or None,
        "title_fontsize": 8.5,
    }
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, **options)
    figure.set_figheight(figure.get_figheight() + 0.2 * (len(labels) // columns))


def _sample(key: Key) -> Artist:
    if key.kind not in ("line", "points"):
        return Patch(color=key.look.colour)
    line = key.dash if key.kind == "line" else ""
    sizes: dict[str, Any] = (
        {"lw": key.size, "ms": 4.5} if line else {"ms": min(max(key.size, 4), 9)}
    )
    return Line2D([], [], color=key.look.colour, ls=line, **sizes, **_marker(key.look.marker))


def _saved(figure: Figure, form: str) -> bytes:
    if engine := figure.get_layout_engine():  # left to `savefig`, it costs a second drawing
        engine.execute(figure)
        figure.set_layout_engine(None)
    buffer = io.BytesIO()
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 3}} if form == "png" else {}
    figure.savefig(buffer, format=form, **options)
    return buffer.getvalue()
