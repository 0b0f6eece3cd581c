from pathlib import Path
from typing import Unpack

import bench_core
from bench_core import Layout, RecordedAdvice, Setup, counted, listed


class AdviceTable(RecordedAdvice):
    """Your own advice: a column per expert, and the one that `outcome` names, in any two labels.

    A date column is an index. Label 1, to which ties go, is `positive`: by default the larger
    number or the later word, such as Up against Down.
    """

    def __init__(
        self,
        setup: Setup,
        path: Path,
        outcome: str,
        positive: str | None = None,
        **layout: Unpack[Layout],
    ) -> None:
        table = bench_core.read_table(path, **layout).in_time_order()
        outcome = table.find(outcome)
        experts = table.data_columns(outcome, takes_words=True)
        labels = table.labels([outcome, *experts], positive)
        super().__init__(labels[:, 1:], labels[:, 0])
        what = f"{counted(len(table), 'round')} of advice on '{outcome}' from {listed(experts)}"
        self.read_as = table.read_as(what, outcome, *experts, table.clock or "")
