"""A suite's results on standard output."""

import json
from collections import defaultdict
from functools import cache
from typing import Any

import pandas as pd

from bench_core.registry import catalogue
from bench_core.report.answer import answer
from bench_core.report.grids import csv_text
from bench_core.report.leads import APPROXIMATE
from bench_core.report.overview import Overview
from bench_core.report.pairs import Pair, PairVerdict, records
from bench_core.report.screen import Screen
from bench_core.report.sweeps import sequence_sweeps
from bench_core.report.tables import (
    claim_findings,
    claims_grid,
    contest_grid,
    notes,
    rates_grid,
    read_as,
)
from bench_core.text import counted


def print_results(overview: Overview, form: str) -> None:
    if form != "table":
        print_frame(overview.results.runs, form)
        return
    screen = Screen()
    for contest in overview.contests:
        if line := read_as(contest):
            screen.say(line)
        screen.show(contest_grid(contest))
        for note in notes(contest):
            screen.say(note, "dim")
        screen.say()
        if telling := [pair for pair in contest.in_order() if _has_news(pair)]:
            screen.show(claims_grid(telling))
            screen.say()
    if any(
        each.repeats > 1 and not (each.is_fixed or each.is_estimated) for each in overview.contests
    ):
        screen.say(APPROXIMATE, "dim")
    for sweep in sequence_sweeps(overview.contests):
        if sweep.is_size:
            screen.show(rates_grid(sweep))
            screen.say()
    for line in _reasons(
        [*overview.other_findings, *claim_findings([*filter(_has_news, overview.pairs)])]
    ):
        screen.say(line, "dim")
    for each in overview.faults:
        screen.say(f"{each.verdict_text}: {each.learner} on {each.sequence}: {each.reason}", "red")
    if any(pair.reason for pair in overview.pairs):
        screen.say()
    screen.say(overview.question, "bold")
    for sentence in answer(overview):
        screen.say(sentence)


def _has_news(pair: Pair) -> bool:
    """A built-in's further claims are left to the page, unless one is broken."""
    is_built_in = pair.first("learner") in _built_in()
    return bool(pair.claims and (pair.broken_claims or not is_built_in))


@cache
def _built_in() -> set[str]:
    return {
        each.name for each in catalogue.entries("learners") if each.distribution == "regret-bench"
    }


def _reasons(findings: list[PairVerdict]) -> list[str]:
    groups = defaultdict(list)
    for each in findings:
        if each.reason:
            groups[each.verdict, each.reason].append(each)
    return [
        f"{verdict}: {first.learner} on {first.sequence}"
        + (f" and {counted(len(others), 'other pair')}" if others else "")
        + f": {reason}"
        for (verdict, reason), (first, *others) in groups.items()
    ]


def print_frame(frame: pd.DataFrame, form: str) -> None:
    """As CSV, or as a JSON array with parameters as objects and missing values as null."""
    if form == "csv":
        print(csv_text(frame), end="")
        return
    rows = [{k: _json_value(k, value) for k, value in row.items()} for row in records(frame)]
    print("[" + ",\n ".join(json.dumps(row, allow_nan=False) for row in rows) + "]")


def _json_value(column: str, value: Any) -> Any:
    if column in ("learner_params", "sequence_params"):
        return json.loads(value)
    return None if value in (float("inf"), float("-inf")) else value
