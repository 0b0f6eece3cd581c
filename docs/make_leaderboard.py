"""Plays every standard set, and writes leaderboard.md. Its runs are kept in results/."""

import warnings
from dataclasses import replace
from pathlib import Path

from bench_core import run_suite
from bench_core.registry import catalogue
from bench_core.report import markdown
from bench_core.report.grids import Grid
from bench_core.standings.contests import Contest
from bench_core.standings.overview import Overview
from bench_core.standings.places import places_on

PAGE = Path(__file__).with_name("leaderboard.md")
OPENING = """# Leaderboard

Which learner to pick for which data. `python docs/make_leaderboard.py` writes this page from the
[standard sets](review.md#the-standard-sets). Each row gives the three best mean ranks, among the
learners that finished all of that row's sequences. Parameters were tuned once for the whole set,
on other seeds. Adversaries that answer each learner are left out.

A rank ignores how large a difference is. Greedy learners rank well since most of these sequences
are easy, and can lose heavily on the rest. So the last row of each table names the learners whose
worst rank is best. With so few sequences, neighbours may well change places. Coverage is ranked
by the miss rate, with those whose sets are often infinite or empty last, so look at the widths too.
A setting with one learner has no table.
"""


def row(title: str, contests: list[Contest]) -> dict[str, str]:
    best = [f"{name}: {mean:.1f}" for name, mean in places_on(contests)["mean_rank"][:3].items()]
    return {"data": title, **dict(zip(("first", "second", "third"), best, strict=False))}


def section(suite: str) -> str:
    setting = suite.removeprefix("standard-")
    overview = Overview(run_suite(suite, out=Path("results", suite), progress=True))
    if overview.faulty:
        raise SystemExit(f"{suite} has a fault: {overview.faulty[0].learner}")
    played = [each for each in overview.contests if not each.is_adaptive]
    # Learners of other settings play some of these sequences too, but are told more, or less.
    names = {p.learner for c in played for p in c.pairs if p.first("setting") == setting}
    if len(names) < 2:
        return ""
    among = (replace(c, pairs=[p for p in c.pairs if p.learner in names]) for c in played)
    contests = [each for each in among if each.pairs]
    everywhere = list(places_on(contests).index)
    alike = [replace(c, pairs=[p for p in c.pairs if p.learner in everywhere]) for c in contests]
    kinds = dict.fromkeys(overview.tag_of(each) for each in contests)
    rows = [row(f"all {len(contests)} sequences", alike)]
    rows += [row(k, [c for c in contests if overview.tag_of(c) == k]) for k in kinds]
    worst = {
        name: max(rank for c in alike for pair, rank in c.places.items() if pair.learner == name)
        for name in everywhere
    }
    safest = [f"{name}: {worst[name]}" for name in sorted(worst, key=worst.__getitem__)[:3]]
    rows.append(
        {"data": "worst rank", **dict(zip(("first", "second", "third"), safest, strict=False))}
    )
    return markdown.table(Grid(f"{setting}, by {contests[0].metric.replace('_', ' ')}", rows))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    names = [
        each.name for each in catalogue.entries("suites") if each.distribution == "regret-bench"
    ]
    sections = [section(name) for name in names if name.startswith("standard-")]
    PAGE.write_text("\n".join([OPENING, *filter(None, sections)]), encoding="utf-8")
