"""For one series: the forecasts, the chosen rule's weights, and its regret to each forecaster."""

import numpy as np

from bench_core.forecasting.combination import Combination
from bench_core.forecasting.series import SeriesRows
from bench_core.report.drawings import Axis, Drawing, Mark, Panel
from bench_core.report.looks import BLACK, COLOURS, Look

_MOST_ROWS = 1500
_RECENT_ROWS = 60
_MOST_OTHERS = 100
_OTHERS = Look("#b4b4b4")


class SeriesFigures:
    def __init__(self, combination: Combination, series: SeriesRows) -> None:
        self._combination, self._series = combination, series
        self._names = combination.forecasters
        self._suffix = f" ({series.name})" if series.keys else ""
        count = len(series.rows)
        self._rows = series.rows[
            np.unique(np.linspace(0, count - 1, _MOST_ROWS).round()).astype(int)
        ]
        sizes = combination.weights.iloc[series.rows][self._names].abs().mean()
        heaviest = sorted(sizes.nlargest(len(COLOURS)).index, key=self._names.index)
        self._looks = dict(zip(heaviest, map(Look, COLOURS), strict=False))

    def drawings(self) -> dict[str, Drawing]:
        """By the stems of their files' names."""
        return {
            "forecasts": self._forecasts(),
            "weights": self._weights(),
            "regret": self._regret(),
        }

    def _forecasts(self) -> Drawing:
        rows, title = self._series.rows, f"Forecasts and outcomes{self._suffix}"
        panels = [self._forecast_panel(rows[-_RECENT_ROWS:], "The last rows", list(self._looks))]
        if len(rows) > _RECENT_ROWS:
            panels.append(self._forecast_panel(self._rows, "From the start", []))
        note = "The band is the interval." if "lower" in self._combination.ahead else ""
        return Drawing(title, panels, note)

    def _forecast_panel(self, rows: np.ndarray, title: str, forecasters: list[str]) -> Panel:
        combination, x = self._combination, np.arange(len(rows))
        assert combination.inputs is not None
        inputs, combined = combination.inputs.iloc[rows], combination.forecasts.iloc[rows]
        outcomes, given = inputs.iloc[:, 0].to_numpy(), inputs.iloc[:, 1:]
        band = None
        if "lower" in combination.ahead:
            band = combined[["lower", "upper"]].to_numpy().T
            band = np.where(np.isfinite(band), band, np.nan)
        marks = [
            Mark("line", x, given[name].to_numpy(), name, self._looks[name], size=0.6)
            for name in forecasters
        ]
        marks += [
            Mark("line", x, combined["combined"].to_numpy(), "combined", Look(BLACK), band=band),
            Mark("points", x, outcomes, "outcome", Look(BLACK, "o"), size=2.5),
        ]
        return Panel(self._dates(rows), Axis(str(inputs.columns[0])), marks, title)

    def _weights(self) -> Drawing:
        looks, weights = self._looks, self._combination.weights.iloc[self._rows][self._names]
        weights = weights.fillna(0)
        layers = {name: weights[name].to_numpy() for name in looks}
        if others := [name for name in self._names if name not in looks]:
            layers[f"the other {len(others):,}"] = weights[others].sum(axis=1).to_numpy()
        is_signed, x = (weights < 0).any(axis=None), np.arange(len(self._rows))
        marks = [
            Mark("line" if is_signed else "stack", x, layer, name, looks.get(name, _OTHERS))
            for name, layer in layers.items()
        ]
        panel = Panel(self._dates(self._rows), Axis("weight"), marks)
        return Drawing(f"Weights of {self._combination.best}{self._suffix}", [panel])

    def _regret(self) -> Drawing:
        looks, x = self._looks, np.arange(len(self._rows))
        regrets = self._combination.regrets.iloc[self._rows]
        others = [name for name in self._names if name not in looks]
        shown = regrets[others].iloc[-1].nlargest(_MOST_OTHERS).index
        role = f"the other {len(others):,}"
        if len(shown) < len(others):
            role = f"the other best {len(shown)} of {len(others):,}"
        marks = [Mark("line", x, regrets[name].to_numpy(), name, _OTHERS, role) for name in shown]
        marks += [Mark("line", x, regrets[name].to_numpy(), name, looks[name]) for name in looks]
        named, limits = np.append(regrets[list(looks)], 0), None
        if others and (span := np.ptp(named)):
            highest = max(named.max(), regrets[others].max().max())
            limits = named.min() - span / 2, highest + span / 20
        return Drawing(
            f"Cumulative regret of {self._combination.best} against each forecaster{self._suffix}",
            [Panel(self._dates(self._rows), Axis("regret", limits=limits), marks, level=0)],
            "Regret is the combination's loss less the forecaster's. "
            "Below 0, the combination is ahead.",
        )

    def _dates(self, rows: np.ndarray) -> Axis:
        """An axis of the table's own labels for these rows."""
        labels = self._combination.weights.iloc[rows].drop(columns=self._names)
        if labels.shape[1] > len(self._series.keys):
            labels = labels.drop(columns=list(self._series.keys))
        if labels.shape[1] > 1:
            labels = labels.drop(columns=self._combination.cutoff or [], errors="ignore")
        names = [" ".join(map(str, row)) for row in labels.astype(str).to_numpy()]
        return Axis(", ".join(map(str, labels.columns)), names=names)
