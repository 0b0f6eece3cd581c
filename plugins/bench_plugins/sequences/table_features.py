"""The features of a user's table of examples, with its categories encoded and its gaps settled."""

import warnings
from typing import Literal

import numpy as np
import pandas as pd

import bench_core
from bench_core import BenchWarning, InputError

Missing = Literal["skip", "mean"] | float
MOST_CATEGORIES = 1000


def read_features(
    table: "bench_core.Table",
    target: str,
    categories: list[str] | None,
    missing: Missing | None,
    with_target: bool = False,
) -> tuple["bench_core.Table", np.ndarray]:
    """The rows that are kept, and their features: the numbers, and then the categories.

    `with_target` puts the target before them, so that one decimal mark serves all the numbers.
    """
    named = list(dict.fromkeys(map(table.find, categories or [])))
    if target in named:
        raise InputError(f"`categories` is for features, and '{target}' is what is predicted.")
    has_numbers = not named or table.columns.keys() - {target, *named, *table.index_columns()}
    names = table.data_columns(target, *named) if has_numbers else []
    names = [target, *names] if with_target else names
    try:
        values = table.numbers(names, allow_missing=True) if names else np.empty((len(table), 0))
    except table.HoldsWords as error:
        raise InputError(f"{error} If it holds categories, list it in `categories`.") from error
    is_gap, kept = np.isnan(values), np.arange(len(table))
    if with_target and missing != "skip" and is_gap[:, 0].any():
        place = table.cell(target, int(is_gap[:, 0].argmax()))
        raise InputError(f'{place}: the value is missing. Set `missing` to "skip" such rows.')
    if is_gap.any() and missing is None:
        row, column = np.argwhere(is_gap)[0]
        raise InputError(
            f"{table.cell(names[column], row)}: the value is missing. "
            'Set `missing` to "skip" such rows, or to "mean" or a number to fill the gaps.'
        )
    if missing == "skip":
        kept = np.flatnonzero(~is_gap.any(axis=1))
        if not len(kept):
            raise InputError(f'{table.file}: every row has a gap. Set `missing` to "mean".')
        if skipped := len(table) - len(kept):
            message = f"{table.file}: rows with a gap are left out, {skipped:,} in all."
            warnings.warn(message, BenchWarning, stacklevel=1)
    elif missing is not None:
        # The mean of the whole column would show a learner later rows.
        earlier = pd.DataFrame(values).expanding().mean().fillna(0).to_numpy()
        values = np.where(is_gap, earlier if missing == "mean" else missing, values)
    table = table.take(kept) if len(kept) < len(table) else table
    return table, np.hstack([values[kept], *(_one_hot(table, name) for name in named)])


def _one_hot(table: "bench_core.Table", name: str) -> np.ndarray:
    codes, values = pd.factorize(pd.Series(table.text(name)).str.casefold(), sort=True)
    if len(values) > MOST_CATEGORIES:
        raise InputError(
            f"{table.file}: column '{name}' has {len(values):,} categories, and the limit is "
            f"{MOST_CATEGORIES:,}. If it is not data, name it in `index`."
        )
    return np.asarray(np.eye(len(values))[codes])
