"""Short programs that write a table: a few phases, each a pattern or a reaction to the learner.

A program means the same at any size, so what works on a small game can be tried on a large one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, Literal

import numpy as np

from bench_core.records import changed

GROUPS = 4
"""A motif has a column for the first expert, the second, the other even ones and the odd ones."""
Part = Literal["all", "longest phase", "first two"]
"""Of a program, whose gaps narrow while the others stay."""


@dataclass(frozen=True, eq=False)
class Phase:
    rounds: int
    motif: np.ndarray
    """A few rows, with a column for each group and then the family's extra columns."""
    pattern: str = "cycle"
    hold: int = 1
    """How many rounds each step of the pattern lasts."""
    growth: float = 1.0
    """What each step multiplies that by."""
    seed: int = 0
    reaction: str | None = None
    burst: int = 1
    """How many rounds each of its "spikes" lasts."""
    groups: int = GROUPS
    """A table of the user's has a group for each of its experts."""

    @property
    def extras(self) -> int:
        """The number of the family's extra columns."""
        return int(self.motif.shape[1]) - self.groups

    def write(self, width: int, rows: np.ndarray) -> None:
        """Fill its part of a table."""
        steps, column = self._steps(), np.arange(width)
        motif = self.motif.take(_columns(width, self.groups, self.motif.shape[1]), axis=1)
        motif.astype(float, copy=False).take(steps % len(motif), 0, rows, mode="clip")
        if self.pattern == "mirrored":
            rows[:, :width] = rows[:, :width][:, ::-1]
        elif self.pattern in _MARKS:
            marked = _MARKS[self.pattern](steps[:, None], column, width)
            rows[:, :width] = np.where(marked, self.motif[0, 0], self.motif[0, 1])
        elif self.pattern == "spikes":
            is_spike = np.arange(self.rounds) % (self.hold + self.burst) >= self.hold
            rows[:] = np.where(is_spike[:, None], motif[0], motif[-1])
        elif self.pattern == "ramp":
            progress = np.linspace(0, 1, self.rounds)[:, None]
            np.copyto(
                rows, motif[0] + progress * (motif[-1] - motif[0]), where=motif[0] != motif[-1]
            )
        elif self.pattern != "cycle":
            noise = np.random.default_rng(self.seed).random(rows.shape)[steps]
            rows[:] = noise < rows if self.pattern == "coins" else rows + noise * (1 - 2 * rows)

    def _steps(self) -> np.ndarray:
        time = np.arange(self.rounds)
        if self.growth == 1:
            return time // self.hold
        return (np.log1p(time * (self.growth - 1) / self.hold) / np.log(self.growth)).astype(int)


@lru_cache(maxsize=64)
def _columns(width: int, groups: int, in_motif: int) -> np.ndarray:
    """For each column of a table, the motif's column that it follows."""
    column = np.arange(width)
    own = np.where(column < groups, column, groups - 2 + column % 2).clip(min=0)
    return np.concatenate([own, range(groups, in_motif)]).astype(int)


_MARKS: dict[str, Callable[[np.ndarray, np.ndarray, int], Any]] = {
    "one by one": lambda step, column, width: column == step % width,
    "stairs": lambda step, column, width: column >= np.maximum(width - 1 - step, 1),
    "halving": lambda step, column, width: (
        column >= np.maximum(width >> np.minimum(step + 1, 30), 1)
    ),
    "bits": lambda step, column, width: (column >> step % max(width - 1, 1).bit_length()) % 2 == 1,
}
PATTERNS = ["cycle"] * 7 + ["coins", "coins", "noise", "ramp", "spikes", "one by one", *_MARKS]


@dataclass(frozen=True)
class Program:
    phases: tuple[Phase, ...]
    period: int = 0
    """If not 0, the phases are fitted into this many rounds, and then again and again."""
    doubles: bool = False
    """Each period is twice as long as the last, like those of a learner that restarts."""

    @property
    def rounds(self) -> int:
        return sum(phase.rounds for phase in self.phases)

    def unrolled(self) -> list[Phase]:
        if not self.period:
            return list(self.phases)
        left, played = self.rounds, list[Phase]()
        period = self.period if self.doubles else max(self.period, left // 32)
        while left:
            played += self.resized(min(period, left), 0.5).phases
            left, period = left - min(period, left), period * (1 + self.doubles)
        return played

    def resized(self, rounds: int, exponent: float) -> "Program":
        """The longest phase takes up the slack. The others grow as this power of the whole."""
        factor = (rounds / self.rounds) ** exponent
        old = [phase.rounds for phase in self.phases]
        lengths, longest = [max(round(each * factor), 1) for each in old], old.index(max(old))
        lengths[longest] = max(rounds - sum(lengths) + lengths[longest], 0)
        ends = [min(end, rounds) for end in accumulate(lengths, initial=0)]
        phases = (
            changed(
                phase,
                rounds=int(stop - start),
                hold=max(round(phase.hold * factor), 1) if phase.hold > 1 else 1,
                burst=max(round(phase.burst * factor), 1) if phase.burst > 1 else 1,
            )
            for phase, (start, stop) in zip(self.phases, pairwise(ends), strict=True)
            if stop > start
        )
        return changed(self, phases=tuple(phases))

    def narrowed(
        self, factor: float, towards: float | None = None, part: Part = "all"
    ) -> "Program":
        """With the gaps between the groups of each row multiplied by this.

        They close on the middle of the row, unless another value is given.
        """
        longest = max(self.phases, key=lambda phase: phase.rounds)

        def closer(phase: Phase) -> Phase:
            if part == "longest phase" and phase is not longest:
                return phase
            motif = phase.motif.copy()
            groups = motif[:, : 2 if part == "first two" else phase.groups]
            middle = (groups.max(axis=1, keepdims=True) + groups.min(axis=1, keepdims=True)) / 2
            centre = middle if towards is None else towards
            groups[:] = (centre + factor * (groups - centre)).clip(0, 1)
            return replace(phase, motif=motif)

        return self if factor == 1 else replace(self, phases=tuple(map(closer, self.phases)))
