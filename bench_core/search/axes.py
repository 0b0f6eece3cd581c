"""The ladders: what grows from rung to rung, and the sizes of the games on each."""

from collections.abc import Callable
from typing import NamedTuple

from bench_core.search.families import Family
from bench_core.search.growth import STEP
from bench_core.search.judge import Judge
from bench_core.search.request import Request
from bench_core.search.series import ROUNDS_PER_DELAY, Rung

_SHORTEST, _LONGEST, _WIDEST = 4**4, 4**11, 512
_HORIZON_FOR_SIZES = 4**7


class Axis(NamedTuple):
    name: str
    rungs: Callable[[Family], list[Rung]]
    """Empty for a family that cannot vary it."""
    weight: float = 1.0
    """Its share of the work, against the other ladders of its lane."""


def horizons() -> Axis:
    return Axis("horizon", lambda _: [Rung(t, t) for t in _powers(_SHORTEST, _LONGEST)])


def longer_games(judge: Judge, longest: int) -> Axis:
    """For an explicit bound. It skips games that cost little more than their setting up."""

    def rungs(family: Family) -> list[Rung]:
        *lengths, top = _powers(_SHORTEST, longest)
        fixed = judge.price(family, 2, 0)
        kept = [t for t in lengths if judge.price(family, 2, t) >= 1.5 * fixed]
        return [Rung(t, t) for t in (*kept, top)]

    return Axis("horizon", rungs)


def sizes(request: Request, judge: Judge) -> Axis:
    """The horizon is the same on every rung, and is the longest that the fourth can afford."""

    def rungs(family: Family) -> list[Rung]:
        if family not in judge.costs or len(set(family.search.widths)) == 1:
            return []
        widths = _powers(2, min(judge.costs[family].widest(judge.is_compiled), _WIDEST))
        horizon = request.horizon or _HORIZON_FOR_SIZES
        while widths and not request.horizon and horizon > _SHORTEST:
            fits = (width := widths[:4][-1]) * horizon <= judge.largest_game
            if fits and judge.price(family, width, horizon) <= request.effort / 120:
                break
            horizon //= 2
        widest = max(horizon // 8, 32)  # with more actions than that, no learner has time to learn
        return [Rung(w, horizon, w) for w in widths if family.search.widths[0] <= w <= widest]

    return Axis("size", rungs)


def scales(request: Request, factor: float) -> Axis:
    """The horizon grows too, or a regret that is as large as it can be would stop rising."""

    def rungs(family: Family) -> list[Rung]:
        least, most = family.scales
        found = [
            Rung(factor**k, request.horizon or 16 * STEP**k, None, {"scale": factor**k})
            for k in range(6)
        ]
        found = [each for each in found if least <= each.size <= most]
        return found if len(found) > 2 else []

    return Axis("scale" if factor > 1 else "small scale", rungs)


def delays(request: Request, with_size: bool = False) -> Axis:
    """`with_size` doubles the actions too, since a product passes a sum only if both grow."""

    def rungs(family: Family) -> list[Rung]:
        longest = request.horizon // 16 if request.horizon else 256
        least, most = family.width_for(None, 2), family.search.widths[1]
        if "delay" not in family.choices or (with_size and (request.width or most < 16 * least)):
            return []
        return [
            Rung(
                delay,
                request.horizon or ROUNDS_PER_DELAY * delay // (4 if with_size else 1),
                least * 2**n if with_size else None,
                {"delay": delay},
            )
            for n, delay in enumerate(_powers(1, longest))
        ]

    return Axis("delay and size" if with_size else "delay", rungs, weight=6)


def _powers(first: int, most: int) -> list[int]:
    return [size for size in (first * STEP**n for n in range(12)) if size <= most]
