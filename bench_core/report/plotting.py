"""`plot`: one panel, for a paper or a lecture."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes

from bench_core.errors import InputError, suggestion
from bench_core.referee.outcome import Outcome
from bench_core.referee.outcomes import Outcomes
from bench_core.report import canvas
from bench_core.report.drawings import Mark
from bench_core.report.figures import DASHES, main_curve, mean_curve
from bench_core.report.looks import COLOURS, Look
from bench_core.report.sweeps import bounds
from bench_core.standings.pairs import Pair, pairs_of
from bench_core.store.frames import build_frames
from bench_core.store.recovery import open_results
from bench_core.store.results import StoredResults, results_of
from bench_core.text import label, words

_MOST_NAMED = 10
_MOST_NAMED_INSIDE = 4
_NAMES_IN_A_COLUMN = 14
Games = Outcome | Iterable[Outcome] | Mapping[str, Outcome]


def plot(
    source: StoredResults | str | Path | Games,
    y: str | None = None,
    sequence: str | None = None,
    ax: Axes | None = None,
    *,
    bound: bool = False,
    xscale: str = "linear",
    yscale: str = "linear",
) -> Axes:
    """Draw one curve of each learner, and return the axes for you to restyle or save.

    `source` is results or their folder, a game from `play`, a list of games, or a dict of games by
    the names to show. `y` is any curve, or "plays" for a recorded game; by default it is the
    setting's regret, or else its first curve. `sequence` chooses one, by its name or as the tables
    show it. `bound` adds each theorem's limit, dashed.
    """
    with canvas.theme():
        axes = ax or _new_axes()
        if y == "plays":
            _draw_plays(axes, source)
        else:
            _draw_curves(axes, _lines(source, sequence), y, bound)
        axes.set(xscale=xscale, yscale=yscale)
        if ax is None:
            _make_room_for_legend(axes)
    return axes


def _new_axes() -> Axes:
    from matplotlib import pyplot

    with sns.axes_style("ticks"):
        _, axes = pyplot.subplots(figsize=(5.5, 3.6), layout="constrained")
    axes.grid(False)
    sns.despine(ax=axes)
    return axes


def _make_room_for_legend(axes: Axes) -> None:
    """A long legend finds no corner free of curves, so it stands beside them."""
    legend: Any = axes.get_legend()
    if legend and len(legend.get_texts()) > _MOST_NAMED_INSIDE:
        legend.set_loc("upper left")
        legend.set_bbox_to_anchor((1, 1))
        figure: Any = axes.figure
        figure.set_figwidth(figure.get_figwidth() + legend.get_window_extent().width / figure.dpi)


def _lines(source: Any, sequence: str | None) -> dict[str, Pair]:
    """The pairs to draw, by the names in the legend."""
    is_suite = isinstance(source, StoredResults | str | Path)
    results = open_results(source) if isinstance(source, str | Path) else source
    pairs = [
        pair for pair in pairs_of(results if is_suite else _as_results(source)) if pair.finished
    ]
    titles = list(dict.fromkeys(pair.sequence for pair in pairs))
    if sequence is not None:
        exact = [pair for pair in pairs if pair.sequence == sequence]
        pairs = exact or [pair for pair in pairs if pair.first("sequence") == sequence]
        if not pairs:
            raise InputError(f"No game was played on '{sequence}'. {suggestion(sequence, titles)}")
        titles = list(dict.fromkeys(pair.sequence for pair in pairs))
    if len(titles) <= 1 or isinstance(source, Mapping):
        return {pair.learner: pair for pair in pairs}
    if len({pair.learner for pair in pairs}) == 1:
        return {pair.sequence: pair for pair in pairs}
    if is_suite:
        raise InputError(f"Choose one `sequence`: {', '.join(map(repr, titles))}.")
    return {f"{pair.learner} on {pair.sequence}": pair for pair in pairs}


def _as_results(source: Games) -> StoredResults:
    """Games of one pair are its repeats, unless a dict names them apart."""
    named = source.items() if isinstance(source, Mapping) else ((None, g) for g in _listed(source))
    games = []
    for place, (name, game) in enumerate(named):
        if game.status != "ok":
            raise InputError(f"{game.learner} on {game.sequence} has no curve: {game.reason}")
        own = {"learner": str(name), "learner_label": str(name)} if name is not None else {}
        games.append(Outcomes(replace(game, row={**game.row, **own, "run_id": str(place)})))
    return results_of(build_frames(games, map(str, range(len(games)))), {}, None)


def _listed(source: Any) -> list[Outcome]:
    games = [source] if isinstance(source, Outcome) else list(source)
    if not games or not all(isinstance(game, Outcome) for game in games):
        raise InputError("Give results, or one or more games from `play`.")
    return games


def _draw_curves(axes: Axes, pairs: dict[str, Pair], y: str | None, with_bound: bool) -> None:
    if not pairs:
        raise InputError("No game was played to its end, so there is no curve.")
    first = next(iter(pairs.values()))
    y = y or next(filter(first.curve, [main_curve(first.view), *first.curve_names()]))
    curves = {name: curve for name, pair in pairs.items() if (curve := pair.curve(y))}
    if not curves:
        known = dict.fromkeys(name for pair in pairs.values() for name in pair.curve_names())
        raise InputError(f"These games have no curve '{y}'. {suggestion(y, [*known, 'plays'])}")
    marks = []
    for place, (name, curve) in enumerate(curves.items()):
        turn, colour = divmod(place, len(COLOURS))
        look, pair = Look(COLOURS[colour]), pairs[name]
        mark = mean_curve(curve, name, look, pair.view.shows_spread)
        band = mark.band if len(curve.samples) > 1 else None
        marks.append(replace(mark, dash=DASHES[turn % len(DASHES)], size=1.5, band=band))
        if with_bound and bounds(pair, y) and (limit := pair.curve("bound")):
            marks.append(
                Mark("line", limit.rounds, limit.mean, f"{name}: bound", look, "", "dashed", 1)
            )
    _draw(axes, marks, next(iter(pairs.values())).view.curves_count, words(y))


def _draw_plays(axes: Axes, source: Any) -> None:
    games = (
        []
        if isinstance(source, StoredResults | str | Path)
        else _listed(source.values() if isinstance(source, Mapping) else source)
    )
    if len(games) != 1 or "plays" not in games[0].history:
        raise InputError("The plays are drawn for one game: give `play(..., record=True)`.")
    (game,) = games
    plays = game.history["plays"].reshape(len(game.history["plays"]), -1)
    largest = np.sort(np.argsort(-np.abs(plays).mean(axis=0), kind="stable")[:_MOST_NAMED])
    rounds = np.arange(1, len(plays) + 1)
    others = np.delete(plays, largest, axis=1).T[:200]
    marks = [Mark("line", rounds, each, look=Look("#cccccc"), size=0.6) for each in others]
    for column, colour in zip(largest, COLOURS, strict=False):
        name = str(column) if plays.shape[1] > 1 else ""
        marks.append(Mark("line", rounds, plays[:, column], name, Look(colour), size=1.3))
    learner = game.row.get("learner_label") or label(game.learner, game.learner_params)
    _draw(axes, marks, "round", f"plays of {learner}")


def _draw(axes: Axes, marks: list[Mark], x: str, y: str) -> None:
    """A name is shown as it is written, even one with dollar signs or a leading underscore."""
    canvas.draw_marks(axes, marks)
    axes.set(xlabel=x, ylabel=y)
    if names := [mark.name for mark in marks if mark.name]:
        lines = [line for line in axes.lines if line.get_label() in names][-len(names) :]
        columns = -(-len(names) // _NAMES_IN_A_COLUMN)
        legend = axes.legend(lines, [" "] * len(names), frameon=False, ncols=columns)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False)
