from pathlib import Path
from typing import Unpack

import bench_core
from bench_core import Layout, RecordedTargets, Setup
from bench_plugins.sequences.table_features import Missing, read_features


class RegressionTable(RecordedTargets):
    """Your own examples, in the file's order: a column per feature, and the one `target` names.

    Each value in a column of `categories` becomes a feature that is 0 or 1. `missing` says what a
    gap in a feature means: "skip" the row, fill in the "mean" of the rows above, or a number.
    """

    def __init__(
        self,
        setup: Setup,
        path: Path,
        target: str,
        categories: list[str] | None = None,
        missing: Missing | None = None,
        **layout: Unpack[Layout],
    ) -> None:
        table = bench_core.read_table(path, **layout)
        target = table.find(target)
        found = read_features(table, target, categories, missing, with_target=True)
        super().__init__(found.values[:, 1:], found.values[:, 0])
        self.read_as = found.read_as(f"the target is '{target}'", target)
