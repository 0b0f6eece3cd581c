"""The games that a search has played lately. A third of those that a climb draws are among them."""

from collections.abc import Hashable
from hashlib import sha1

from bench_core.records import changed
from bench_core.search.families import Candidate
from bench_core.search.trials import Trial

_MOST_KEPT = 2_000
_MOST_CELLS = 2**13
"""Larger games seldom come again, and take long to compare."""


def key_of(candidate: Candidate) -> Hashable:
    """Equal for two candidates that are the same game, if that is small."""
    if candidate.table.size > _MOST_CELLS:
        return object()
    cells = sha1(candidate.table.tobytes(), usedforsecurity=False).digest()
    return kind_of(candidate), cells


def kind_of(candidate: Candidate) -> Hashable:
    """Equal for two candidates that differ only in their cells."""
    return candidate.family, repr(candidate.conditions), candidate.table.shape, candidate.horizon


class KnownGames:
    """Trials that left nothing to chance, and so would go the same way again."""

    def __init__(self) -> None:
        self._trials: dict[Hashable, Trial] = {}

    def trial(self, key: Hashable, candidate: Candidate) -> Trial | None:
        known = self._trials.get(key)
        return known and changed(known, candidate=candidate)

    def add(self, key: Hashable, trial: Trial) -> None:
        is_small = trial.candidate.table.size <= _MOST_CELLS
        if is_small and trial.outcome.row.get("is_deterministic") and not trial.ends_search:
            self._trials[key] = changed(trial, candidate=None)  # the key stands for its table
            if len(self._trials) > _MOST_KEPT:
                del self._trials[next(iter(self._trials))]
