"""The features of a user's table of examples, with its categories encoded and its gaps settled."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from bench_core import InputError, Table, counted

Missing = Literal["skip", "mean"] | float
MOST_CATEGORIES = 1000
_FAR_APART = 100


class Features(NamedTuple):
    table: Table
    """The rows that are kept."""
    values: np.ndarray
    """The numbers, and then the categories."""
    numbers: list[str]
    categories: list[str]
    skipped: int
    """How many rows had a gap, and are left out."""

    def read_as(self, predicted: str, *others: str) -> str:
        """`predicted` says what is to be learned, from the `others` of the columns."""
        features = self.values.shape[1] - len({*others} & {*self.numbers})
        what = f"{counted(len(self.table), 'row')} of {counted(features, 'feature')}; {predicted}"
        what += f"; {counted(self.skipped, 'row')} with a gap left out" if self.skipped else ""
        return self.table.read_as(what, *self.numbers, *self.categories, *others)


def on_one_scale(
    table: Table, names: list[str], values: np.ndarray, standardise: bool | None
) -> np.ndarray:
    """Contexts, standardised if that is asked for. If nothing is said, unlike sizes are refused.

    A linear bandit takes its weights to be of one size, and cannot learn if one must be tiny.
    """
    spreads, sizes = values.std(axis=0), np.sqrt(np.square(values[:, : len(names)]).mean(axis=0))
    if standardise:
        return np.where(
            spreads > 0, (values - values.mean(axis=0)) / np.where(spreads > 0, spreads, 1), values
        )
    if (
        standardise is None
        and len(names)
        and sizes.max() > _FAR_APART * (least := sizes[sizes > 0].min(initial=np.inf))
    ):
        raise InputError(
            f"{table.file}: '{names[sizes.argmax()]}' is about {sizes.max() / least:,.0f} times "
            "the size of another feature, which can keep a linear learner from learning. Set "
            "`standardise` to true, or to false if the scales are meant."
        )
    return values


def read_features(
    table: Table,
    target: str,
    categories: list[str] | None,
    missing: Missing | None,
    with_target: bool = False,
) -> Features:
    """`with_target` puts the target first, so that one decimal mark serves all the numbers."""
    if categories is None:
        wanted = table.listed(table.layout.get("columns")) or table.columns
        apart = {target, *table.index_columns()} if table.nominal else ()
        categories = [name for name in table.nominal if name in wanted and name not in apart]
    named = list(dict.fromkeys(map(table.find, categories)))
    if target in named:
        raise InputError(f"`categories` is for features, and '{target}' is what is predicted.")
    has_numbers = not named or table.columns.keys() - {target, *named, *table.index_columns()}
    try:
        names = table.data_columns(target, *named, takes_words=True) if has_numbers else []
        names = [target, *names] if with_target else names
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
    elif missing is not None:
        # The mean of the whole column would show a learner later rows.
        earlier = pd.DataFrame(values).expanding().mean().fillna(0).to_numpy()
        values = np.where(is_gap, earlier if missing == "mean" else missing, values)
    table = table.take(kept) if len(kept) < len(table) else table
    values = np.hstack([values[kept], *(_one_hot(table, name) for name in named)])
    return Features(table, values, names, named, len(is_gap) - len(kept))


def read_classes(table: Table, name: str) -> tuple[np.ndarray, list[str]]:
    """`Table.classes`, for a column that must hold some classes, and not too many."""
    classes, names = table.classes(name)
    if len(names) > MOST_CATEGORIES:
        raise InputError(
            f"{table.file}: column '{name}' has {len(names):,} different values, and the limit is "
            f"{MOST_CATEGORIES:,}. It must be a column of classes."
        )
    if len(names) < 2:
        raise InputError(f"{table.file}: column '{name}' needs at least two classes.")
    return classes, names


def _one_hot(table: Table, name: str) -> np.ndarray:
    codes, values = table.classes(name, allow_missing=True)
    if len(values) > MOST_CATEGORIES:
        raise InputError(
            f"{table.file}: column '{name}' has {len(values):,} categories, and the limit is "
            f"{MOST_CATEGORIES:,}. If it is not data, name it in `index`."
        )
    return np.asarray(np.eye(len(values))[codes])
