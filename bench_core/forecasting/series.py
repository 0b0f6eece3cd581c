"""A combination's rows for one series and level, which has weights of its own."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bench_core.forecasting.combination import Combination


class SeriesRows(NamedTuple):
    keys: dict[str, Any]
    """The values that tell it from the others; none if it is the only one."""
    rows: np.ndarray
    """Its positions in the combination's tables."""
    next_weights: "pd.Series[float]"
    """Those of its first row with no outcome, NaN for a sleeper; or else with everyone awake."""

    @property
    def name(self) -> str:
        return ", ".join(f"{column} {value}" for column, value in self.keys.items())


def each_series(combination: Combination) -> Iterator[SeriesRows]:
    names, weights = combination.forecasters, combination.weights
    index, count = combination.next_weights.index, len(names)
    columns = [f"{name} (input)" if name in names else str(name) for name in index.names[:-1]]
    keys = pd.MultiIndex.from_frame(weights[columns]) if columns else None
    places = pd.DataFrame(index[::count].tolist()).iloc[:, :-1]
    owners = np.zeros(len(weights), int)
    if keys is not None:
        owners = pd.MultiIndex.from_frame(places).get_indexer(keys)
    positions = pd.Series(owners).groupby(owners).indices
    assert combination.inputs is not None
    inputs, used = combination.inputs.to_numpy(), weights[names].to_numpy()
    last = combination.next_weights.to_numpy().reshape(-1, count)
    for place, values in enumerate(places.to_numpy(object)):
        rows = np.asarray(positions[place])
        own = last[place]
        known = np.flatnonzero(~np.isnan(inputs[rows, 0]))
        if len(ahead := rows[known.max(initial=-1) + 1 :]):
            own = np.where(np.isnan(inputs[ahead[0], 1:]), np.nan, used[ahead[0]])
        yield SeriesRows(dict(zip(columns, values, strict=True)), rows, pd.Series(own, names))
