"""The verdicts of pairs in words: how many repeats had each, and why."""

from collections.abc import Iterable
from typing import NamedTuple

from bench_core.referee.verdicts import Verdict
from bench_core.standings.pairs import Pair
from bench_core.text import printable


class PairFinding(NamedTuple):
    """The repeats of a pair that have one verdict."""

    learner: str
    sequence: str
    verdict: Verdict
    verdict_text: str
    reason: str


def findings_of(pair: Pair) -> list[PairFinding]:
    """The most urgent verdict of any repeat, and then any other fault."""
    worst, *others = pair.by_verdict
    return [_finding(pair, each) for each in (worst, *(v for v in others if v.is_fault))]


def _finding(pair: Pair, verdict: Verdict) -> PairFinding:
    """Its reason is that of the earliest violation, or else of the first repeat."""
    rows = pair.by_verdict[verdict]
    shown = min(rows, key=lambda row: row["first_violation"] or 0)
    reason = printable(shown["reason"] or "")
    if verdict.is_fault and any(row["reason"] != shown["reason"] for row in pair.rows):
        reason += f" (repeat {shown['repeat']})"
    count = f" ({len(rows)} of {len(pair.rows)})" if len(rows) < len(pair.rows) else ""
    return PairFinding(pair.learner, pair.sequence, verdict, verdict + count, reason)


def verdict_text(pair: Pair) -> str:
    return ", ".join(each.verdict_text for each in findings_of(pair))


def reason_of(pair: Pair) -> str:
    return findings_of(pair)[0].reason


def faults_in(pairs: Iterable[Pair]) -> list[PairFinding]:
    """Every violation, failure and timeout, the most urgent first."""
    found = [each for pair in pairs if pair.verdict.is_fault for each in findings_of(pair)]
    return sorted(found, key=lambda each: each.verdict.place())


def other_findings(pairs: Iterable[Pair], with_claims: Iterable[Pair]) -> list[PairFinding]:
    """Of the pairs with no fault; and of the claims that some pairs' own verdicts leave out."""
    return [findings_of(pair)[0] for pair in pairs if not pair.verdict.is_fault] + [
        findings_of(claim)[0]._replace(learner=f"{pair.learner} (claim {name})")
        for pair in with_claims
        for name, claim in pair.claims.items()
        if claim.verdict is not Verdict.HOLDS and reason_of(claim) != reason_of(pair)
    ]
