"""The figure of a found game: the sequence, above what was measured and its bound."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bench_core.report import canvas
from bench_core.report.looks import COLOURS

_MOST_LINES = 3


def figure(
    title: str,
    sequence: pd.DataFrame,
    curve: Mapping[str, np.ndarray],
    quantity: str,
    ranked_by: str | None,
) -> bytes:
    """As PNG. A learner that failed left no curve, and a generated sequence may have no table."""
    shown = next((name for name in ("measured", ranked_by) if name in curve), None)
    with canvas.theme():
        drawn, panels = canvas.new_figure(title, bool(len(sequence)) + bool(shown) or 1, across=1)
        if len(sequence):
            is_by_round = not shown or len(sequence) == curve["round"][-1]
            _draw_table(panels[0], sequence, "round" if is_by_round else "row")
        if shown:
            axes, marker = panels[-1], "o" if len(curve["round"]) <= 40 else None
            axes.plot(curve["round"], curve[shown], color=COLOURS[0], marker=marker, label=quantity)
            if "bound" in curve:
                bound = np.where(np.isfinite(curve["bound"]), curve["bound"], np.nan)
                axes.plot(
                    curve["round"],
                    bound,
                    "--",
                    color=COLOURS[1],
                    marker=marker,
                    label="bound",
                )
            axes.set(xlabel="round", ylabel=quantity)
            axes.legend(frameon=False)
        for axes in panels:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        return canvas.saved(drawn, "png")


def _draw_table(axes: Axes, table: pd.DataFrame, unit: str) -> None:
    rows, columns = table.shape
    if columns <= _MOST_LINES:
        # Points, since a line through a long zigzag is a solid block.
        for place, (name, values) in enumerate(table.items()):
            size = (9 if rows <= 60 else 4) * (1 - place / 4)
            axes.plot(
                np.arange(1, rows + 1),
                values,
                "osD"[place],
                ms=size,
                color=COLOURS[place + 2],
                label=name,
            )
        axes.set(xlabel=unit, ylabel="value")
        axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
        return
    extent = (0.5, rows + 0.5, columns + 0.5, 0.5)
    image = axes.imshow(table.to_numpy(float).T, aspect="auto", cmap="cividis", extent=extent)
    axes.set(xlabel=unit)
    axes.grid(visible=False)
    ticks = np.unique(np.linspace(0, columns - 1, 8).round().astype(int))
    axes.set_yticks(ticks + 1, table.columns[ticks])
    axes.figure.colorbar(image, ax=axes, label="value")
