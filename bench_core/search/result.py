"""What a search found, in words, as data and as files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from bench_core.referee.outcome import Outcome
from bench_core.report.drawings import Drawing
from bench_core.search import witness
from bench_core.search.confirming import FALSE_ALARMS
from bench_core.search.drawing import game_drawing
from bench_core.text import counted, words


@dataclass(frozen=True)
class WorstCase:
    learner: str
    setting: str
    outcome: Outcome
    """Of the game on `sequence`."""
    sequence: pd.DataFrame = field(repr=False)
    """As the sequence that `replay` names reads it, such as `loss-table`."""
    tried: int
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
    where: str = ""
    """The game's size and conditions, in words."""
    long_ratio: float | None = None
    """The largest ratio from round 100 on, where the leading constant shows."""
    ranked_by: str | None = None
    """The column that the search makes as bad as it can, if there is no bound."""

    def save(self, path: str | Path) -> None:
        witness.save(self.sequence, Path(path))

    def figure(self) -> bytes:
        """The sequence, and the measured quantity beside its bound, as PNG."""
        from bench_core.report.canvas import rendered

        return rendered(self._drawing(), ["png"])[0]

    def _drawing(self) -> Drawing:
        curve = self.outcome.curve
        shown = "measured" if "measured" in curve else self.ranked_by or ""
        label = words(self.outcome.bounded_quantity or shown)
        if self.is_fault and "repeats" in self.suite_keys:
            label = f"mean {label}"
        return game_drawing(f"{self.learner} with {self.where}", self.sequence, curve, shown, label)

    @property
    def verdict(self) -> str:
        if self.is_fault:
            return "violated" if self.outcome.status == "ok" else "failed"
        if self.ratio is None:
            return str(self.outcome.verdict)
        return "undecided" if self.is_undecided else "not-refuted"

    @property
    def is_undecided(self) -> bool:
        """A bound that is a matter of chance was passed, but by too little to be sure."""
        return not self.is_fault and (self.ratio or 0) > 1 + 1e-6 and "repeats" in self.suite_keys

    def as_dict(self) -> dict[str, Any]:
        names = ("learner", "setting", "verdict", "ratio", "ratio_round", "long_ratio", "where")
        return {name: getattr(self, name) for name in names} | {
            "dimension": self.outcome.dimension,
            "reason": self.outcome.reason if self.is_fault or self.ratio is None else None,
            "games": self.tried,
            "is_exhaustive": bool(self.grid),
            **self.suite_keys,
        }

    @property
    def finding(self) -> str:
        """The result in a sentence that follows the learner's name."""
        outcome = self.outcome
        if self.is_fault:
            what = "violates its bound" if outcome.status == "ok" else "fails"
            return f"{what} with {self.where}: {outcome.reason}"
        if self.ratio is None:
            why = "states no bound"
            if outcome.verdict != "no-bound":
                why = f"has a theorem that never applied ({outcome.reason})"
            if self.ranked_by:
                why += f"; its {words(self.ranked_by)} reaches {outcome.row[self.ranked_by]:.6g}"
            return why
        found = f"reaches {self.ratio:.4f} of its bound in round {self.ratio_round:,}"
        found += f", with {self.where}"
        if self.is_undecided:
            return f"{found}, but {self.suite_keys['repeats']:,} repeats do not rule out chance"
        if self.long_ratio is not None and self.long_ratio < self.ratio - 5e-5:
            found += f"; from round 100 on, {self.long_ratio:.4f}"
        return f"{found}. No violation was found"

    def __str__(self) -> str:
        lines, games = [f"{self.learner} {self.finding}."], counted(self.tried, "game")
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
        caution = (
            "Finding nothing is not a proof: other sequences, sizes or parameters may be worse."
        )
        return "\n".join([*lines, caution])
