"""A whole search: its lanes in their order, and one answer from all that they found."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bench_core.errors import InputError
from bench_core.referee.verdicts import Verdict
from bench_core.search.growth import Ladder
from bench_core.search.lane import Found, run_lane
from bench_core.search.request import Lane, Request
from bench_core.search.result import WorstCase
from bench_core.search.trials import is_misread

Progress = Callable[[float], None]
Runner = Callable[[Sequence[Lane], Progress], dict[int, Found]]
"""Carries lanes out. It may leave out any that an earlier one has made needless."""
_FIRST_LOOKS = 0.1
"""Their share of the progress."""


def is_needless(place: int, lanes: Sequence[Lane], found: dict[int, Found]) -> bool:
    """An earlier lane broke the same claim, or made the learner fail.

    Once a rate is doubtful at the default parameters, it need not be tried at others.
    """
    is_spare = lanes[place].part == "parameters"
    return any(
        (each.worst.is_fault or (is_spare and each.worst.verdict is Verdict.DOUBTFUL))
        and (each.worst.verdict is Verdict.FAILED or lanes[other].claim == lanes[place].claim)
        and not is_needless(other, lanes, found)
        for other, each in found.items()
        if other < place
    )


def in_this_process(lanes: Sequence[Lane], progress: Progress) -> dict[int, Found]:
    found: dict[int, Found] = {}
    for place, lane in enumerate(lanes):
        if not is_needless(place, lanes, found):
            found[place] = run_lane(lane, lambda s: progress((place + min(s, 1)) / len(lanes)))  # noqa: B023
    return found


def search(
    request: Request, run: Runner = in_this_process, jobs: int = 1, progress: Progress | None = None
) -> WorstCase:
    """The most urgent finding, with that of every claim in its `claims`."""
    by_claim: dict[str | None, list[Found]] = {}

    def carry_out(lanes: Sequence[Lane], start: float, share: float) -> None:
        found = run(lanes, lambda done: progress(start + share * done) if progress else None)
        for place in sorted(found):
            if not is_needless(place, lanes, found):
                by_claim.setdefault(lanes[place].claim, []).append(found[place])

    carry_out(request.first_looks(), 0, _FIRST_LOOKS)
    if all(first.worst.verdict is not Verdict.FAILED for (first,) in by_claim.values()):
        lanes = [
            lane
            for claim, (first,) in by_claim.items()
            if (applicable := first.applicable) and applicable.parts
            if applicable.applies or claim == request.claims[0]
            for lane in request.lanes(claim, applicable, jobs)
        ]
        carry_out(lanes, _FIRST_LOOKS, 1 - _FIRST_LOOKS)
    claims = [_merged(each) for each in by_claim.values()]
    stated = [each for each in claims if each.verdict != Verdict.NO_BOUND]
    worst = min(stated or claims, key=_urgency)
    if worst.outcome.status == "skipped":
        raise InputError(
            f"'{worst.outcome.learner}' cannot play these games: {worst.outcome.reason}"
        )
    return replace(worst, tried=sum(each.tried for each in claims), claims=tuple(stated))


def worse_of(first: WorstCase, second: WorstCase) -> WorstCase:
    """Of two searches on the same claims: for each claim the more urgent finding, or the nearer."""

    def order(found: WorstCase) -> tuple[int, float]:
        return _urgency(found), 0.0 if found.is_fault else -(found.ratio or 0)

    both = [*first.claims, *second.claims]
    claims = (
        min((e for e in both if e.claim == name), key=order)
        for name in dict.fromkeys(each.claim for each in both)
    )
    return replace(min(first, second, key=_urgency), claims=tuple(claims))


def _urgency(found: WorstCase) -> int:
    return found.verdict.place()


def _merged(lanes: Sequence[Found]) -> WorstCase:
    """One claim's. Its first look comes first."""
    best, all_found = max(lanes, key=lambda each: each.rank).worst, [each.worst for each in lanes]
    tried = sum(each.tried for each in all_found)
    if best.is_fault or is_misread(best.outcome):
        return replace(best, tried=tried)
    grids = [each.worst.grid for each in lanes if not each.is_aside]
    long_ratios = [each.long_ratio for each in all_found if each.long_ratio is not None]
    return replace(
        best,
        tried=tried,
        long_ratio=max(long_ratios, default=None),
        grid=grids[0] if all(grids) else None,
        ladders=_shown([ladder for each in all_found for ladder in each.ladders]),
        breakdowns=tuple(each for found in all_found for each in found.breakdowns),
        lock_in=next((each.lock_in for each in all_found if each.lock_in), None),
        better_setting=all_found[0].better_setting,
    )


def _shown(ladders: list[Ladder]) -> tuple[Ladder, ...]:
    """Games grow longer with the scale and the delay, so those would echo a rising horizon."""
    if any(each.along == "horizon" and each.is_rising for each in ladders):
        return tuple(e for e in ladders if e.along in ("horizon", "size") or e.is_rising)
    return tuple(ladders)
