"""Places over several sequences. The report, the review and tuning all take theirs from here."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bench_core.referee.statistics import half_width
from bench_core.standings.contests import Contest


def rank_table(contests: Sequence[Contest]) -> pd.DataFrame:
    """A row for each contest and a column for each learner, with NaN where it has no rank."""
    rows = [{pair.learner: place for pair, place in each.places.items()} for each in contests]
    return pd.DataFrame(rows, dtype=float)


def places_in(table: pd.DataFrame) -> pd.DataFrame:
    """By learner, in the table's order: its `mean_rank`, the `interval` of that, and its `place`.

    The columns are ranked among themselves. Ties share the mean of their ranks, and NaN is last.
    `interval` is half the width of an approximate 95% interval, taking the sequences as a sample.
    """
    ranks = table.rank(axis=1, na_option="bottom")
    means = ranks.mean()
    widths = np.ravel(half_width(ranks.to_numpy())) if ranks.size else np.nan
    places = means.rank(method="min", na_option="bottom").astype(int)
    return pd.DataFrame({"mean_rank": means, "interval": widths, "place": places})


def places_on(contests: Sequence[Contest], among: Sequence[str] | None = None) -> pd.DataFrame:
    """`places_in`, best first, for the learners that finished all of these contests.

    Ranks over different sequences do not compare, so the others are left out.
    """
    table = rank_table(contests).dropna(axis=1)
    table = table if among is None else table[table.columns.intersection(list(among))]
    return places_in(table).sort_index().sort_values("mean_rank", kind="stable")
