"""The figure of a found game: the sequence, beside what was measured and its bound."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bench_core.report.drawings import Axis, Drawing, Mark, Panel
from bench_core.report.looks import COLOURS, Look

_MOST_LINES = 3


def game_drawing(
    title: str, sequence: pd.DataFrame, curve: Mapping[str, np.ndarray], shown: str, label: str
) -> Drawing:
    """`shown` names the curve to draw. A learner that failed left none."""
    panels = []
    if len(sequence):
        is_by_round = shown not in curve or len(sequence) == curve["round"][-1]
        panels.append(_table(sequence, Axis("round" if is_by_round else "row", is_whole=True)))
    if shown in curve:
        rounds = curve["round"]
        looks = [Look(colour, "o" if len(rounds) <= 40 else "") for colour in COLOURS]
        marks = [Mark("line", rounds, curve[shown], label, looks[0])]
        if "bound" in curve:
            bound = np.where(np.isfinite(curve["bound"]), curve["bound"], np.nan)
            marks.append(Mark("line", rounds, bound, "bound", looks[1], dash="dashed"))
        panels.append(Panel(Axis("round", is_whole=True), Axis(label), marks))
    return Drawing(title, panels or [Panel(Axis("round"), Axis(label), [])])


def _table(table: pd.DataFrame, across: Axis) -> Panel:
    rows = np.arange(1.0, len(table) + 1)
    if table.shape[1] > _MOST_LINES:
        cells = Mark("cells", rows, table.to_numpy(float).T)
        return Panel(across, Axis("", names=list(table.columns)), [cells])
    # Points, since a line through a long zigzag is a solid block.
    size = 9 if len(rows) <= 60 else 4
    marks = [
        Mark(
            "points",
            rows,
            table[name].to_numpy(float),
            str(name),
            look,
            size=size * (1 - place / 4),
        )
        for place, (name, look) in enumerate(
            zip(table, map(Look, COLOURS[2:], "osD"), strict=False)
        )
    ]
    return Panel(across, Axis("value"), marks)
