from pathlib import Path
from typing import Unpack

import numpy as np

import bench_core
from bench_core import Fraction, InputError, Layout, Positive, RecordedScores, Setup, counted


class ScoreTable(RecordedScores):
    """Your own scores, such as a forecast's absolute errors: a row per round.

    `score` names their column, if the file has several. A date column is an index. `alpha` is the
    target miss rate. Give `score_limit` if scores were known beforehand to lie between 0 and it.
    With `absolute`, the column holds signed errors, and their sizes are the scores. A row with no
    score is left out.
    """

    def __init__(
        self,
        setup: Setup,
        path: Path,
        score: str | None = None,
        alpha: Fraction = 0.1,
        score_limit: Positive | None = None,
        absolute: bool | None = None,
        **layout: Unpack[Layout],
    ) -> None:
        table = bench_core.read_table(path, **layout).in_time_order()
        names = table.data_columns() if score is None else [table.find(score)]
        if len(names) > 1:
            raise InputError(
                f"{table.file} has several columns of data: {', '.join(map(repr, names))}. "
                "Name one in `score`."
            )
        scores = table.numbers(names, allow_missing=True)
        if absolute is None and (is_negative := scores[:, 0] < 0).any():
            raise InputError(
                f"{table.cell(names[0], int(is_negative.argmax()))}: this score is negative. For "
                "signed errors and an interval on both sides, set `absolute` to true. For an "
                "upper limit alone, or for scores that may be negative, set it to false."
            )
        if not len(scores := scores[~np.isnan(scores[:, 0])]):
            raise InputError(f"{table.file}: column '{names[0]}' has no score in any row.")
        super().__init__(abs(scores) if absolute else scores, alpha, score_limit)
        what = f"{counted(len(scores), 'signed error' if absolute else 'score')} in '{names[0]}'"
        if skipped := len(table) - len(scores):
            what += f"; {counted(skipped, 'row')} with no score left out"
        self.read_as = table.read_as(what, *names, table.clock or "")
