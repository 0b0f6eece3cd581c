"""What a search found, in words, as data and as files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from bench_core.contracts.claims import BOUND, title_of
from bench_core.referee.outcome import Outcome
from bench_core.referee.repeats import DOUBT, MISSING_LIMITS
from bench_core.registry.specs import Spec
from bench_core.report.drawings import Drawing
from bench_core.search import witness
from bench_core.search.confirming import FALSE_ALARMS
from bench_core.search.drawing import game_drawing, ladder_drawing
from bench_core.search.families import Candidate
from bench_core.search.growth import Ladder
from bench_core.search.judge import Trial, is_misread, ranked_cost
from bench_core.search.request import Request
from bench_core.text import counted, label, words

CLEARLY = 1.05
"""A ratio late in a long game that no small additive term explains."""
_UNDERFLOW = (
    ". One of its weights underflowed in this game, so the fault may lie in the arithmetic and not "
    "in the theorem: keep the weights as logarithms"
)


@dataclass(frozen=True)
class WorstCase:
    """The result of `refute`: the verdict on a claim, and the worst game that was found."""

    learner: str
    setting: str
    outcome: Outcome
    """Of the game on `sequence`."""
    sequence: pd.DataFrame = field(repr=False)
    """As the sequence that `replay` names reads it, such as `loss-table`."""
    tried: int
    """The number of games that were played."""
    grid: tuple[float, ...] | None
    """The losses over which every sequence was tried; None after a local search."""
    is_fault: bool
    """The bound is violated, or the learner fails."""
    replay: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The suite's entry for the sequence. Its `path`, if it has one, is for the saved table."""
    suite_keys: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The keys that the suite itself needs: `horizon`, `seed`, and perhaps `repeats`."""
    ratio: float | None = None
    """The largest measured/bound; of the means, for a bound in expectation."""
    ratio_round: int | None = None
    """The round in which `ratio` is reached."""
    where: str = ""
    """The game's size and conditions, in words."""
    long_ratio: float | None = None
    """The largest ratio from round 100 on, where the leading constant shows."""
    ranked_by: str | None = None
    """The column that the search makes as bad as it can, if there is no bound."""
    claim: str | None = None
    """The one that all the other fields describe."""
    claims: tuple["WorstCase", ...] = field(default=(), repr=False)
    """What was found for each claim that was attacked."""
    share_above: float | None = None
    """For a bound with a probability: the share of the repeats that exceed it on this game."""
    late_ratio: float | None = None
    """After an early violation: the largest ratio in the second half of a long game."""
    late_horizon: int | None = None
    """The length of that game."""
    ladders: tuple[Ladder, ...] = ()
    """For a rate: the constants that it needs as the horizon grows, and as the size does."""
    rival: Outcome | None = field(default=None, repr=False)
    """The rival's game on `sequence`."""
    excess: float | None = None
    """By how much the learner is worse than its rival in `ranked_by`; on average, over repeats."""
    has_underflow: bool = False
    """In the game that broke the claim, a weight became too small for a float."""
    players: tuple[Spec, ...] = field(default=(), repr=False)
    """The learner, and then any rival."""

    def save(self, path: str | Path) -> None:
        witness.save(self.sequence, Path(path))

    def figure(self) -> bytes:
        """As PNG: the sequence beside the quantity and its bound, or else a rate's constants."""
        from bench_core.report.canvas import rendered

        return rendered(self.drawing(), ["png"])[0]

    def drawing(self) -> Drawing:
        if self.ladders:
            return ladder_drawing(f"{self.learner}: the rate `{self.claim}`", self.ladders)
        title, curve = f"{self.learner} with {self.where}", self.outcome.curve
        shown = "measured" if "measured" in curve else self.ranked_by or ""
        name = words(self.outcome.bounded_quantity or shown)
        if self.is_fault and "repeats" in self.suite_keys:
            name = f"mean {name}"
        lines = {name: curve[shown]} if shown in curve else {}
        if self.rival and lines and shown in self.rival.curve:
            lines = {self.learner: curve[shown], _name(self.rival): self.rival.curve[shown]}
        return game_drawing(title, self.sequence, curve, lines, name)

    @property
    def verdict(self) -> str:
        """One of violated, failed, doubtful, undecided, not-refuted and not-applicable."""
        if self.is_fault:
            return "violated" if self.outcome.status == "ok" else "failed"
        if self.ratio is None:
            return str(self.outcome.verdict)
        if any(ladder.verdict == "doubtful" for ladder in self.ladders):
            return "doubtful"
        return "undecided" if self.is_undecided else "not-refuted"

    @property
    def is_rate(self) -> bool:
        return bool(self.outcome.row.get("up_to_constant"))

    @property
    def is_undecided(self) -> bool:
        """A bound of chance was passed by too little to be sure, or a rate's trend is unclear."""
        if self.is_fault or self.ratio is None:
            return False
        if self.is_rate:
            verdicts = {ladder.verdict for ladder in self.ladders}
            return verdicts != {"not-refuted"} and "doubtful" not in verdicts
        is_too_often = (self.share_above or 0) > (self.outcome.failure_probability or 1)
        return "repeats" in self.suite_keys and (self.ratio > 1 + 1e-6 or is_too_often)

    @property
    def reason(self) -> str | None:
        """Why the verdict is not `not-refuted`."""
        if self.is_fault or self.ratio is None:
            return self.outcome.reason
        return None if self.verdict == "not-refuted" else self.finding

    def as_dict(self) -> dict[str, Any]:
        names = ("learner", "setting", "verdict", "ratio", "ratio_round", "long_ratio", "where")
        more = {
            "share_above": self.share_above,
            "failure_probability": self.outcome.failure_probability,
            "late_ratio": self.late_ratio,
            "late_horizon": self.late_horizon,
            "ladders": [ladder.as_dict() for ladder in self.ladders] or None,
            "rival": self.rival and _name(self.rival),
            "excess": self.excess,
            "ranked_by": self.ranked_by if self.ratio is None else None,
            "claims": [each.as_dict() for each in self.claims] or None,
        }
        return {name: getattr(self, name) for name in names} | {
            "claim": self.claim,
            "dimension": self.outcome.dimension,
            "reason": self.reason,
            "games": self.tried,
            "is_exhaustive": bool(self.grid),
            **self.suite_keys,
            **{name: value for name, value in more.items() if value is not None},
        }

    @property
    def finding(self) -> str:
        """The result in a sentence that follows the learner's name."""
        limit = title_of(self.claim)
        if self.is_fault:
            hint = _UNDERFLOW if self.has_underflow else ""
            what = f"violates {limit}" if self.outcome.status == "ok" else "fails"
            return f"{what} with {self.where}: {self.outcome.reason}{self._late_finding}{hint}"
        if self.rival:
            return self._finding_beside(_name(self.rival))
        if is_misread(self.outcome):
            return f"leaves {limit} undecided: {self.outcome.reason}"
        if self.ratio is None:
            return self._finding_without_bound()
        if self.is_rate:
            return self._finding_on_rate
        found = f"reaches {self.ratio:.4f} of {limit} in round {self.ratio_round:,}"
        found += f", with {self.where}"
        if (allowed := self.outcome.failure_probability) and self.share_above is not None:
            found += (
                f". That is its {1 - allowed:g} quantile: {self.share_above:.1%} of "
                f"{self.suite_keys['repeats']:,} repeats exceed the bound, where {allowed:.1%} may"
            )
        if self.is_undecided:
            return f"{found}, but {self._why_undecided}"
        if self.long_ratio is not None and self.long_ratio < self.ratio - 5e-5:
            found += f"; from round 100 on, {self.long_ratio:.4f}"
        return f"{found}. No violation was found"

    @property
    def _why_undecided(self) -> str:
        notes = self.outcome.rulings[0].columns
        if why := notes.get(DOUBT) or notes.get(MISSING_LIMITS, {}).get("least"):
            return f"no number of repeats can rule out chance, since {why}"
        return f"{self.suite_keys['repeats']:,} repeats do not rule out chance"

    @property
    def _late_finding(self) -> str:
        if self.late_ratio is None:
            return ""
        found = f". Late in a game of {self.late_horizon:,} rounds it reaches {self.late_ratio:.3f}"
        if self.late_ratio > CLEARLY:
            return f"{found} of the bound, so more than a small additive term is wrong"
        if self.late_ratio > 1:
            return f"{found} of the bound, which leaves open whether its constant is wrong too"
        found += " of the bound. That is the most that a short search found"
        return f"{found}, so the leading constant was not shown to be wrong"

    @property
    def _finding_on_rate(self) -> str:
        trends = "; ".join(map(str, self.ladders)) or "the search cannot vary what it grows with"
        kind = {"doubtful": "a doubtful rate", "undecided": "a rate that is undecided"}
        return (
            f"has {kind.get(self.verdict, 'a rate that was not refuted')}, `{self.claim}`: "
            f"{trends}. It needs a constant of {self.ratio:.3g} with {self.where}"
        )

    def _finding_beside(self, rival: str) -> str:
        assert self.excess is not None
        amount = f"{abs(self.excess):.6g} in {words(self.ranked_by or '')}"
        if repeats := self.suite_keys.get("repeats"):
            amount += f", on average over {repeats:,} repeats"
        if self.excess > 0:
            return f"is worse than {rival} by {amount}, with {self.where}"
        return f"was never worse than {rival}. Its least lead is {amount}, with {self.where}"

    def _finding_without_bound(self) -> str:
        outcome, why = self.outcome, "states no bound"
        if outcome.verdict != "no-bound":
            which = title_of(self.claim, "a theorem", "a claim, `{}`,")
            why = f"has {which} that never applied ({outcome.reason})"
        if outcome.verdict == "no-bound" and outcome.measured is not None:
            why += f"; its {words(outcome.bounded_quantity)} reaches {outcome.measured:.6g}"
        elif self.ranked_by and self.claim in (None, BOUND):
            why += f"; its {words(self.ranked_by)} reaches {outcome.row[self.ranked_by]:.6g}"
        return why

    def __str__(self) -> str:
        others = [each for each in self.claims if each.claim != self.claim]
        lines = [f"{self.learner} {self.finding}.", *(f"It {each.finding}." for each in others)]
        games = counted(self.tried, "game")
        if self.is_fault:
            if self.outcome.status == "timeout":
                lines += ["If it is only slow, give a longer --timeout."]
            if self.verdict == "violated" and "repeats" in self.suite_keys:
                lines += [
                    "The sequence is fixed beforehand, and the repeats have fresh seeds. A search "
                    f"refutes a true bound with a chance of at most {FALSE_ALARMS:.0%}."
                ]
            return "\n".join(lines)
        if self.grid:
            values = ", ".join(f"{value:g}" for value in self.grid)
            lines += [f"Exhaustive search of that size, over {{{values}}}: {games} played."]
        else:
            lines += [f"Local search: {games} played."]
        if self.verdict == "doubtful":
            lines += ["No finite game refutes a rate: the constant could still level off."]
        elif not self.rival:
            lines += [
                "Finding nothing is not a proof: other sequences, sizes or parameters may be worse."
            ]
        return "\n".join(lines)


