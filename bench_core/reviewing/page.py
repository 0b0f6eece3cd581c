"""The pages of a review: a screenful for the terminal, and the whole of it."""

from bench_core.report.answer import seen_in_tuning
from bench_core.report.grids import Grid
from bench_core.report.page import FIGURE_HELP, Answer, Block, Page, Section, notes
from bench_core.reviewing import tables, wording
from bench_core.reviewing.figures import beside_rivals
from bench_core.reviewing.result import Review
from bench_core.standings.one_learner import Standing

_LEADERS_ON_SCREEN = 3
_ON_RATIOS = (
    "The ratio is the largest measured/bound that was found; for a rate, it is the constant that "
    "the rate needs. The search plays the learner as you gave it, and again as it was tuned, and "
    "the worse is shown. Finding nothing is not a proof."
)
_ON_RANKS = (
    "Ranks are among the learners that finished every sequence that this one did, and 1 is best. "
    "± is an approximate 95% interval that takes these sequences as a sample of others like them, "
    "so places whose intervals overlap may well change. Each learner that declares candidates was "
    "tuned once for all the sequences, on other seeds."
)
_ON_ADVERSARIES = (
    "An adversary answers each learner's own moves, so these are different games. They count "
    "toward no rank and no defeat."
)
_ON_DEFEATS = (
    "A defeat is `exact` where nothing is random, and `on-average` where the rival's expected "
    "result is better. With `usually` the rival wins most games, although a rare bad game may make "
    "it worse on average. On each sequence, the chance of a wrong defeat is at most 5%."
)
_TO_REPEAT = (
    "To play the field again: `bench run THIS_FOLDER --out OTHER`. `bench report THIS_FOLDER` "
    "draws every learner on every sequence."
)


def brief_page(review: Review) -> Page:
    grids, standing = [tables.claims_grid(review)], review.standing
    if standing:
        grids += [tables.ranks_grid(standing, _LEADERS_ON_SCREEN), tables.defeats_grid(standing)]
    blocks: list[Block | None] = [
        Section("", [Answer(review.summary)]),
        Section("", [f"Checks: {_tally_of_checks(review)}"]),
        *(Section("", [grid]) for grid in grids),
        _separation(review),
        *(_remarks(standing) if standing else ()),
    ]
    return Page(f"Review of {review.learner}", blocks, review.warnings)


def full_page(review: Review) -> Page:
    checks = Section(
        _tally_of_checks(review), [tables.checks_grid(review)], is_open=review.has_failed
    )
    blocks: list[Block | None] = [
        Answer(review.summary, is_alarming=not review.ok),
        Section("Is the code sound?", [checks], "code", "Code"),
        Section("Is each claim true?", _claims(review), "claims", "Claims"),
        *(_field(review, review.standing) if review.standing else ()),
    ]
    own = review.standing.learner if review.standing else ""
    return Page(f"Review of {review.learner}", blocks, review.warnings, marked=own)


def _claims(review: Review) -> list[Block]:
    if not review.claim_results:
        return ["No claim was attacked."]
    games = {
        each.claim: each for each in review.attacked if each.is_fault or each.ratio is not None
    }
    blocks: list[Block] = [tables.claims_grid(review), *notes(_ON_RATIOS)]
    for each in review.claim_results:
        blocks.append(f"`{each.claim}`: it {each.finding}.")
        blocks += [games[each.claim].drawing()] if each.claim in games else []
    return blocks


def _field(review: Review, standing: Standing) -> list[Section]:
    adversaries = tables.results_grid(standing, standing.adversaries, "Adversaries")
    results = [standing.contests, *standing.by_other_quantities.values()]
    defeats = tables.defeats_grid(standing)
    field = [
        _titled(tables.ranks_grid(standing), _ON_RANKS, seen_in_tuning(standing.overview)),
        *(_titled(tables.results_grid(standing, each, "Each sequence")) for each in results),
        _titled(adversaries, _ON_ADVERSARIES),
        FIGURE_HELP,
        *beside_rivals(standing),
    ]
    beaten = [
        defeats if defeats.rows else "On no sequence was a rival shown to be better.",
        *notes(_ON_DEFEATS),
        _separation(review),
        review.separation.drawing() if review.separation else None,
    ]
    costs = [*_remarks(standing), _titled(tables.tuning_grid(standing)), *notes(_TO_REPEAT)]
    question = "How much do its parameters matter, and what does it cost?"
    return [
        Section("Where does it stand?", field, "field", "Field"),
        Section("Where is it beaten?", beaten, "defeats", "Defeats"),
        Section(question, costs, "parameters", "Parameters and cost"),
    ]


def _titled(grid: Grid, *remarks: str | None) -> Section | None:
    return Section(grid.title, [grid, *notes(*remarks)]) if grid.rows else None


def _tally_of_checks(review: Review) -> str:
    counts = review.checks["status"].value_counts()
    return f"{', '.join(f'{count} {status}' for status, count in counts.items())}."


def _separation(review: Review) -> str | None:
    if not (found := review.separation):
        return None
    return f"On the game that most separates it from its strongest rival, it {found.finding}."


def _remarks(standing: Standing) -> list[str | None]:
    return [wording.on_tuning(standing), wording.on_cost(standing)]
