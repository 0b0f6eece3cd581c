"""The chosen rule's weights over time, and its regret against each forecaster."""

from dataclasses import replace

import numpy as np

from bench_core.combining.combination import Combination
from bench_core.report.drawings import Axis, Drawing, Mark, Panel
from bench_core.report.looks import COLOURS, Look

_MOST_ROWS = 1500
_MOST_OTHERS = 100
_OTHERS = Look("#b4b4b4")


def first_series(combination: Combination) -> Combination:
    """Only the first series and level, which the rule's name then tells."""
    weights = combination.next_weights
    if weights.index.nlevels == 1:
        return combination
    keys = dict(zip(weights.index.names[:-1], weights.index[0], strict=False))
    rows = np.all([combination.weights[name] == key for name, key in keys.items()], axis=0)
    return replace(
        combination,
        best=f"{combination.best} ({', '.join(f'{name} {key}' for name, key in keys.items())})",
        weights=combination.weights[rows].drop(columns=list(keys)),
        regrets=combination.regrets[rows],
        next_weights=weights[: len(combination.forecasters)].set_axis(combination.forecasters),
    )


def weights_drawing(combination: Combination) -> Drawing:
    (across, rows), looks = _dates(combination), _looks(combination)
    weights = combination.weights.iloc[rows][combination.next_weights.index].fillna(0)
    layers = {name: weights[name].to_numpy() for name in looks}
    if others := len(weights.columns) - len(looks):
        layers[f"the other {others:,}"] = weights.drop(columns=list(looks)).sum(axis=1).to_numpy()
    is_signed, x = (weights < 0).any(axis=None), np.arange(len(rows))
    marks = [
        Mark("line" if is_signed else "stack", x, layer, name, looks.get(name, _OTHERS))
        for name, layer in layers.items()
    ]
    return Drawing(f"Weights of {combination.best}", [Panel(across, Axis("weight"), marks)])


def regret_drawing(combination: Combination) -> Drawing:
    (across, rows), looks = _dates(combination), _looks(combination)
    regrets, x = combination.regrets.iloc[rows], np.arange(len(rows))
    others = [name for name in combination.next_weights.index if name not in looks]
    shown = regrets[others].iloc[-1].nlargest(_MOST_OTHERS).index
    role = f"the other {len(others):,}"
    if len(shown) < len(others):
        role = f"the other best {len(shown)} of {len(others):,}"
    marks = [Mark("line", x, regrets[name].to_numpy(), name, _OTHERS, role) for name in shown]
    marks += [Mark("line", x, regrets[name].to_numpy(), name, looks[name]) for name in looks]
    named, limits = np.append(regrets[list(looks)], 0), None
    if others and (span := np.ptp(named)):
        limits = named.min() - span / 2, max(named.max(), regrets[others].max().max()) + span / 20
    title = f"Cumulative regret of {combination.best} against each forecaster"
    note = (
        "Regret is the combination's loss less the forecaster's. Below 0, the combination is ahead."
    )
    return Drawing(title, [Panel(across, Axis("regret", limits=limits), marks, level=0)], note)


def _looks(combination: Combination) -> dict[str, Look]:
    """For the forecasters with the most weight."""
    sizes = combination.weights[combination.next_weights.index].abs().mean()
    return dict(zip(sizes.nlargest(len(COLOURS)).index, map(Look, COLOURS), strict=False))


def _dates(combination: Combination) -> tuple[Axis, np.ndarray]:
    """An axis of the table's own dates, and the rows to draw."""
    labels = combination.weights.drop(columns=combination.next_weights.index)
    rows = np.unique(np.linspace(0, len(labels) - 1, _MOST_ROWS).round().astype(int))
    names = [" ".join(map(str, row)) for row in labels.iloc[rows].to_numpy()]
    return Axis(", ".join(labels.columns), names=names), rows
