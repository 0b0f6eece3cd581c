"""The files of a review: its page, its tables and the games that it found."""

from bench_core.report import html, latex, markdown
from bench_core.reviewing.page import full_page
from bench_core.reviewing.result import Review
from bench_core.store.folder import Folder
from bench_core.suite.recipe import recipe_of_game

PAGE = "review.html"
FILES = (PAGE, "games/*", "tables/review.*")


def is_whole(folder: Folder) -> bool:
    """Whether the folder has the page of a review that ran to its end."""
    return (folder.path / PAGE).is_file() and not folder.manifest.get("is_interrupted")


def save(review: Review, folder: Folder, is_whole: bool) -> None:
    with folder.locked():
        files = _games(review, folder) | {PAGE: html.render(page := full_page(review))}
        if review.standing:
            files["tables/review.md"] = markdown.render(page)
            files["tables/review.tex"] = latex.render(page)
        folder.write(files)
        folder.remove_stale(FILES, kept=files)
        folder.describe(is_interrupted=not is_whole, warnings=review.warnings)


def _games(review: Review, folder: Folder) -> dict[str, bytes]:
    games = {f"claim-{each.claim}": each for each in review.attacked if each.is_fault}
    games |= {"rival": review.separation} if review.separation else {}
    files = {}
    for stem, found in games.items():
        files[f"games/{stem}.csv"] = found.sequence.to_csv(index=False).encode()
        game = {**found.replay, "path": f"{stem}.csv"} if "path" in found.replay else found.replay
        suite = f"games/{stem}.toml"
        files |= recipe_of_game(suite, found.players, game, found.suite_keys, folder.has_room)
    return files
