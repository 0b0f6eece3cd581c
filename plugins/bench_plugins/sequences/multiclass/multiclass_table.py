from pathlib import Path
from typing import Annotated, Unpack

import numpy as np
from annotated_types import Ge, Le

import bench_core
from bench_core import InputError, Layout, Setup, Table, listed
from bench_plugins.sequences.table_features import (
    MOST_CATEGORIES,
    Missing,
    read_classes,
    read_features,
)
from bench_plugins.settings.multiclass import RecordedMulticlass


class MulticlassTable(RecordedMulticlass):
    """Your own examples, in the file's order: a column per feature, and the one `label` names.

    The classes may be numbers or words, up to 1,000 of them, and are counted from 0 in sorted
    order. If the table lacks some, number them from 0 yourself, and set `classes` to how many
    there are. `categories` and `missing` are as in `labelled-table`.
    """

    def __init__(
        self,
        setup: Setup,
        path: Path,
        label: str,
        categories: list[str] | None = None,
        missing: Missing | None = None,
        classes: Annotated[int, Ge(2), Le(MOST_CATEGORIES)] | None = None,
        **layout: Unpack[Layout],
    ) -> None:
        table = bench_core.read_table(path, **layout)
        label = table.find(label)
        found = read_features(table, label, categories, missing)
        targets, names = (
            _numbered(found.table, label, classes) if classes else read_classes(found.table, label)
        )
        super().__init__(found.values, targets, len(names))
        self.read_as = found.read_as(
            f"{len(names):,} classes in '{label}' ({listed(names)})", label
        )


def _numbered(table: Table, label: str, classes: int) -> tuple[np.ndarray, list[str]]:
    targets = table.numbers([label])[:, 0]
    if (is_other := ~np.isin(targets, np.arange(classes))).any():
        raise InputError(
            f"{table.cell(label, int(is_other.argmax()))}: with `classes`, a class is a whole "
            f"number from 0 to {classes - 1}."
        )
    return targets.astype(int), [*map(str, range(classes))]
