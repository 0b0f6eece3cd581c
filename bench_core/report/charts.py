"""A setting's own figures, from the tables that its game leaves."""

import pandas as pd

from bench_core.contracts.setting import Chart
from bench_core.report.boundaries import boundary_drawings
from bench_core.report.drawings import Axis, Drawing, Mark, Panel
from bench_core.report.looks import Look, legible_groups
from bench_core.report.pairs import Pair
from bench_core.text import words

_MOST_BARS = 200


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
    means = {}
    for pair in pairs:
        own = table[table["run_id"].isin([row["run_id"] for row in pair.finished])]
        if len(mean := own.groupby(chart.x)[chart.y].mean().dropna()):
            means[pair.learner] = mean.index.to_numpy(float), mean.to_numpy(float)
    drawings = []
    for names in legible_groups(means, looks):
        are_bars = chart.kind == "bars" and sum(len(means[n][0]) for n in names) <= _MOST_BARS
        marks = [
            Mark("bars" if are_bars else "line", *means[name], name, looks[name]).thinned()
            for name in names
        ]
        places = sorted({x for mark in marks for x in mark.x}) if are_bars else []
        across = Axis(words(chart.x), ticks=places if len(places) <= 20 else (), is_whole=are_bars)
        panel = Panel(across, Axis(f"mean {words(chart.y)}"), marks)
        drawings.append(Drawing(f"{chart.title}: {sequence}", [panel]))
    return drawings
