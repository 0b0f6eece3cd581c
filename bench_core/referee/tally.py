"""What the blocks of one game have shown of one claim so far."""

import math
from dataclasses import dataclass

import numpy as np

from bench_core.referee.ratios import Finding


@dataclass(slots=True)
class Tally:
    """The first violation, the largest ratio, and how many rounds were checked."""

    violation: tuple[int, float, float] | None = None
    """Its round, the value measured there, and the bound."""
    first_undecided: int | None = None
    ratio: float = -math.inf
    ratio_round: int | None = None
    checked_rounds: int = 0

    def add(
        self, found: Finding, rounds: np.ndarray, measured: np.ndarray, bound: np.ndarray
    ) -> None:
        if (place := found.first_violated) >= 0 and self.violation is None:
            self.violation = int(rounds[place]), measured[place], bound[place]
        if found.first_undecided >= 0 and self.first_undecided is None:
            self.first_undecided = int(rounds[found.first_undecided])
        if found.largest_ratio > self.ratio:
            self.ratio, self.ratio_round = found.largest_ratio, int(rounds[found.peak]) or None
        self.checked_rounds += found.checked_rounds
