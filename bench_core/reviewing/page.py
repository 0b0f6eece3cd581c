"""A review's page and files, and its screenful for the terminal."""

from bench_core.report.drawings import Axis, Drawing, Mark, Panel
from bench_core.report.figures import band_of
from bench_core.report.latex import latex_tables
from bench_core.report.looks import BLACK, Look, looks_after
from bench_core.report.page import render
from bench_core.report.rankings import Contest
from bench_core.report.screen import Screen
from bench_core.reviewing import tables, wording
from bench_core.reviewing.result import Review
from bench_core.reviewing.standing import Standing
from bench_core.search.result import WorstCase
from bench_core.store.folder import Folder
from bench_core.suite.recipe import recipe_of_game
from bench_core.text import words

FILE = "review.html"
FILES = (FILE, "games/*", "tables/review.*")
_LEADERS_ON_SCREEN = 3


def is_whole(folder: Folder) -> bool:
    """Whether the folder has the page of a review that ran to its end."""
    return (folder.path / FILE).is_file() and not folder.manifest.get("is_interrupted")


def save(review: Review, folder: Folder, is_whole: bool) -> None:
    with folder.locked():
        folder.write(files := _files(review, folder))
        folder.remove_stale(FILES, kept=files)
        folder.describe(is_interrupted=not is_whole)


def _files(review: Review, folder: Folder) -> dict[str, bytes]:
    standing, files = review.standing, dict[str, bytes]()
    shown = [each for each in (review.attack.claims if review.attack else ()) if _has_game(each)]
    games = {f"claim-{each.claim}": each for each in shown if each.is_fault}
    games |= {"rival": review.separation} if review.separation else {}
    for stem, found in games.items():
        files[f"games/{stem}.csv"] = found.sequence.to_csv(index=False).encode()
        game = {**found.replay, "path": f"{stem}.csv"} if "path" in found.replay else found.replay
        suite = f"games/{stem}.toml"
        files |= recipe_of_game(suite, found.players, game, found.suite_keys, folder.has_room)
    parts, further = {}, []
    if standing:
        for contests in standing.by_other_quantities.values():
            further.append(tables.results_grid(standing, contests, "Each sequence"))
        parts = {
            "ranks": tables.ranks_grid(standing),
            "results": tables.results_grid(standing, standing.contests, "Each sequence"),
            "adversaries": tables.results_grid(standing, standing.adversaries, "Adversaries"),
            "defeats": tables.defeats_grid(standing),
            "tuning": tables.tuning_grid(standing),
        }
        grids = [each for each in (*parts.values(), *further) if each.rows]
        files["tables/review.md"] = "\n".join(each.markdown() for each in grids).encode()
        files["tables/review.tex"] = latex_tables(grids).encode()
    files[FILE] = render(
        "review.html",
        review=review,
        checks=tables.checks_grid(review),
        claims=tables.claims_grid(review),
        findings=review.claims.to_dict("records"),
        witnesses={each.claim: each.drawing() for each in shown},
        grids=parts,
        further=further,
        curves=_curves(standing) if standing else [],
        remarks=_remarks(standing) if standing else [],
        seen=standing.overview.seen_in_tuning if standing else None,
    )
    return files


def _has_game(found: WorstCase) -> bool:
    return found.is_fault or found.ratio is not None


def _remarks(standing: Standing) -> list[str]:
    return list(filter(None, [wording.on_tuning(standing), wording.on_cost(standing)]))


def _curves(standing: Standing) -> list[Drawing]:
    """On each sequence: the learner, the best there, and the nearest on either side of it."""
    shown = {contest: _neighbours(standing, contest) for contest in standing.contests}
    drawings, contests, looks = [], list(shown), dict[str, Look]()
    for start in range(0, len(contests), 3):  # so that no figure has more rivals than colours
        group = contests[start : start + 3]
        rivals = dict.fromkeys(n for each in group for n in shown[each] if n != standing.learner)
        looks |= looks_after(looks, list(rivals))
        own = {standing.learner: Look(BLACK)}
        panels = [_panel(standing, each, shown[each], looks | own) for each in group]
        note = "Means over the repeats. The learner is the thick line."
        drawings.append(Drawing("Beside its nearest and best rivals", panels, note))
    return drawings


def _neighbours(standing: Standing, contest: Contest) -> list[str]:
    names = [pair.learner for pair in contest.ranked]
    place = names.index(standing.learner)
    return list(dict.fromkeys([standing.learner, names[0], *names[max(place - 1, 0) : place + 2]]))


def _panel(standing: Standing, contest: Contest, names: list[str], looks: dict[str, Look]) -> Panel:
    own = standing.pair_in(contest)
    assert own
    quantity = contest.metric if own.curve(contest.metric) else contest.view.curves[0]
    marks = []
    for name in names:
        if (pair := standing.pair_in(contest, name)) and (curve := pair.curve(quantity)):
            is_own, look = name == standing.learner, Look(looks[name].colour)
            band = band_of(curve.samples, False) if is_own else None
            size = 2.6 if is_own else 1.4
            marks.append(Mark("line", curve.rounds, curve.mean, name, look, size=size, band=band))
    up = Axis(words(quantity), is_log=contest.view.quantity(quantity).tends_to_zero)
    thinned = [each.thinned() for each in marks]
    return Panel(Axis(contest.view.curves_count), up, thinned, contest.title)


def print_review(review: Review) -> None:
    screen = Screen()
    screen.say(f"Review of {review.learner}", "bold")
    for sentence in review.summary:
        screen.say(sentence)
    counts = review.checks["status"].value_counts()
    screen.say(f"\nChecks: {', '.join(f'{n} {status}' for status, n in counts.items())}.")
    grids = [tables.claims_grid(review)]
    if standing := review.standing:
        grids += [tables.ranks_grid(standing, _LEADERS_ON_SCREEN), tables.defeats_grid(standing)]
    for grid in (each for each in grids if each.rows):
        screen.say()
        screen.show(grid)
    screen.say()
    if found := review.separation:
        screen.say(f"On the game that most separates them, it {found.finding}.")
    for remark in _remarks(standing) if standing else ():
        screen.say(remark)
