"""A suite's results as a whole: the faults, and the overall ranking."""

from collections import Counter, defaultdict
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from bench_core.report.pairs import FAULTS, VERDICTS, Pair, PairVerdict, pairs_of
from bench_core.report.rankings import Contest, contests_of
from bench_core.report.twins import same_games
from bench_core.standings.duels import Conclusion
from bench_core.store.results import StoredResults
from bench_core.text import listed, printable, words


class Standing(NamedTuple):
    learner: str
    played: int
    mean_rank: float
    firsts: int
    beaten: int
    """The number of sequences on which some rival is ahead of it."""
    surely_beaten: int
    """Those of them where that is so exactly or on average, and not only in most games."""


class Overview:
    def __init__(self, results: StoredResults) -> None:
        self.results = results
        self.suite = results.manifest["suite"]
        self.question = printable(self.suite["question"] or f"Results of {self.suite['name']}")

    @cached_property
    def pairs(self) -> list[Pair]:
        return pairs_of(self.results)

    @cached_property
    def contests(self) -> list[Contest]:
        return contests_of(self.pairs, self.suite["rank_by"])

    @cached_property
    def learners(self) -> list[str]:
        return list(dict.fromkeys(pair.learner for pair in self.pairs))

    @cached_property
    def faults(self) -> list[PairVerdict]:
        found = [each for pair in self.pairs for each in pair.findings if each.verdict in FAULTS]
        return sorted(found, key=lambda each: VERDICTS.index(each.verdict))

    @cached_property
    def refuted(self) -> set[str]:
        """The learners that broke a claim on some sequence."""
        return {pair.learner for pair in self.pairs if pair.broken_claims}

    def why_no_winner(self, contest: Contest) -> str | None:
        """What a contest's leader did that spoils its lead, if anything."""
        for pair in contest.leaders:
            if pair.learner in self.refuted:
                return "broke a claim"
            if pair.excesses:
                return f"rests on its {words(pair.excesses[0])}"
        return None

    @cached_property
    def pairs_within_bounds(self) -> list[Pair]:
        """Those that kept to a bound which says something."""
        held = [pair for pair in self.pairs if pair.verdict == "holds" and pair.bound_ratio > 0]
        return [pair for pair in held if not pair.bound_is_trivial]

    @cached_property
    def other_findings(self) -> list[PairVerdict]:
        """Of the pairs that have no fault."""
        return [pair.findings[0] for pair in self.pairs if pair.verdict not in FAULTS]

    @cached_property
    def ranked_comparisons(self) -> list[Contest]:
        """The contests in which more than one learner is ranked."""
        return [contest for contest in self.contests if len(contest.ranked) > 1]

    @cached_property
    def standings(self) -> list[Standing]:
        """Ranks over different sequences do not compare, so those who played most come first."""
        ranks, beaten, surely = defaultdict(list), Counter[str](), Counter[str]()
        for contest in self.ranked_comparisons:
            for pair, rank in contest.places.items():
                ranks[pair.learner].append(rank)
            lost = [each for each in contest.duels if each.conclusion is not Conclusion.NONE]
            beaten.update({each.worse.learner for each in lost})
            surely.update({e.worse.learner for e in lost if e.conclusion is not Conclusion.USUALLY})
        standings = (
            Standing(learner, len(own), fmean(own), own.count(1), beaten[learner], surely[learner])
            for learner, own in ranks.items()
        )
        return sorted(standings, key=lambda each: (-each.played, each.mean_rank, -each.firsts))

    @cached_property
    def twins(self) -> list[str]:
        """A warning for each group of sequences that turned out to be one game."""
        return [
            f"{listed([contest.title for contest in group])} may be the same game: every learner "
            "has the same results on them at every checkpoint, so a ranking counts them twice."
            for group in same_games(self.contests)
        ]

    @property
    def seen_in_tuning(self) -> str | None:
        records = self.results.manifest.get("tuning")
        if not (fixed := records and records[0]["fixed_data"]):
            return None
        return (
            f"The data of {listed(fixed)} are fixed, so the tuned learners' choices have seen them."
        )

    @property
    def is_whole(self) -> bool:
        return bool(len(self.results.runs) >= self.results.manifest["planned_runs"])

    @property
    def description(self) -> str:
        """The suite's own words, if what they describe was played, and went as it should."""
        applies = self.suite.get("is_as_written", True) and self.is_whole and not self.faults
        return str(self.suite["description"]) if applies else ""
