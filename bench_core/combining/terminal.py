"""A combination in words and tables."""

import math
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from bench_core.combining.combination import MEAN, Combination
from bench_core.combining.series import each_series
from bench_core.report.grids import Grid
from bench_core.report.screen import Screen
from bench_core.report.terminal import print_frame
from bench_core.text import Number, counted, formatted, number, printable

_HEADINGS = {
    "rmse": "RMSE",
    "mae": "MAE",
    "mape": "MAPE",
    "pinball": "pinball loss",
    "mean_loss": "mean loss",
}
_MOST_ROWS = 15
_SIGNIFICANT, _FAR_SHORT = 0.05, 0.1


def answer(combination: Combination) -> list[str]:
    """What was combined, by which rule, what that gains, and what to use from now on."""
    rows, best, online = combination.ranking.set_index("name"), combination.best, combination.online
    errors, heading = rows[combination.measure], _HEADINGS[combination.measure]
    size = counted(combination.rounds, "row")
    if combination.series > 1:
        size += f" of {combination.series:,} series"
    score = f"{heading} {number(errors[best], 5)} over {size}"
    sentences = [
        *(f"{name} is left out: {reason}" for name, reason in combination.left_out.items()),
        _what_was_combined(combination),
        f"No rule beats the plain mean, with {score}, so the forecasts use it."
        if best == MEAN
        else f"The forecasts use {best}: {score}, against {number(errors[MEAN], 5)} for the mean."
        + _gain(combination, best),
    ]
    had_rivals = (rows["kind"] == "rule").sum() > 1
    if had_rivals and online not in (None, best):
        sentences.append(
            f"That choice was made afterwards, which flatters it. {online} chooses as it goes, so "
            f"its {heading} of {number(errors[online], 5)} is what you would really have got."
            + _gain(combination, online)
        )
    elif had_rivals and not online:
        sentences.append("That choice was made afterwards, which flatters it.")
    if judged := online or (None if had_rivals or best == MEAN else best):
        sentences.append(_noise(judged, *rows.loc[[judged], ["gain", "p_value"]].iloc[0]))
    sentences += _undercoverage(combination)
    if had_rivals:
        sentences.append(
            f"For daily use, add --learner {online or 'best-so-far'}: new rows then change no past "
            "forecast, and nothing needs saving."
        )
    return sentences


def _undercoverage(combination: Combination) -> list[str]:
    """A gain in loss does not show that an interval holds what its name says."""
    rows = [] if combination.intervals is None else combination.intervals.to_dict("records")
    return [
        f"The {100 * row['target']:g}% interval held only {row['coverage']:.1%} of the outcomes."
        for row in rows
        if row["coverage"] < row["target"] - _FAR_SHORT
    ][:1]


def _what_was_combined(combination: Combination) -> str:
    names = combination.forecasters
    more = f" and {len(names) - _MOST_ROWS:,} more" if len(names) > _MOST_ROWS else ""
    known = f"dated up to its '{combination.cutoff}'" if combination.cutoff else "of earlier rows"
    if combination.delay:
        known += f", leaving out the {counted(combination.delay, 'row')} just before it"
    return f"Combined: {', '.join(names[:_MOST_ROWS])}{more}. A row uses only outcomes {known}."


def _gain(combination: Combination, name: str) -> str:
    """Of several series, the errors just given are pooled, and the ranking's gain is not."""
    rows = combination.ranking.set_index("name")
    gain, errors = rows["gain"][name], rows[combination.measure]
    if math.isnan(gain) or abs(gain) < 1e-9:
        return ""
    if combination.series == 1:
        return f" That is {_less_or_more(gain)} error than the mean."
    return (
        f" That is {_less_or_more(1 - errors[name] / errors[MEAN])} error than the mean over all "
        f"rows, where large series weigh most, and {_less_or_more(gain)} in the average series."
    )


def _less_or_more(gain: float) -> str:
    return f"{abs(gain):.1%} {'less' if gain >= 0 else 'more'}"


def _noise(name: str, gain: float, chance: float) -> str:
    if math.isnan(chance) or math.isnan(gain):
        return f"There is too little to tell whether {name} really differs from the mean."
    evidence = "approximate " + ("p < 0.001" if chance < 0.001 else f"p = {chance:.2g}")
    verdict = "looks like more than noise" if chance < _SIGNIFICANT else "may be only noise"
    return f"What {name} {'gains on' if gain >= 0 else 'loses to'} the mean {verdict} ({evidence})."


