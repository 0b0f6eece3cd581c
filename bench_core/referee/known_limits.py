"""How low and how high a quantity could have been, as far as that is known before the game.

A test of a mean must allow for a rare lucky game, or a rare disaster. So it needs limits that hold
for the games that were not seen, and the games that were seen cannot give them.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal

import numpy as np

from bench_core.contracts.quantity import Limit, Quantity
from bench_core.contracts.trace import Trace
from bench_core.errors import NotApplicable, NotMeasured
from bench_core.game.base import Columns, Game
from bench_core.referee.measuring import records_of
from bench_core.referee.rounding import OF_OWN_SIZE
from bench_core.text import listed

Side = Literal["least", "most"]
SIDES: tuple[Side, Side] = ("least", "most")
_SIGNS = {"least": -1, "most": 1}


def is_deterministic(game: Game) -> bool:
    """Whether nobody can have drawn a random number, so that every repeat is this same game."""
    return not game.match.luck.may_vary("sequence", "order", "learner", "move")


def has_fixed_sequence(game: Game) -> bool:
    """Whether every repeat meets this same sequence, whatever the learner does."""
    return not (game.is_adaptive or game.match.luck.may_vary("sequence", "order"))


def declared_limits(quantity: Quantity, side: Side) -> list[Limit]:
    declared = quantity.lower_limit if side == "least" else quantity.trivial_limit
    limits = declared if isinstance(declared, Sequence) else [declared]
    return [each for each in limits if each is not None]


def value_of(limit: Limit, trace: Trace, side: Side) -> np.ndarray | None:
    """A limit in each round, for all the experts at once; None if this game does not give it."""
    with suppress(NotApplicable, AttributeError):
        if (value := limit(trace) if callable(limit) else limit) is not None:
            if np.ndim(value) == 2:
                value = (np.min if side == "least" else np.max)(value, axis=1)
            return np.asarray(value + 0 * trace.rounds)
    return None


class Knowledge:
    """Which names in a finished game's trace are the same in every repeat."""

    def __init__(self, game: Game) -> None:
        self._records = records_of(game)
        self._known = {"problem", "sequence"} if has_fixed_sequence(game) else {"problem"}

    def knows(self, name: str) -> bool:
        return name in self._records and self._records[name].depends_on in self._known

    def unknown(self, names: Iterable[str]) -> list[str]:
        return sorted(name for name in names if not self.knows(name))


class ClaimLimits:
    """The limits of one claim's quantity on one side, measured as its game goes on."""

    def __init__(self, game: Game, name: str, quantity: Quantity, side: Side, own: Any) -> None:
        """`own` is the limit that the claim declares, if any."""
        self._game, self._name, self.side = game, name, side
        self._avoidable_by = quantity.avoidable_by if side == "least" else None
        self._declared = declared_limits(quantity, side)
        limits = [*self._declared, *([] if own is None else [own])]
        self._limits = {f"{side} {place}": (each, set[str]()) for place, each in enumerate(limits)}
        self.why_missing: str | None = None

    def measure(self, trace: Trace, values: np.ndarray, rows: Any) -> Columns:
        """A curve for each limit at these rows. `values` are the quantity's there."""
        side, found = self.side, {}
        if values.ndim == 2:
            values = values.min(axis=1) if side == "least" else values.max(axis=1)
        for key, (limit, names_read) in self._limits.items():
            if (value := value_of(limit, trace._noting(names_read), side)) is not None:
                found[key] = value[rows]
        name = self._avoidable_by
        if name and name in trace and has_fixed_sequence(self._game):
            found[f"{side} on this sequence"] = values - trace.read(name)[rows]
        return found | {f"{side} measured": values}

    def take_tightest(self, curve: Columns, bound_reads: set[str]) -> np.ndarray:
        """Takes the limits out of a finished game's curve, and returns the tightest that counts.

        It is infinite if none does, or if the bound itself can differ in a rare game.
        """
        side, sign, knowledge = self.side, _SIGNS[self.side], Knowledge(self._game)
        found = {n: sign * curve.pop(n) for n in list(curve) if n.startswith(f"{side} ")}
        reached = found.pop(f"{side} measured")
        reached = reached - curve.get("uncertainty", 0) - curve["bound_tolerance"]
        tightest = np.full(len(reached), np.inf)
        if unknown := knowledge.unknown(bound_reads):
            names = listed([f"`{name}`" for name in unknown])
            self.why_missing = (
                f"the bound reads {names}, which can differ in such a game. Play a sequence "
                "that draws no random number, or bound a difference by what is known beforehand"
            )
            return sign * tightest
        for key, limit in found.items():
            reads = self._limits[key][1] if key in self._limits else ()
            # One that is lost by the end, as a broken promise is, or that this game passed,
            # was never a limit.
            is_limit = np.isfinite(limit[-1]) and not (limit < reached).any()
            if is_limit and not knowledge.unknown(reads):
                tightest = np.fmin(tightest, limit)
        if np.isinf(tightest).any():
            self.why_missing = self._how_to_declare()
        return sign * tightest

    def _how_to_declare(self) -> str:
        low = self.side == "least"
        ways = [f"give the claim {'a `lower_limit`' if low else 'an `upper_limit`'}"]
        reads = {name for _, names in self._limits.values() for name in names}
        if "promised_range" in reads:
            has_rewards = hasattr(self._game.sequence, "reward_range")
            key = "reward_range" if has_rewards else "loss_range"
            ways.insert(0, f"give the sequence a `{key}`")
        elif "loss_spread" in reads:
            ways.insert(0, "give the sequence a `lipschitz` and a bounded domain")
        elif not self._declared and self._name in self._game.match.quantities:
            ways.insert(0, f"give its `Quantity` a `{'lower' if low else 'trivial'}_limit`")
        return (
            f"no {'lower' if low else 'upper'} limit on `{self._name}` is known beforehand. "
            f"To declare one, {', or '.join(ways)}"
        )


def limits_of_results(game: Game, trace: Trace, row: Mapping[str, Any]) -> dict[str, float]:
    """Columns such as `least_regret` and `most_regret`, within which learners are compared.

    `trace` is of the game's last block.
    """
    if row["is_deterministic"] or game.quantity_label:
        return {}
    knowledge, found = Knowledge(game), dict[str, float]()

    def read_if_known(name: str) -> Any:
        if not knowledge.knows(name):
            raise NotApplicable
        # A theorem's hypothesis promises nothing of the sequence.
        is_promise = name == "promised_range" and "declared_range" in trace
        return trace.read("declared_range" if is_promise else name)

    known = trace._derived(read_if_known)
    for name, quantity in game.match.quantities.items():
        if not quantity.shown_in or (value := row.get(name)) is None:
            continue
        for side in SIDES:
            sign, limits = _SIGNS[side], declared_limits(quantity, side)
            ends = (sign * _in_last_round(each, known, side) for each in limits)
            kept = (end for end in ends if end >= sign * value - OF_OWN_SIZE * abs(value))
            if (tightest := min(kept, default=np.inf)) < np.inf:
                found[f"{side}_{name}"] = sign * tightest
    return found


def _in_last_round(limit: Limit, trace: Trace, side: Side) -> float:
    try:
        value: Any = limit(trace) if callable(limit) else limit
    except (NotApplicable, AttributeError, NotMeasured):  # it is not worth a replay of the game
        return np.nan
    if np.ndim(value) == 2:
        return float((np.min if side == "least" else np.max)(value[-1]))
    return np.nan if value is None else float(value[-1] if np.ndim(value) else value)
