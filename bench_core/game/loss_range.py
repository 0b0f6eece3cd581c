"""The range of a game's losses, as it is promised, as a theorem needs it, and as it is seen."""

from typing import Any

import numpy as np

from bench_core.compiler import accelerated
from bench_core.game.rules import first_round
from bench_core.maths.vectors import extent
from bench_core.stacking import Each, Reason, unanimous, where

ANY_RANGE = (-np.inf, np.inf)


class LossRange:
    """The least and greatest losses so far, held against the range that a theorem allows.

    In a batch, `lowest`, `highest` and `width` have an entry for each game.
    """

    def __init__(
        self,
        allowed: tuple[float, float] | None,
        promised: tuple[float, float] | None = None,
        batch_shape: tuple[int, ...] = (),
    ) -> None:
        """`promised` is the range that the sequence declares."""
        self._allowed, self._promised = allowed or ANY_RANGE, promised or ANY_RANGE
        self._batch_shape = batch_shape
        self.lowest: Any = np.inf
        self.highest: Any = -np.inf
        self.failed_hypothesis: Reason = None

    def lies_in(self, low: float, high: float) -> Any:
        """Whether every loss so far has."""
        return (low <= self.lowest) & (self.highest <= high)

    @property
    def declared(self) -> tuple[float, float]:
        """The range that the sequence promises. A broken promise counts for nothing."""
        return self._promised if unanimous(self.lies_in(*self._promised)) else ANY_RANGE

    @property
    def promised(self) -> tuple[float, float]:
        """The range of any game of this sequence that the theorem covers."""
        (low, high), (least, most) = self._allowed, self.declared
        return max(low, least), min(high, most)

    @property
    def width(self) -> Any:
        """Of the range that is declared, or else of [0, 1] if that holds, or else of that seen."""
        low, high = self.declared
        if np.isfinite(high - low):
            return high - low
        return where(self.lies_in(0, 1), 1.0, self.highest - self.lowest)

    @property
    def ranges(self) -> dict[str, tuple[Any, Any]]:
        """As a trace has them."""
        has_seen = unanimous(self.lowest <= self.highest)
        return {
            "promised_range": self.promised,
            "declared_range": self.declared,
            "seen_range": (self.lowest, self.highest) if has_seen else ANY_RANGE,
        }

    def observe(self, losses: np.ndarray, start: int, noun: str = "losses") -> tuple[float, float]:
        """Returns the block's least and greatest."""
        if self._batch_shape:
            lowest, highest = each_games = np.empty((2, *self._batch_shape))
            _extents(losses.reshape(len(losses), -1), lowest, highest)
            ends = extent(each_games.ravel())
        else:
            lowest, highest = ends = extent(losses.ravel())
        self.lowest = where(lowest < self.lowest, lowest, self.lowest)
        self.highest = where(highest > self.highest, highest, self.highest)
        if not self._allowed[0] <= ends[0] <= ends[1] <= self._allowed[1]:
            earlier = self.failed_hypothesis
            if self._batch_shape:
                each = zip(earlier or [None] * len(losses), losses, strict=True)
                found = (known or self._why_outside(own, start, noun) for known, own in each)
                self.failed_hypothesis = Each(found)
            else:
                self.failed_hypothesis = earlier or self._why_outside(losses, start, noun)
        return ends

    def _why_outside(self, losses: np.ndarray, start: int, noun: str) -> str | None:
        low, high = self._allowed
        if not (bad := ~((losses >= low) & (losses <= high))).any():
            return None
        return (
            f"the theorem needs {noun} in [{low:g}, {high:g}], "
            f"and round {first_round(bad, start)} has {losses.flat[bad.argmax()]:.12g}"
        )


@accelerated
def _extents(rows: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> None:
    for game in range(len(rows)):
        lowest[game], highest[game] = extent(rows[game])
