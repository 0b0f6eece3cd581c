"""The page of `bench compare`."""

from typing import Any

import pandas as pd

from bench_core.report.grids import Grid
from bench_core.report.page import Answer, Page, Section
from bench_core.standings.duels import Conclusion
from bench_core.text import Number, counted, number


def comparison_page(table: pd.DataFrame) -> Page:
    """From the frame that `compare` returns."""
    rows = [
        {
            "learner": row["learner"],
            "sequence": row["sequence"],
            "metric": _text(row["metric"]),
            "old": number(row["old"]),
            "new": number(row["new"]),
            "change": row["change"],
            "conclusion": "" if row["conclusion"] == Conclusion.NONE else row["conclusion"],
            "p": number(row["p_value"], 2),
            "verdict": " → ".join(
                dict.fromkeys(filter(None, map(_text, (row["old_verdict"], row["new_verdict"]))))
            ),
            "claims": row["claims"],
            "time": _speed(row["new_seconds"] / row["old_seconds"]),
            "regression": "yes" if row["regression"] else "",
        }
        for row in table.sort_values("regression", ascending=False, kind="stable").to_dict(
            "records"
        )
    ]
    count = counted(int(table["regression"].sum()), "regression")
    sentences = [
        "A regression is a new violation or failure, or a result that is worse: exactly, on "
        "average, or usually, which means in most of the games that changed.",
        "Times vary between identical runs, so they never count as one.",
    ]
    if (table["change"] == "not significant").any():
        sentences.insert(1, "Where a change is not significant, more repeats may show one.")
    title = f"{count} in {counted(len(table), 'pair')}."
    return Page(title, [Section("", [Grid("", rows)]), Answer(sentences)])


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _speed(ratio: float) -> str:
    return Number(f"×{ratio:.2f}", ratio) if ratio > 0 else ""
