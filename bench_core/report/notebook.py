"""Results as a program or a notebook gets them."""

import html
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bench_core.store.recovery import open_results
from bench_core.store.results import StoredResults

if TYPE_CHECKING:
    import pandas as pd

_MOST_TABLES = 24


@dataclass(frozen=True)
class Results(StoredResults):
    """A suite's results. A notebook shows them as the tables of `bench run`, and its answer."""

    @cached_property
    def duels(self) -> "pd.DataFrame":
        """A row for each sequence and each two learners, the one with the better mean first.

        `conclusion` says how `learner` is ahead of `rival`: exact, on-average, usually or none.
        """
        import pandas as pd

        from bench_core.report.overview import Overview

        rows = [
            (contest.title, better.learner, worse.learner, wins, len(better.finished), str(how))
            for contest in Overview(self).contests
            for better, worse, wins, how in contest.duels
        ]
        columns = ["sequence", "learner", "rival", "wins", "repeats", "conclusion"]
        return pd.DataFrame(rows, columns=columns)

    def _repr_html_(self) -> str:
        import pandas as pd

        from bench_core.report.answer import answer
        from bench_core.report.overview import Overview
        from bench_core.report.tables import contest_grid

        overview = Overview(self)
        tables = (
            f"<h4>{html.escape(grid.title)}</h4>"
            + pd.DataFrame(grid.cells(), columns=grid.columns).to_html(index=False, max_rows=60)
            for grid in map(contest_grid, overview.contests[:_MOST_TABLES])
        )
        sentences = (f"<p>{html.escape(each)}</p>" for each in answer(overview))
        return "".join([*tables, *sentences])


def load_results(folder: str | Path) -> Results:
    """Open stored results, with every finished run even if their command was killed."""
    return Results(**vars(open_results(folder)))
