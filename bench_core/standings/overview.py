"""A suite's results as a whole: its pairs, its contests, and the places over all of them."""

from collections import Counter
from functools import cached_property

import pandas as pd

from bench_core.referee.verdicts import Verdict
from bench_core.standings.contests import Contest, contests_of
from bench_core.standings.duels import Conclusion
from bench_core.standings.duplicates import same_games
from bench_core.standings.pairs import Pair, pairs_of
from bench_core.standings.places import places_on, rank_table
from bench_core.store.results import StoredResults


class Overview:
    """Everything is computed when it is first read."""

    def __init__(self, results: StoredResults) -> None:
        self.results = results
        self.suite = results.manifest["suite"]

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
    def faulty(self) -> list[Pair]:
        """The pairs in which a claim was broken, or a repeat failed or ran out of time."""
        return [pair for pair in self.pairs if pair.verdict.is_fault]

    @cached_property
    def refuted(self) -> set[str]:
        """The learners that broke a claim on some sequence."""
        return {pair.learner for pair in self.pairs if pair.broken_claims}

    def spoilt_leader(self, contest: Contest) -> Pair | None:
        """A leader whose lead makes no winner, since it broke a claim or has an excess."""
        return next((p for p in contest.leaders if p.learner in self.refuted or p.excesses), None)

    @cached_property
    def pairs_within_bounds(self) -> list[Pair]:
        """Those that kept to a bound which says something."""
        held = [p for p in self.pairs if p.verdict is Verdict.HOLDS and p.bound_ratio > 0]
        return [pair for pair in held if not pair.bound_is_trivial]

    @cached_property
    def ranked_comparisons(self) -> list[Contest]:
        """The contests in which more than one learner is ranked."""
        return [contest for contest in self.contests if len(contest.ranked) > 1]

    @cached_property
    def counted(self) -> list[Contest]:
        """The contests that places rest on. In a review, its learner must have finished them.

        An adversary gives each learner another game, so it counts only if there is nothing else.
        """
        contests = self.ranked_comparisons
        if "review" in self.results.manifest:
            contests = [each for each in self.contests if each.ranked_pair(self.learners[0])]
        return [each for each in contests if not each.is_adaptive] or contests

    @cached_property
    def places(self) -> pd.DataFrame:
        """By learner, best first: the columns of `places_on`, and counts of the counted contests.

        Those are `played`, `firsts`, `beaten`, and `surely_beaten`, which leaves out a rival that
        only wins most games. A learner that did not play them all comes last, with no mean rank.
        """
        table, beaten, surely = rank_table(self.counted), Counter[str](), Counter[str]()
        for contest in self.counted:
            lost = [each for each in contest.duels if each.conclusion is not Conclusion.NONE]
            beaten.update({each.worse.learner for each in lost})
            surely.update({e.worse.learner for e in lost if e.conclusion is not Conclusion.USUALLY})
        table = table.reindex(columns=rank_table([*self.counted, *self.ranked_comparisons]).columns)
        counts = pd.DataFrame({"played": table.count(), "firsts": (table == 1).sum()})
        counts["beaten"] = [beaten[name] for name in counts.index]
        counts["surely_beaten"] = [surely[name] for name in counts.index]
        places = places_on(self.counted)
        others = counts.drop(places.index).sort_values("played", ascending=False, kind="stable")
        return counts.join(places).loc[[*places.index, *others.index]]

    @property
    def duels(self) -> pd.DataFrame:
        """A row for each sequence and each two learners, the one with the better mean first."""
        rows = [
            (contest.title, better.learner, worse.learner, wins, len(better.finished), str(how))
            for contest in self.contests
            for better, worse, wins, how in contest.duels
        ]
        columns = ["sequence", "learner", "rival", "wins", "repeats", "conclusion"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def duplicates(self) -> list[list[Contest]]:
        """The groups of sequences that turned out to be one game."""
        return same_games(self.contests)

    def tag_of(self, contest: Contest) -> str:
        """The kind of data that the suite says a sequence is, if it does."""
        first, tags = contest.pairs[0], self.results.manifest.get("tags", {})
        return str(tags.get(f"{first.first('sequence')} {first.first('sequence_params')}", ""))

    @property
    def is_whole(self) -> bool:
        return bool(len(self.results.runs) >= self.results.manifest["planned_runs"])
