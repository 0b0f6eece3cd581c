"""What a review found, as tables."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from bench_core.checks.cases import Finding
from bench_core.contracts.claims import BOUND
from bench_core.report.pairs import records
from bench_core.reviewing.standing import Standing, kind_of
from bench_core.search.result import WorstCase

_PARTS = ("checks", "claims", "standings", "defeats")


@dataclass
class Review:
    """One learner's review. A part that could not be done is empty, and `omissions` says why."""

    learner: str
    setting: str
    folder: Path | None
    findings: list[Finding] = field(default_factory=list, repr=False)
    attack: WorstCase | None = field(default=None, repr=False)
    standing: Standing | None = field(default=None, repr=False)
    separation: WorstCase | None = field(default=None, repr=False)
    """The game on which it does worst beside its strongest rival."""
    omissions: list[str] = field(default_factory=list)
    has_bad_input: bool = field(default=False, repr=False)
    lost_in_tuning: list[str] = field(default_factory=list, repr=False)
    """The claims that apply to the learner as it was given, and not as it was tuned."""
    crashes: list[str] = field(default_factory=list, repr=False)
    """The traceback of each part in which bench itself crashed."""

    @property
    def checks(self) -> pd.DataFrame:
        """A row for each check of the code."""
        rows = [each[1:] for each in self.findings]
        return pd.DataFrame(rows, columns=["check", "status", "message"])

    @property
    def claims(self) -> pd.DataFrame:
        """A row for each claim: the search's verdict, unless a game of the field broke it."""
        rows = {
            each.claim or BOUND: (
                each.verdict,
                each.ratio,
                each.long_ratio,
                each.where,
                each.finding,
            )
            for each in (self.attack.claims if self.attack else ())
        }
        for pair in self.standing.overview.pairs if self.standing else ():
            is_own = self.standing and pair.learner == self.standing.learner
            for name in sorted(pair.broken_claims) if is_own else ():
                broken = pair.claims.get(name, pair)
                if rows.get(name, ("",))[0] != "violated":
                    finding = f"violates it as {pair.learner} on {pair.sequence}: {broken.reason}"
                    rows[name] = "violated", broken.bound_ratio, None, pair.sequence, finding
        columns = ["claim", "verdict", "ratio", "long_ratio", "where", "finding"]
        table = pd.DataFrame([(name, *row) for name, row in rows.items()], columns=columns)
        return table.astype({"ratio": float, "long_ratio": float})

    @property
    def standings(self) -> pd.DataFrame:
        """A row for each learner and sequence. A learner that lost a repeat has no rank."""
        overview = self.standing.overview if self.standing else None
        rows = [
            (
                *(pair.learner, contest.title, pair.mean(contest.metric), contest.places.get(pair)),
                *(pair.interval(contest.metric), contest.metric, kind_of(contest, overview)),
                *(contest.is_adaptive, pair.verdict),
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
        faults = self.standing.own_faults("failed") if self.standing else []
        is_fatal = bool(self.attack and self.attack.verdict == "failed")
        return is_fatal or bool(faults) or any(each.status == "failed" for each in self.findings)

    @property
    def ok(self) -> bool:
        """Nothing failed, and no claim is violated or doubtful. Losing to a rival is no fault."""
        return not (self.has_failed or self.claims["verdict"].isin(["violated", "doubtful"]).any())

    @property
    def summary(self) -> list[str]:
        """The sentences that the page opens with, bad news first."""
        from bench_core.reviewing.wording import summary

        return summary(self)

    def as_dict(self) -> dict[str, Any]:
        tables = {name: records(getattr(self, name)) for name in _PARTS}
        about = {"learner": self.learner, "setting": self.setting, "ok": self.ok}
        apart = {"separation": self.separation.as_dict()} if self.separation else {}
        return about | {"summary": self.summary, "omissions": self.omissions} | tables | apart
