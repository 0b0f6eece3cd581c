"""All the files of a suite's report: the page, its figures and its tables."""

from collections import defaultdict
from typing import NamedTuple

from bench_core.registry import hooks
from bench_core.report import definitions, tables
from bench_core.report.answer import answer, faults
from bench_core.report.drawings import Drawing
from bench_core.report.figure_files import FigureFiles
from bench_core.report.gallery import MOST_DRAWN, MOST_LEARNERS, Gallery
from bench_core.report.grids import Grid, csv_file
from bench_core.report.latex import latex_tables
from bench_core.report.overview import Overview
from bench_core.report.page import render
from bench_core.report.rankings import Contest
from bench_core.report.sweeps import sequence_sweeps
from bench_core.store.folder import Folder


class Section(NamedTuple):
    title: str
    drawings: list[Drawing]
    grid: Grid | None
    about: str = ""
    facts: str = ""
    notes: tuple[str, ...] = ()
    claims: Grid | None = None


class Badge(NamedTuple):
    """How a table shows a learner."""

    colour: str
    theorem: int
    """Its place among the learners' statements."""


def write_files(overview: Overview, folder: Folder, figures: FigureFiles) -> None:
    """The page, the tables and the figures, into a locked folder."""
    gallery = Gallery(overview)
    sections = _contest_sections(overview, gallery), _sweep_sections(overview, gallery)
    drawn = figures.write(
        gallery.drawings, lambda: folder.write(_texts(overview, gallery, *sections))
    )
    folder.remove_stale(["figures/*"], kept=drawn)


def _texts(
    overview: Overview, gallery: Gallery, contests: list[Section], sweeps: list[Section]
) -> dict[str, bytes]:
    """The page and the tables, by their paths in the results folder."""
    results = overview.results
    ranking = tables.ranking_grid(overview)
    places = {name: place for place, name in enumerate(results.manifest["learners"])}
    labels = defaultdict(list)
    for pair in overview.pairs:
        labels[pair.first("learner")].append(pair.first("learner_label") and pair.learner)
    page = render(
        "report.html",
        overview=overview,
        answer=answer(overview),
        fault_lines=faults(overview),
        faults=tables.reasons_grid("Violations and failures", overview.faults),
        ranking=ranking,
        verdicts=tables.verdicts_grid(overview),
        reasons=tables.reasons_grid(
            "Reasons for skips and verdicts",
            [*overview.other_findings, *tables.claim_findings(overview.pairs)],
        ),
        contests=contests,
        sweeps=sweeps,
        badges={
            pair.learner: Badge(gallery.looks[pair.learner].colour, places[pair.first("learner")])
            for pair in overview.pairs
        },
        labels={name: list(dict.fromkeys(filter(None, given))) for name, given in labels.items()},
        extras=hooks.call("bench_report_section", results=results),
    )
    grids = [ranking, *(section.grid for section in (*contests, *sweeps))]
    grids += [section.claims for section in contests]
    filled = [grid for grid in grids if grid and grid.rows]
    return {
        "report.html": page,
        "tables/summary.csv": csv_file(tables.summary_frame(overview)),
        "tables/summary.md": "\n".join(grid.markdown() for grid in filled).encode(),
        "tables/summary.tex": latex_tables(filled).encode(),
    }


def _contest_sections(overview: Overview, gallery: Gallery) -> list[Section]:
    longest = {
        (pair.first("sequence"), pair.first("sequence_params"), contest.setting): contest
        for contest in sorted(overview.contests, key=lambda c: c.pairs[0].first("horizon") or 0)
        for pair in contest.pairs[:1]
    }
    drawn = [contest for contest in overview.contests if contest in longest.values()]
    sections, manifest = [], overview.results.manifest
    for contest in overview.contests:
        about = manifest["sequences"][contest.pairs[0].first("sequence")].partition("\n\n")[0]
        facts = f"{definitions.sizes(contest)} {definitions.parameters(contest, manifest)}"
        facts = f"{tables.read_as(contest)} {facts}".strip()
        columns = " ".join(definitions.column_definitions(contest))
        notes = [*tables.notes(contest), columns, *_caveats(contest)]
        if contest in drawn[MOST_DRAWN:]:
            notes.append(f"Only the first {MOST_DRAWN} sequences are drawn.")
        drawings = gallery.of_contest(contest) if contest in drawn[:MOST_DRAWN] else []
        grid = tables.contest_grid(contest, in_full=True)
        claims, said = tables.claims_grid(contest.in_order()), tuple(filter(None, notes))
        sections.append(Section(grid.title, drawings, grid, about, facts, said, claims))
    return sections


def _caveats(contest: Contest) -> list[str]:
    caveats = []
    if len(contest.ranked) > 1 and contest.repeats == 1 and not contest.can_tell:
        caveats.append("With one repeat, no difference can be tested.")
    if len(contest.pairs) > MOST_LEARNERS:
        caveats.append(f"The best {MOST_LEARNERS} learners are drawn.")
    return caveats


def _sweep_sections(overview: Overview, gallery: Gallery) -> list[Section]:
    sections = []
    for place, sweep in enumerate(sequence_sweeps(overview.contests)):
        grid = tables.rates_grid(sweep) if sweep.is_size else None
        drawings = gallery.of_sweep(sweep) if place < MOST_DRAWN else []
        if grid or drawings:
            title = grid.title if grid else f"{sweep.title}, by {sweep.parameter}"
            sections.append(Section(title, drawings, grid))
    return sections
