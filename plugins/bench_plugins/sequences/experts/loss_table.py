from pathlib import Path
from typing import Unpack

import bench_core
from bench_core import Layout, Natural, RecordedLosses, Setup
from bench_plugins.sequences.table_arms import columns_of_arms, rounds_of


class LossTable(RecordedLosses):
    """Your own losses: a row per round and a column per expert. A date column is an index.

    Losses outside [0, 1] run, and a theorem that needs that range is then not applicable.
    """

    def __init__(
        self, setup: Setup, path: Path, switches: Natural | None = None, **layout: Unpack[Layout]
    ) -> None:
        table = bench_core.read_table(path, **layout).in_time_order()
        experts = columns_of_arms(table)
        super().__init__(table.numbers(experts), switches)
        self.read_as = rounds_of(table, "losses", "expert", experts)