def described(
    request: Request, claim: str | None, trial: Trial, tried: int, suite_keys: dict[str, Any]
) -> WorstCase:
    """A trial as the result of a search."""
    candidate, learner = trial.candidate, request.learner
    ranked = ranked_cost(candidate.family.setting.view, trial.outcome.row, bool(request.rival))
    return WorstCase(
        learner=label(learner.name, learner.params_json),
        setting=candidate.family.setting.name,
        outcome=trial.outcome,
        sequence=witness.table(candidate),
        tried=tried,
        grid=None,
        is_fault=trial.is_fault,
        replay=witness.replay_entry(candidate),
        suite_keys=suite_keys,
        ratio=None if trial.ratio is None else float(trial.ratio),
        ratio_round=trial.peak,
        where=_in_words(candidate, trial.outcome.dimension or candidate.width),
        ranked_by=ranked[0] if ranked else None,
        claim=claim,
        share_above=trial.share_above,
        rival=trial.beside,
        players=tuple(filter(None, [learner, request.rival])),
        excess=trial.score if trial.beside else None,
    )


def _name(outcome: Outcome) -> str:
    return label(outcome.learner, outcome.learner_params)


def _in_words(candidate: Candidate, size: int) -> str:
    """Its size, and those keys of its entry that differ from the plainest game's."""
    family = candidate.family
    unit = family.setting.view.dimension_counts
    words = f"{counted(size, unit)} and {counted(candidate.horizon, 'round')}"
    entry, plainest = (
        {**each, **each.get("conditions", {})}
        for each in map(
            witness.replay_entry, (candidate, replace(candidate, conditions=family.plainest))
        )
    )
    named = [
        f"{key} = {value:g}" if type(value) is float else f"{key} = {value}".removeprefix("use = ")
        for key, value in entry.items()
        if (key in entry.get("conditions", ()) or not isinstance(value, list | dict))
        and (key in family.search.always_named or value != plainest.get(key))
    ]
    return f"{words} ({', '.join(named)})" if named else words
