"""How low and how high a quantity could have been, as far as that is known before the game.

A test of a mean must allow for a rare lucky game, or a rare disaster. So it needs limits that hold
for the games that were not seen, and the games that were seen cannot give them.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any, Literal

import numpy as np

from bench_core.contracts.quantity import Limit, Quantity
from bench_core.contracts.trace import Trace
from bench_core.errors import NotApplicable, NotMeasured
from bench_core.game.base import Columns, Game
from bench_core.referee.measuring import records_of
from bench_core.referee.rounding import OF_OWN_SIZE
from bench_core.referee.traces import Traces
from bench_core.stacking import Each, agreed, stacked_or_none
from bench_core.text import listed

Side = Literal["least", "most"]
SIDES: tuple[Side, Side] = ("least", "most")
_SIGNS = {"least": -1, "most": 1}


def has_fixed_sequence(games: Sequence[Game]) -> bool:
    """Whether every repeat meets this same sequence, whatever the learner does."""
    return not agreed([g.is_adaptive or g.match.luck.may_vary("sequence", "order") for g in games])


def declared_limits(quantity: Quantity, side: Side) -> list[Limit]:
    declared = quantity.lower_limit if side == "least" else quantity.trivial_limit
    limits = declared if isinstance(declared, Sequence) else [declared]
    return [each for each in limits if each is not None]


def value_of(limit: Limit, trace: Trace, side: Side) -> np.ndarray | None:
    """A limit in each round, for all the experts at once; None if this game does not give it."""
    try:
        value = limit(trace) if callable(limit) else limit
    except (NotApplicable, AttributeError):
        return None
    if value is None:
        return None
    values = np.asarray(value, dtype=float)
    if values.ndim == 2:
        values = values.min(axis=1) if side == "least" else values.max(axis=1)
    shape = trace.read("rounds").shape
    return values if values.shape == shape else np.broadcast_to(values, shape)


class Knowledge:
    """What is the same in every repeat of some finished games."""

    def __init__(self, games: Sequence[Game]) -> None:
        self._records = records_of(games[0])
        self.is_deterministic = not agreed(
            [game.match.luck.may_vary("sequence", "order", "learner", "move") for game in games]
        )
        """Nobody can have drawn a random number, so every repeat is this same game."""
        self.has_fixed_sequence = (
            not games[0].is_adaptive if self.is_deterministic else has_fixed_sequence(games)
        )
        self._known = {"problem", "sequence"} if self.has_fixed_sequence else {"problem"}

    def knows(self, name: str) -> bool:
        """Whether a name in the trace has the same values in every repeat."""
        return name in self._records and self._records[name].depends_on in self._known

    def unknown(self, names: Iterable[str]) -> list[str]:
        return sorted(name for name in names if not self.knows(name))


_Curves = dict[str, tuple[np.ndarray | None, set[str]]]
"""For each limit: its values, if the game gives them, and the names that it read."""


def _curves_of(limits: Sequence[Limit], kind: str, side: Side, traces: Traces) -> _Curves:
    """With a row for each game, or with one row for them all."""

    def evaluate(limit: Limit, trace: Trace) -> tuple[np.ndarray | None, set[str]]:
        names: set[str] = set()
        return value_of(limit, trace._noting(names), side), names

    curves: _Curves = {}
    for place, limit in enumerate(limits):
        values, names = zip(*traces.each(partial(evaluate, limit)), strict=True)
        curves[f"{side} {kind} {place}"] = stacked_or_none(values), agreed(list(names))
    return curves


class DeclaredCurves:
    """The limits that the setting declares of a quantity, in one block."""

    def __init__(self, quantity: Quantity, traces: Traces) -> None:
        self._quantity, self.traces = quantity, traces
        self._sides: dict[Side, _Curves] = {}

    def on(self, side: Side) -> _Curves:
        if side not in self._sides:
            limits = declared_limits(self._quantity, side)
            self._sides[side] = _curves_of(limits, "declared", side, self.traces)
        return self._sides[side]


class ClaimLimits:
    """The limits of one claim's quantity on one side, measured as its games go on."""

    def __init__(
        self, games: Sequence[Game], name: str, quantity: Quantity, side: Side, own: Any
    ) -> None:
        """`own` is the limit that the claim declares, if any."""
        self._games, self._name, self._quantity, self.side = games, name, quantity, side
        self._own = own
        self._names_read: dict[str, set[str]] = {}
        self.why_missing: str | None = None

    def measure(self, declared: DeclaredCurves, values: np.ndarray, rows: Any) -> Columns:
        """A curve for each limit at these rows. `values` are the quantity's there."""
        side, traces, found = self.side, declared.traces, {}
        if values.ndim == 3:
            values = values.min(axis=2) if side == "least" else values.max(axis=2)
        limits = dict(declared.on(side))
        if self._own is not None:
            limits |= _curves_of([self._own], "own", side, traces)
        for key, (curve, names) in limits.items():
            self._names_read.setdefault(key, set()).update(names)
            if curve is not None:
                found[key] = curve[:, rows]
        name = self._quantity.avoidable_by if side == "least" else None
        if name and name in traces and has_fixed_sequence(self._games):
            found[f"{side} on this sequence"] = values - traces.stacked(name)[:, rows]
        return found | {f"{side} measured": values}

    def take_tightest(
        self, curve: Columns, bound_reads: set[str], knowledge: Knowledge
    ) -> np.ndarray:
        """Takes the limits out of finished games' curves, and returns the tightest that counts.

        It is infinite if none does, or if the bound itself can differ in a rare game.
        """
        side, sign = self.side, _SIGNS[self.side]
        found = {n: curve.pop(n) for n in list(curve) if n.startswith(f"{side} ")}
        reached = sign * found.pop(f"{side} measured") - curve["bound_tolerance"]
        if "uncertainty" in curve:
            reached -= curve["uncertainty"]
        tightest = np.full(reached.shape, np.inf)
        if unknown := knowledge.unknown(bound_reads):
            names = listed([f"`{name}`" for name in unknown])
            self.why_missing = (
                f"the bound reads {names}, which can differ in such a game. Play a sequence "
                "that draws no random number, or bound a difference by what is known beforehand"
            )
            return sign * tightest
        for key, limit in found.items():
            if not knowledge.unknown(self._names_read.get(key, ())):
                # One that is lost by the end, as a broken promise is, or that this game passed,
                # was never a limit.
                signed = sign * limit
                counts = np.isfinite(limit[:, -1:]) & ~(signed < reached).any(1, keepdims=True)
                np.fmin(tightest, signed, out=tightest, where=counts)
        if agreed(list(np.isinf(tightest).max(axis=1))):
            self.why_missing = self._how_to_declare()
        return sign * tightest

    def _how_to_declare(self) -> str:
        low = self.side == "least"
        ways = [f"give the claim {'a `lower_limit`' if low else 'an `upper_limit`'}"]
        reads = {name for names in self._names_read.values() for name in names}
        is_declared = declared_limits(self._quantity, self.side)
        if "promised_range" in reads:
            has_rewards = hasattr(self._games[0].sequence, "reward_range")
            key = "reward_range" if has_rewards else "loss_range"
            ways.insert(0, f"give the sequence a `{key}`")
        elif "loss_spread" in reads:
            ways.insert(0, "give the sequence a `lipschitz` and a bounded domain")
        elif not is_declared and self._name in self._games[0].match.quantities:
            ways.insert(0, f"give its `Quantity` a `{'lower' if low else 'trivial'}_limit`")
        return (
            f"no {'lower' if low else 'upper'} limit on `{self._name}` is known beforehand. "
            f"To declare one, {', or '.join(ways)}"
        )


