"""The user's table going in, and tables with the same row labels coming out."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from bench_core.contracts.layout import Layout
from bench_core.errors import InputError, suggestion
from bench_core.forecasting.reading.panel import Lane
from bench_core.forecasting.reading.steps import read_panel
from bench_core.readers.dates import looks_like_date
from bench_core.readers.frames import as_pandas
from bench_core.readers.opening import read_table, table_of
from bench_core.registry.parameters import fields_of

Data = Any
"""A path, a pandas DataFrame, or any frame that offers Arrow's interface."""


class Sheet:
    def __init__(
        self, data: Data, outcome: str, levels: list[float], keys: dict[str, Any], layout: Layout
    ) -> None:
        """`keys` are those of `read_panel`."""
        known = fields_of(Layout)
        if unknown := layout.keys() - known.keys():
            key = min(unknown)
            raise InputError(f"There is no option '{key}'. {suggestion(key, [*known, *keys])}")
        layout = Layout(**{key: known[key].coerce(value) for key, value in layout.items()})  # type: ignore[typeddict-item]
        data = _with_flat_columns(as_pandas(data), outcome)
        if isinstance(second := as_pandas(keys["outcome_file"]), pd.DataFrame):
            keys = keys | {"outcome_file": table_of(_with_index(second)[0], "the outcomes")}
        if isinstance(data, pd.DataFrame):
            frame, index = _with_index(data)
            table = table_of(frame, **layout)
        else:
            table, index = read_table(data, **layout), []
        panel = read_panel(table, outcome, labels=index, levels=levels, **keys)
        self.panel = panel = panel.at_levels(levels) if levels else panel
        self._outcome = table.find(outcome) if second is None else outcome
        rows = panel.table.row_numbers
        if isinstance(data, pd.DataFrame):
            names = [str(column).strip() for column in frame.columns]
            self._keys = frame.iloc[rows - 1, [names.index(name) for name in panel.series_columns]]
            self._labels = data.iloc[
                rows - 1, [str(c).strip() in panel.labels for c in data.columns]
            ]
        else:
            texts = {
                name or "index": panel.table.columns[name]
                .cast(pa.string())
                .fill_null("")
                .to_pandas()
                for name in panel.labels
            }
            self._labels = pd.DataFrame(texts or {"row": rows})
            self._keys = self._labels[panel.series_columns]
        if panel.level_column or len(levels) > 1:
            name = panel.level_column or "tau"
            self._keys = self._keys.assign(**{name: panel.levels})
            self._labels = self._labels.assign(**{name: panel.levels})

    def labelled(self, columns: dict[str, np.ndarray], with_outcome: bool = False) -> pd.DataFrame:
        """The user's columns keep their names, unless one of ours has the same."""
        theirs = self._labels.copy()
        if with_outcome:
            theirs[self._outcome] = self.panel.outcomes
        theirs = theirs.rename(columns=lambda name: f"{name} (input)" if name in columns else name)
        return pd.concat([theirs, pd.DataFrame(columns, index=theirs.index, copy=False)], axis=1)

    def by_expert(self, matrix: np.ndarray) -> pd.DataFrame:
        return self.labelled(dict(zip(self.panel.experts, matrix.T, strict=True)))

    def by_lane(self, lanes: list[Lane], weights: np.ndarray) -> "pd.Series[float]":
        experts = self.panel.experts
        if len(lanes) == 1:
            return pd.Series(weights[0], index=experts, name="weight")
        keys = self._keys.iloc[np.repeat([lane.rows[0] for lane in lanes], len(experts))]
        index = pd.MultiIndex.from_arrays(
            [*(cells for _, cells in keys.items()), experts * len(lanes)],
            names=[*keys.columns, "forecaster"],
        )
        return pd.Series(weights.ravel(), index=index, name="weight")


def _with_flat_columns(data: Data, outcome: str) -> Data:
    """Columns of several levels are named as a file's are, unless `outcome` is a whole tuple."""
    if not isinstance(getattr(data, "columns", None), pd.MultiIndex) or outcome in map(str, data):
        return data
    return data.set_axis([" ".join(map(str, parts)).strip() for parts in data], axis=1)


def _with_index(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The levels of an index that have a name or hold dates become columns too. And their names."""
    added: dict[str, Any] = {}
    for place, name in enumerate(frame.index.names if len(frame) else ()):
        values = frame.index.get_level_values(place)
        values = values.to_timestamp() if isinstance(values, pd.PeriodIndex) else values
        is_dated = isinstance(values, pd.DatetimeIndex) or looks_like_date(str(values[0]))
        if (name is not None or is_dated) and name not in frame.columns:
            added[f"index {place + 1}" if name is None else str(name).strip()] = values
    return frame.assign(**added) if added else frame, list(added)
