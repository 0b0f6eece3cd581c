"""What a review found, as tables."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from bench_core.checks.cases import Finding
from bench_core.contracts.claims import BOUND
from bench_core.referee.verdicts import Verdict
from bench_core.report.findings import reason_of
from bench_core.search.result import WorstCase
from bench_core.standings.one_learner import Standing


class ClaimResult(NamedTuple):
    """The search's verdict on a claim, unless a game of the field broke it."""

    claim: str
    verdict: Verdict
    ratio: float | None
    long_ratio: float | None
    where: str
    finding: str
    is_from_field: bool = False


@dataclass
class ReviewParts:
    """What each part of a review found."""

    learner: str
    setting: str
    folder: Path | None
    findings: list[Finding] = field(default_factory=list, repr=False)
    attack: WorstCase | None = field(default=None, repr=False)
    standing: Standing | None = field(default=None, repr=False)
    separation: WorstCase | None = field(default=None, repr=False)
    """The game on which it does worst beside its strongest rival."""
    omissions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list, repr=False)
    has_bad_input: bool = field(default=False, repr=False)
    claims_voided_by_tuning: list[str] = field(default_factory=list, repr=False)
    """The claims that apply to the learner as it was given, and not as it was tuned."""
    crashes: list[str] = field(default_factory=list, repr=False)
    """The traceback of each part in which bench itself crashed."""

    @property
    def checks(self) -> pd.DataFrame:
        """A row for each check of the code."""
        rows = [each[1:] for each in self.findings]
        return pd.DataFrame(rows, columns=["check", "status", "message"])

    @property
    def attacked(self) -> tuple[WorstCase, ...]:
        """What the search found for each claim."""
        return self.attack.claims if self.attack else ()

    @property
    def claim_results(self) -> list[ClaimResult]:
        rows = {}
        for each in self.attacked:
            found = each.verdict, each.ratio, each.long_ratio, each.where, each.finding
            rows[each.claim or BOUND] = ClaimResult(each.claim or BOUND, *found)
        for pair in self.standing.own_pairs if self.standing else ():
            for name in sorted(pair.broken_claims):
                if name not in rows or rows[name].verdict is not Verdict.VIOLATED:
                    broken, where = pair.claims.get(name, pair), pair.sequence
                    finding = f"violates it as {pair.learner} on {where}: {reason_of(broken)}"
                    rows[name] = ClaimResult(
                        name, Verdict.VIOLATED, broken.bound_ratio, None, where, finding, True
                    )
        return list(rows.values())

    @property
    def claims(self) -> pd.DataFrame:
        """A row for each claim: the search's verdict, unless a game of the field broke it."""
        table = pd.DataFrame(self.claim_results, columns=ClaimResult._fields)
        kinds = {"verdict": str, "ratio": float, "long_ratio": float}
        return table.drop(columns="is_from_field").astype(kinds)

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each learner and sequence. A learner that lost a repeat has no rank."""
        overview = self.standing.overview if self.standing else None
        rows = [
            (
                *(pair.learner, contest.title, pair.mean(contest.metric), contest.places.get(pair)),
                *(pair.interval(contest.metric), contest.metric, overview.tag_of(contest)),
                *(contest.is_adaptive, str(pair.verdict)),
            )
            for contest in (overview.contests if overview else ())
            for pair in contest.in_order()
            if overview
        ]
        columns = ["learner", "sequence", "value", "rank", "interval", "metric", "tag"]
        return pd.DataFrame(rows, columns=[*columns, "adaptive", "verdict"]).astype(
            {"rank": "Int64"}
        )

    @property
    def defeats(self) -> pd.DataFrame:
        """A row for each sequence on which it is beaten, with the best of those who beat it.

        Adversaries, which give each learner another game, are left out.
        """
        rows = [
            (
                *(each.contest.title, best.learner),
                *(pair.mean(each.contest.metric) for pair in (each.own, best)),
                *(len(each.rivals), str(each.conclusion(best))),
            )
            for each in (self.standing.defeats if self.standing else ())
            for best in each.rivals[:1]
        ]
        columns = ["sequence", "rival", "value", "rival_value", "beaten_by", "conclusion"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def has_failed(self) -> bool:
        """It failed a check, or a game of the search or of the field."""
        pairs = self.standing.own_pairs if self.standing else []
        return (
            any(each.status == "failed" for each in self.findings)
            or any(each.verdict is Verdict.FAILED for each in self.attacked)
            or any(Verdict.FAILED in pair.failures for pair in pairs)
        )

    @property
    def ok(self) -> bool:
        """Nothing failed, and no claim is violated or doubtful. Losing to a rival is no fault."""
        return not (
            self.has_failed
            or self.claims["verdict"].isin([Verdict.VIOLATED, Verdict.DOUBTFUL]).any()
        )