def limits_of_results(
    game: Game, traces: Traces, row: Mapping[str, Any], knowledge: Knowledge
) -> dict[str, Each]:
    """Columns such as `least_regret` and `most_regret`, within which learners are compared.

    `game` is the first of the batch, and `traces` are of the last block.
    """
    if knowledge.is_deterministic or game.quantity_label:
        return {}
    found = {}
    for name, quantity in game.match.quantities.items():
        for side in SIDES if quantity.shown_in and name in row else ():
            limits, sign = declared_limits(quantity, side), _SIGNS[side]
            ends = [traces.each(partial(_last_limit, each, side, knowledge)) for each in limits]
            tightest = [*map(partial(_tightest, sign), row[name], *map(cycle, ends))]
            if agreed([each is not None for each in tightest]):
                found[f"{side}_{name}"] = Each(tightest)
    return found


def _tightest(sign: int, value: float | None, *ends: float) -> float | None:
    """Of the limits that this value has not passed. The lower ones come negated."""
    if value is None or not any(map(math.isfinite, ends)):
        return None
    reached = sign * value - OF_OWN_SIZE * abs(value)
    kept = [end for end in ends if reached <= end < np.inf]
    return sign * min(kept) if kept else None


def _last_limit(limit: Limit, side: Side, knowledge: Knowledge, trace: Trace) -> float:
    """In the last round, negated if it is a lower one; infinite unless it is known beforehand."""

    def read_if_known(name: str) -> Any:
        if not knowledge.knows(name):
            raise NotApplicable
        # A theorem's hypothesis promises nothing of the sequence.
        is_promise = name == "promised_range" and "declared_range" in trace
        try:
            return trace.read("declared_range" if is_promise else name)
        except NotMeasured:  # it is not worth a replay of the game
            raise NotApplicable from None

    curve = value_of(limit, trace._derived(read_if_known), side)
    return np.inf if curve is None else _SIGNS[side] * float(curve[-1])
