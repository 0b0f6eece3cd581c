from pathlib import Path
from typing import Unpack

import bench_core
from bench_core import Layout, Setup, listed
from bench_plugins.sequences.table_features import Missing, read_classes, read_features
from bench_plugins.settings.multiclass import RecordedMulticlass


class MulticlassTable(RecordedMulticlass):
    """Your own examples, in the file's order: a column per feature, and the one `label` names.

    The classes may be numbers or words, up to 1,000 of them, and are counted from 0 in sorted
    order. `categories` and `missing` are as in `labelled-table`.
    """

    def __init__(
        self,
        setup: Setup,
        path: Path,
        label: str,
        categories: list[str] | None = None,
        missing: Missing | None = None,
        **layout: Unpack[Layout],
    ) -> None:
        table = bench_core.read_table(path, **layout)
        label = table.find(label)
        found = read_features(table, label, categories, missing)
        classes, names = read_classes(found.table, label)
        super().__init__(found.values, classes, len(names))
        self.read_as = found.read_as(
            f"{len(names):,} classes in '{label}' ({listed(names)})", label
        )
