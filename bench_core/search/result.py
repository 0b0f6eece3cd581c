"""What a search found: the worst game, and the verdict that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from bench_core.referee.outcome import Outcome
from bench_core.referee.verdicts import Verdict
from bench_core.registry.specs import Spec
from bench_core.report.drawings import Drawing
from bench_core.search import witness, wording
from bench_core.search.breakdowns import Breakdown
from bench_core.search.drawing import game_drawing, ladder_drawing
from bench_core.search.growth import Ladder
from bench_core.search.parameter_values import Variation
from bench_core.text import words


@dataclass(frozen=True)
class SavedGame:
    """A game as a suite replays it: the table of its file, the entry that reads it, its length."""

    sequence: pd.DataFrame
    replay: Mapping[str, Any]
    horizon: int

    @cached_property
    def as_parquet(self) -> bytes:
        return self.sequence.to_parquet(index=False)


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
    """The largest measured/bound; of the means, for a bound in expectation. For a rate it is the
    constant that the game's last round needs."""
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
    """For a rate: the constants that it needs as the horizon, size, scale and delay change."""
    rival: Outcome | None = field(default=None, repr=False)
    """The rival's game on `sequence`."""
    excess: float | None = None
    """By how much the learner is worse than its rival in `ranked_by`; on average, over repeats."""
    has_underflow: bool = False
    """In the game that broke the claim, a weight became too small for a float."""
    players: tuple[Spec, ...] = field(default=(), repr=False)
    """The learner, and then any rival."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The values in this game of the parameters that the search varies."""
    variation: Variation | None = field(default=None, repr=False)
    """The values that it gives those, and why it holds the others."""
    breakdowns: tuple[Breakdown, ...] = ()
    """Values at which a game went wrong only after a number had left the range of a float."""
    lacks_adversary: bool = False
    """The claim covers adaptive adversaries, and the setting has none to try."""
    lock_in: str | None = None
    """A misfortune that should break a bound in expectation, but is too rare to confirm."""
    rungs: tuple[SavedGame, ...] = field(default=(), repr=False)
    """For a doubtful rate: the games of the first ladder that is doubtful."""
    better_setting: str | None = None
    """Where a claim applies that does not in the setting asked for, or the learner's own."""

    @property
    def held_parameters(self) -> list[str]:
        """The names of the parameters that were not varied."""
        return self.variation.held if self.variation else []

    @property
    def doubtful_ladder(self) -> Ladder | None:
        return next((each for each in self.ladders if each.verdict is Verdict.DOUBTFUL), None)

    def save(self, path: str | Path) -> None:
        witness.save(self.sequence, Path(path))

    def figure(self) -> bytes:
        """As PNG: the sequence beside the quantity and its bound, or else a rate's constants."""
        from bench_core.report.canvas import rendered

        return rendered(self.drawing(), ["png"])[0]

    def drawing(self) -> Drawing:
        if self.ladders:
            return ladder_drawing(
                f"{self.learner}: the constant that its claim {self.claim} needs", self.ladders
            )
        title, curve = f"{self.learner} with {self.where}", self.outcome.curve
        shown = "measured" if "measured" in curve else self.ranked_by or ""
        name = words(self.outcome.bounded_quantity or shown)
        if self.is_fault and "repeats" in self.suite_keys:
            name = f"mean {name}"
        lines = {name: curve[shown]} if shown in curve else {}
        if self.rival and lines and shown in self.rival.curve:
            lines = {
                self.learner: curve[shown],
                wording.name_of(self.rival): self.rival.curve[shown],
            }
        return game_drawing(title, self.sequence, curve, lines, name)

    @property
    def verdict(self) -> Verdict:
        """One of violated, failed, doubtful, undecided, not-refuted and not-applicable."""
        if self.is_fault:
            return Verdict.VIOLATED if self.outcome.status == "ok" else Verdict.FAILED
        if self.ratio is None:
            verdict = Verdict(self.outcome.verdict or self.outcome.status)
            return Verdict.NOT_REFUTED if verdict is Verdict.HOLDS else verdict
        if self.doubtful_ladder:
            return Verdict.DOUBTFUL
        return Verdict.UNDECIDED if self.is_undecided else Verdict.NOT_REFUTED

    @property
    def is_rate(self) -> bool:
        return bool(self.outcome.row.get("up_to_constant"))

    @property
    def is_undecided(self) -> bool:
        """Chance or floating point may explain why a bound was passed, or a trend is unclear."""
        if self.is_fault or self.ratio is None:
            return False
        if self.lock_in or any(each.broke_claim for each in self.breakdowns):
            return True
        if self.is_rate:
            verdicts = {ladder.verdict for ladder in self.ladders}
            return verdicts != {Verdict.NOT_REFUTED} and Verdict.DOUBTFUL not in verdicts
        is_too_often = (self.share_above or 0) > (self.outcome.failure_probability or 1)
        return "repeats" in self.suite_keys and (self.ratio > 1 + 1e-6 or is_too_often)

    @property
    def reason(self) -> str | None:
        """Why the verdict is not `not-refuted`."""
        if self.is_fault or self.ratio is None:
            return self.outcome.reason
        return None if self.verdict == Verdict.NOT_REFUTED else self.finding

    def as_dict(self) -> dict[str, Any]:
        names = ("learner", "setting", "verdict", "ratio", "ratio_round", "long_ratio", "where")
        more = {
            "share_above": self.share_above,
            "failure_probability": self.outcome.failure_probability,
            "late_ratio": self.late_ratio,
            "late_horizon": self.late_horizon,
            "ladders": [ladder.as_dict() for ladder in self.ladders] or None,
            "breakdowns": [each._asdict() for each in self.breakdowns] or None,
            "better_setting": self.better_setting,
            "rival": self.rival and wording.name_of(self.rival),
            "excess": self.excess,
            "ranked_by": self.ranked_by if self.ratio is None else None,
            "claims": [each.as_dict() for each in self.claims] or None,
        }
        return {name: getattr(self, name) for name in names} | {
            "claim": self.claim,
            "parameters": dict(self.parameters),
            "held_parameters": self.held_parameters,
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
        return wording.finding(self)

    def __str__(self) -> str:
        return wording.in_full(self)
