"""The columns that say which series, cutoff or fold, forecaster and quantile a row is for."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from bench_core.errors import InputError
from bench_core.readers.numbers import MISSING
from bench_core.readers.table import Table

NIXTLA_SERIES, NIXTLA_CUTOFF = "unique_id", "cutoff"


class Keys(NamedTuple):
    series: list[str]
    cutoff: str | None
    model: str | None
    value: str | None
    quantile: str | None
    fold: str | None = None

    @property
    def names(self) -> list[str]:
        return [*self.series, *(name for name in self[1:] if isinstance(name, str))]


def find_keys(table: Table, given: Keys, outcome: str | None) -> Keys:
    """As the table spells them. Nixtla's names count without being given."""
    usual = {name.casefold(): name for name in table.columns}
    series = table.listed(given.series)
    cutoff, model, value, quantile, fold = (
        None if name is None else table.find(name) for name in given[1:]
    )
    if (model is None) != (value is None):
        raise InputError(
            "A long table needs both `model`, the column that names each row's forecaster, and "
            "`value`, the column of forecasts."
        )
    if NIXTLA_SERIES in usual and usual[NIXTLA_SERIES] not in (*series, model):
        series.insert(0, usual[NIXTLA_SERIES])
    keys = Keys(series, cutoff or usual.get(NIXTLA_CUTOFF), model, value, quantile, fold)
    if keys.cutoff and fold:
        raise InputError(f"{table.file} has its cutoffs in '{keys.cutoff}', so leave out `fold`.")
    names = [*keys.names, outcome]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{table.file}: column '{repeated[0]}' is named for two purposes.")
    return keys


def encoded(table: Table, name: str) -> tuple[np.ndarray, list[str]]:
    """A number for each row, and the different cells in the order that they first come."""
    found = table.columns[name].cast(pa.string()).fill_null("").dictionary_encode()
    return np.asarray(found.indices), found.dictionary.to_pylist()


def filled(table: Table, name: str, gaps: Iterable[str] = MISSING) -> tuple[np.ndarray, list[str]]:
    """`encoded`, for a column that may have no gap."""
    codes, cells = encoded(table, name)
    if empty := [code for code, cell in enumerate(cells) if cell.lower() in gaps]:
        raise InputError(
            f"{table.cell(name, int(np.argmax(codes == empty[0])))}: the value is missing."
        )
    return codes, cells


def joined(rows: int, parts: Iterable[np.ndarray]) -> np.ndarray:
    """A number for each combination of some columns of codes, in the order that they first come."""
    codes = np.zeros(rows, dtype=np.int64)
    for part in parts:
        own, values = pd.factorize(part, use_na_sentinel=False)
        codes = pd.factorize(codes * len(values) + own)[0]
    return codes


def first_rows(codes: np.ndarray) -> np.ndarray:
    return np.unique(codes, return_index=True)[1]
