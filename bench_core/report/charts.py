"""A setting's own figures, from the tables that its game leaves."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from bench_core.contracts.setting import Chart
from bench_core.report.boundaries import boundary_drawings
from bench_core.report.drawings import Axis, Dash, Drawing, Mark, Panel
from bench_core.report.looks import BLACK, Look, legible_groups
from bench_core.standings.pairs import Pair
from bench_core.text import number, words

_MOST_BARS = 200
_GUIDE_DASHES: tuple[Dash, ...] = ("dashed", "dotted", "dashdot")


def chart_drawings(
    chart: Chart,
    sequence: str,
    pairs: list[Pair],
    tables: dict[str, pd.DataFrame],
    looks: dict[str, Look],
) -> list[Drawing]:
    """There are none if these runs left no such table."""
    if chart.kind == "regions":
        return boundary_drawings(chart, sequence, pairs, tables)
    table = tables.get(chart.table)
    if table is None or not {chart.x, chart.y} <= set(table):
        return []
    columns = [name for name in (chart.y, *chart.guides, chart.labelled_by) if name in table]
    means, drawn = {}, 0
    for pair in pairs:
        own = table[table["run_id"].isin([row["run_id"] for row in pair.finished])]
        if len(mean := own.groupby(chart.x)[columns].mean().dropna(subset=chart.y)):
            means[pair.learner], drawn = mean, max(drawn, own["run_id"].nunique())
    repeats = max(len(pair.finished) for pair in pairs)
    note = f"Means of {drawn:,} repeats." if drawn > 1 else ""
    if drawn == 1 < repeats and not all(pair.is_deterministic for pair in pairs):
        note = f"This is the first repeat of {repeats:,}."
    is_log = pairs[0].view.quantity(chart.y).is_geometric
    up = Axis(f"mean {words(chart.y)}" if drawn > 1 else words(chart.y), is_log)
    groups = ({name: means[name] for name in names} for names in legible_groups(means, looks))
    return [
        Drawing(f"{chart.title}: {sequence}", [_panel(chart, group, up, looks)], note)
        for group in groups
    ]


def _panel(chart: Chart, means: dict[str, pd.DataFrame], up: Axis, looks: dict[str, Look]) -> Panel:
    first = next(iter(means.values()))
    are_bars = chart.kind == "bars" and sum(map(len, means.values())) <= _MOST_BARS
    labels = _labels(chart, first)

    def places(mean: pd.DataFrame) -> np.ndarray:
        return np.asarray(first.index.get_indexer(mean.index) if labels else mean.index, float)

    kind: Literal["bars", "line"] = "bars" if are_bars else "line"
    marks = [
        Mark(kind, places(mean), mean[chart.y].to_numpy(float), name, looks[name]).thinned()
        for name, mean in means.items()
    ]
    for (column, legend), dash in zip(chart.guides.items(), _GUIDE_DASHES, strict=False):
        if column in first:
            x, y = places(first), first[column].to_numpy(float)
            marks.append(Mark("line", x, y, "", Look(BLACK), legend, dash).thinned())
    if labels:
        return Panel(Axis(words(chart.labelled_by), names=labels), up, marks)
    ticks = sorted({x for mark in marks for x in mark.x}) if are_bars else []
    across = Axis(words(chart.x), ticks=ticks if len(ticks) <= 20 else (), is_whole=are_bars)
    return Panel(across, up, marks)


def _labels(chart: Chart, mean: pd.DataFrame) -> Sequence[str]:
    if chart.labelled_by not in mean or (values := mean[chart.labelled_by]).isna().any():
        return ()
    if chart.labels_are_dates:
        return list(pd.to_datetime(values.round(), unit="s").astype(str))
    return [number(value, 3) for value in values]
