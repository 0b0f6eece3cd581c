"""From a DataFrame, or a Parquet file, whose columns have types, to named columns."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench_core.errors import InputError
from bench_core.readers import sizes

PARQUET_SUFFIXES = (".parquet", ".pq")


def read_parquet(path: Path) -> pd.DataFrame:
    """An index that pandas stored comes back as columns, as it would from a CSV file."""
    try:
        stored = pq.read_metadata(path)
        sizes.require_shape(path.name, stored.num_rows, stored.num_columns)
        groups = map(stored.row_group, range(stored.num_row_groups))
        sizes.require_unpacked_size(path, sum(group.total_byte_size for group in groups))
        frame = pd.read_parquet(path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {error}") from error
    if isinstance(frame.index, pd.RangeIndex):
        return frame
    names = ["" if name is None else name for name in frame.index.names]
    return frame.reset_index(names=names, allow_duplicates=True)


def as_pandas(frame: Any) -> Any:
    """A frame of any library that offers Arrow's interface, such as polars. All else is kept."""
    if isinstance(frame, pd.DataFrame) or not hasattr(frame, "__arrow_c_stream__"):
        return frame
    try:
        return pa.table(frame).to_pandas()
    except (pa.ArrowException, ValueError) as error:
        raise InputError(
            f"This {type(frame).__name__} cannot be read as a table: {error}"
        ) from error


def frame_columns(frame: pd.DataFrame) -> list[tuple[str, pa.Array]]:
    return [(str(name).strip(), _cells(column)) for name, column in frame.items()]


def _cells(column: "pd.Series[Any]") -> pa.Array:
    """Real numbers stay numbers. All else, True and False too, is text as in a CSV file."""
    if pd.api.types.is_integer_dtype(column) and not column.hasnans:
        return pa.array(np.asarray(column))
    if pd.api.types.is_any_real_numeric_dtype(column):
        return pa.array(column.to_numpy(dtype=float, na_value=np.nan), from_pandas=True)
    codes, values = pd.factorize(column.astype(str) if column.dtype == object else column)
    text = pa.array([*pd.Series(values).astype(str), ""], pa.string())
    return pc.utf8_trim_whitespace(text).take(np.where(column.isna(), len(values), codes))