def grids(combination: Combination, most: int = _MOST_ROWS) -> list[Grid]:
    """A table of weights, forecasts or steps is cut to `most` rows."""
    ranking, is_oracle = combination.ranking, combination.ranking["kind"] == "oracle"
    scale = ", by the gain of each series, averaged" if combination.series > 1 else ""
    gain = "gain in the average series" if combination.series > 1 else "gain on the mean"
    levels, intervals, steps = (
        [] if table is None else table.to_dict("records")
        for table in (combination.levels, combination.intervals, combination.steps)
    )
    found = [
        Grid(f"Ranking{scale}", _scored(ranking[~is_oracle], "rule", gain)),
        Grid(
            "Oracles, which see every outcome and cannot be used",
            _scored(ranking[is_oracle], "oracle", gain),
        ),
        _each_series(combination, most),
        Grid("Quantiles", [_level(row) for row in levels]),
        Grid("Intervals", [_interval(row) for row in intervals]),
        Grid(
            f"Intervals for each step ahead{_cut('first', len(steps), most)}",
            [{"step": formatted(row["step"], "d"), **_interval(row)} for row in steps[:most]],
        ),
        _next_weights(combination, most),
        _ahead(combination.ahead, most),
    ]
    return [grid for grid in found if grid.rows]


def _scored(ranking: pd.DataFrame, heading: str, gain: str) -> list[dict[str, str]]:
    return [
        {heading: row["name"]}
        | {_HEADINGS[column]: number(row[column], 5) for column in row if column in _HEADINGS}
        | {gain: formatted(row["gain"], "+.1%")}
        for row in ranking.to_dict("records")
    ]


def _level(row: dict[Any, Any]) -> dict[str, str]:
    return {
        "level": formatted(row["tau"], "g"),
        "outcomes at or below": formatted(row["coverage"], ".1%"),
        "pinball loss": number(row["pinball"], 5),
    }


def _interval(row: dict[Any, Any]) -> dict[str, str]:
    return {
        "target": Number(f"{100 * row['target']:g}%", row["target"]),
        "coverage": formatted(row["coverage"], ".1%"),
        "mean width": number(row["width"], 5),
    } | ({"rows with no limits": formatted(row["unbounded"], ",")} if row["unbounded"] else {})


def _each_series(combination: Combination, most: int) -> Grid:
    """The chosen rule's gain in each series, and the forecaster that did best there."""
    power = {"rmse": 2, "mae": 1}.get(combination.measure)
    if combination.series < 2 or not power or combination.inputs is None:
        return Grid("", [])
    heading, names, rows = _HEADINGS[combination.measure], combination.forecasters, []
    errors = combination.forecasts[["combined", MEAN]].to_numpy()
    errors = abs(errors - combination.inputs.iloc[:, :1].to_numpy()) ** power
    regrets, is_scored = combination.regrets[names].to_numpy(), np.isfinite(errors).all(axis=1)
    for each in islice(each_series(combination), most):
        if not len(scored := each.rows[is_scored[each.rows]]):
            continue
        own, mean = errors[scored].mean(axis=0) ** (1 / power)
        rows.append(
            {column: str(value) for column, value in each.keys.items()}
            | {heading: number(own, 5), f"the mean's {heading}": number(mean, 5)}
            | {"gain": formatted(1 - own / mean if mean else None, "+.1%")}
            | {"hardest forecaster to beat": str(names[regrets[scored[-1]].argmax()])}
        )
    return Grid(f"{combination.best} in each series{_cut('first', combination.series, most)}", rows)


def _next_weights(combination: Combination, most: int) -> Grid:
    """A row for each series, if there are several, and otherwise for each forecaster."""
    series = list(islice(each_series(combination), most))
    title = "Next weights"
    if not series[0].keys:
        weights = series[0].next_weights.sort_values(key=abs, ascending=False, kind="stable")
        rows = [{"forecaster": str(n), "weight": _weight(w)} for n, w in weights.items()]
        return Grid(title + _cut("largest", len(rows), most), rows[:most])
    sizes = pd.DataFrame([each.next_weights for each in series]).abs().max().fillna(0)
    heaviest = set(sizes.nlargest(most // 2).index)
    rows = [
        {column: str(value) for column, value in each.keys.items()}
        | {str(n): _weight(w) for n, w in each.next_weights.items() if n in heaviest}
        for each in series
    ]
    if len(heaviest) < len(sizes):
        title += f" of the heaviest {len(heaviest)} of {len(sizes):,} forecasters"
    return Grid(title + _cut("first", len(combination.next_weights) // len(sizes), most), rows)


def _weight(weight: float) -> str:
    return Number("no forecast") if math.isnan(weight) else formatted(weight, ".4f")


def _ahead(ahead: pd.DataFrame, most: int) -> Grid:
    rows = [
        {
            str(key): number(cell, 7) if isinstance(cell, float) else str(cell)
            for key, cell in row.items()
        }
        for row in ahead.head(most).to_dict("records")
    ]
    return Grid(f"Next forecasts{_cut('first', len(ahead), most)}", rows)


def _cut(which: str, count: int, most: int) -> str:
    return f": the {which} {most:,} of {count:,}" if count > most else ""


def print_combination(combination: Combination, form: str) -> None:
    if form != "table":
        print_frame(combination.ranking, form)
        return
    screen = Screen()
    screen.say(printable(f"Read {combination.read_as}."))
    for grid in grids(combination):
        screen.show(grid)
        screen.say()
    for sentence in answer(combination):
        screen.say(sentence)
