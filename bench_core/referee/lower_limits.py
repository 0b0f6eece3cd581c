"""How far below its bound a run could have fallen, as far as that is known before it is played.

The verdict on a bound in expectation must allow for a rare lucky game. So it needs a limit that
holds for the games that were not seen, and the games that were seen cannot give one.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from bench_core.contracts.quantity import Limit, Quantity
from bench_core.contracts.trace import Trace
from bench_core.errors import NotApplicable
from bench_core.game.base import Game

_PREFIX = "least "


def is_deterministic(game: Game) -> bool:
    """Whether nobody has drawn a random number, so that every repeat is this same game."""
    return not game.match.luck.may_vary("sequence", "order", "learner", "move")


def has_fixed_sequence(game: Game) -> bool:
    """Whether every repeat meets this same sequence, whatever the learner does."""
    return not (game.is_adaptive or game.match.luck.may_vary("sequence", "order"))


def value_of(limit: Limit, trace: Trace) -> Any:
    return limit(trace) if callable(limit) else limit


class LowerLimits:
    """The limits that are declared for one quantity, measured as its game goes on.

    A limit counts only if all that it reads is the same in every repeat.
    """

    def __init__(
        self,
        game: Game,
        records: Mapping[str, Quantity],
        quantity: Quantity,
        learners_limit: Limit | None,
    ) -> None:
        self._game, self._records, self._avoidable_by = game, records, quantity.avoidable_by
        declared = quantity.lower_limit
        limits = declared if isinstance(declared, Sequence) else [declared]
        self._limits = [(each, set[str]()) for each in (*limits, learners_limit)]

    def measure(self, trace: Trace, lowest: np.ndarray, rows: Any) -> dict[str, np.ndarray]:
        """A curve for each limit. `lowest` is the quantity, or its least over the experts."""
        found = {}
        for place, (limit, names_read) in enumerate(self._limits):
            with suppress(NotApplicable, AttributeError):
                value = None if limit is None else value_of(limit, trace._noting(names_read))
                if value is not None:
                    value = np.min(value, axis=1) if np.ndim(value) == 2 else value
                    found[f"{_PREFIX}{place}"] = (value + 0 * trace.rounds)[rows]
        name = self._avoidable_by
        if name and name in trace and has_fixed_sequence(self._game):
            found[f"{_PREFIX}on this sequence"] = lowest - trace.read(name)[rows]
        return found | {f"{_PREFIX}measured": lowest}

    def best(self, curve: dict[str, np.ndarray], bound_reads: set[str]) -> np.ndarray:
        """Takes the limits out of a finished game's curve, and returns the highest that counts.

        It is minus infinity if none does, or if the bound itself can differ in a rare game.
        """
        found = {
            n.removeprefix(_PREFIX): curve.pop(n) for n in list(curve) if n.startswith(_PREFIX)
        }
        lowest = found.pop("measured")
        if is_deterministic(self._game):
            return lowest
        best = np.full(len(lowest), -np.inf)
        known = {"problem", "sequence"} if has_fixed_sequence(self._game) else {"problem"}
        if not self._are_known(bound_reads, known):
            return best
        most = lowest + curve.get("uncertainty", 0) + curve["bound_tolerance"]
        for name, limit in found.items():
            reads = self._limits[int(name)][1] if name.isdigit() else ()
            # One that is lost by the end, as a broken promise is, or that this game fell below,
            # was never a limit.
            is_limit = np.isfinite(limit[-1]) and not (limit > most).any()
            if is_limit and self._are_known(reads, known):
                best = np.fmax(best, limit)
        return best

    def _are_known(self, names: Iterable[str], known: set[str]) -> bool:
        return all(n in self._records and self._records[n].depends_on in known for n in names)
