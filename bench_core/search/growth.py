"""Whether the constant that a rate needs keeps growing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from bench_core.referee.verdicts import Verdict

STEP = 4
"""Each rung of a ladder is this many times the one before."""
_A_POWER = {"horizon": 0.12, "size": 0.25}
"""Slopes that are taken for a power. A lost ln T has 0.10 from 4,096 rounds to 65,536, and √T in
place of T^(2/3) has 0.17. Sizes stay small, where logarithms are steeper."""
_HIGH_ENOUGH = {"horizon": 16_384, "size": 32}
"""Below these, true rates too still rise, since a regret cannot outgrow the number of rounds."""
_STEEP = 0.4
"""A gentler last step in size needs one more rung, since nearly every constant rises from 2."""
_A_RISE = 0.04


@dataclass(frozen=True)
class Ladder:
    """The largest constant that was needed in the second half of a game, at each of some sizes."""

    along: str
    """What grows from rung to rung: "horizon", or "size" for experts, arms or dimensions."""
    sizes: Sequence[int]
    constants: Sequence[float]

    @property
    def slopes(self) -> list[float]:
        """Of the last steps, at most four, on logarithmic axes.

        Each constant is only the worst that was found, so a dip counts as a game that was missed.
        """
        top = [each for each in accumulate(self.constants[-5:], max) if each > 0]
        return [math.log(after / before, STEP) for before, after in pairwise(top)]

    @property
    def slope(self) -> float | None:
        """Over the last two steps."""
        return sum(self.slopes[-2:]) / 2 if len(self.slopes) > 1 else None

    def is_rising(self, at_all: bool = False) -> bool:
        """At its top it grows like a power, and not by one jump; or else `at_all`."""
        least = _A_RISE if at_all else _A_POWER[self.along]
        if at_all or (self.slope or 0) < least:
            return (self.slope or 0) >= least
        *earlier, before_last, last = (each >= 0.6 * least for each in self.slopes)
        return last and (before_last or earlier == [True, True])

    @property
    def verdict(self) -> Verdict:
        if self.is_rising():
            is_steep = self.along == "horizon" or self.slopes[-1] >= _STEEP
            if self.sizes[-1] >= _HIGH_ENOUGH[self.along] * (1 if is_steep else STEP):
                return Verdict.DOUBTFUL
        if len(self.sizes) < 3 or self.is_rising(at_all=True):
            return Verdict.UNDECIDED
        return Verdict.NOT_REFUTED

    def __str__(self) -> str:
        if len(self.sizes) < 3:
            return f"too few values of the {self.along} could be played to see a trend"
        span = f"{self.constants[-3]:.3g} at {self.sizes[-3]:,}"
        span += f" and {self.constants[-1]:.3g} at {self.sizes[-1]:,}"
        if self.verdict == Verdict.NOT_REFUTED:
            return f"the constant does not keep growing with the {self.along}: {span}"
        growth = f"the constant grows like the {self.along} to the power {self.slope:.2f}: {span}"
        if self.verdict == Verdict.DOUBTFUL:
            return growth
        if self.is_rising():
            return f"{growth}, but games this small cannot show that it lasts"
        return f"{growth}, which may be a missing logarithm or a slow rise to a limit"

    def as_dict(self) -> dict[str, Any]:
        names = ("along", "sizes", "constants", "slope", "verdict")
        return {name: getattr(self, name) for name in names}
