"""What the finished repeats of a pair say of those still to come."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from bench_core.referee.outcome import Outcome
from bench_core.suite.runs import Run


class EarlierRepeats:
    """How long each pair's runs take, and which pairs always give the same game."""

    def __init__(self) -> None:
        self._seconds: dict[tuple[Any, ...], float] = {}
        self._without_luck: dict[tuple[Any, ...], Outcome] = {}
        self._unchanging: dict[tuple[Any, ...], Outcome] = {}

    def note(self, run: Run, outcome: Outcome, seconds: float) -> None:
        self._seconds[run.pair] = seconds if outcome.status == "ok" else math.inf
        if not outcome.row.get("is_deterministic"):
            return
        # The referee cannot see a generator that a plugin seeds from the system, so it takes two.
        first = self._without_luck.setdefault(run.pair, outcome)
        if first is outcome:
            self._seconds[run.pair] = math.inf
        elif _are_alike(first, outcome):
            self._unchanging[run.pair] = first if first.repeat else outcome

    def seconds(self, run: Run) -> float:
        """Infinity for a run that must be sent alone, as the first of its pair is."""
        return self._seconds.get(run.pair, math.inf)

    def copy_for(self, run: Run) -> Outcome | None:
        """Its outcome, if that needs no playing. Repeat 0 does, since it alone has pictures."""
        known = self._unchanging.get(run.pair)
        return replace(known, row={**known.row, **run.identity()}) if known and run.repeat else None


def _are_alike(one: Outcome, other: Outcome) -> bool:
    return (
        one.curve.keys() == other.curve.keys()
        and all(
            np.array_equal(values, other.curve[name], equal_nan=True)
            for name, values in one.curve.items()
        )
        and all(
            other.row.get(name) == value
            for name, value in one.row.items()
            if name not in ("seconds", "repeat", "run_id")
        )
    )
