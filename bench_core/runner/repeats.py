"""What the finished repeats of a pair say of those still to come."""

import math
from dataclasses import replace
from typing import Any

from bench_core.referee.outcome import Outcome
from bench_core.suite.runs import Run


class EarlierRepeats:
    """How long each pair's runs take, and which pairs are known to always give the same game."""

    def __init__(self, gives_up: bool) -> None:
        """With `gives_up`, a repeat that ran out of time stands for those that follow."""
        self._gives_up = gives_up
        self._seconds: dict[tuple[Any, ...], float] = {}
        self._unchanging: dict[tuple[Any, ...], Outcome] = {}

    def note(self, run: Run, outcome: Outcome, seconds: float) -> None:
        self._seconds[run.pair] = seconds if outcome.status == "ok" else math.inf
        if outcome.row.get("is_deterministic"):
            self._seconds[run.pair] = math.inf
            if run.repeat:
                self._unchanging[run.pair] = outcome
        elif self._gives_up and outcome.status == "timeout":
            self._unchanging[run.pair] = outcome

    def seconds(self, run: Run) -> float:
        """Infinity for a run that must be sent alone, as the first of its pair is."""
        return self._seconds.get(run.pair, math.inf)

    def copy_for(self, run: Run) -> Outcome | None:
        """Its outcome, if that needs no playing. Repeat 0 does, since it alone has pictures."""
        known = self._unchanging.get(run.pair)
        return replace(known, row={**known.row, **run.identity()}) if known and run.repeat else None
