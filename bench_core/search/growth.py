"""Whether the constant that a rate needs keeps growing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bench_core.referee.verdicts import Verdict
from bench_core.text import number

STEP = 4
"""Each rung of a ladder is this many times the one before. Slopes are for such a step."""
A_RISE = 0.03
"""A lost √(ln T) has this much up to 4 million rounds."""
_A_POWER, _A_POWER_OF_SIZE = 0.12, 0.25
"""√T in place of T^(2/3) has the slope 0.17. Sizes stay small, where logarithms are steeper."""
_NEARLY_LINEAR = 0.4
_LINEAR = 0.96
"""The power of the rounds like which a quantity grows while nothing is learned."""
_A_LOGARITHM, _ITS_ROOT = (0.8, 2.0), (0.4, 0.8)
"""The powers of the size's logarithm like which the constant grows, if one of those was lost."""
_STEEP, _STEEP_IN_SIZE = 0.25, 0.4
_HIGH_ENOUGH = {
    "horizon": 65_536,
    "size": 128,
    "delay": 256,
    "delay and size": 256,
    "scale": 65_536,
    "small scale": 65_536,
}
"""Below these, true rates too still rise. After a steep rise, one rung less will do."""
_SURE = 2.5
"""Standard errors."""
_CHANCE = "the repeats do not rule out chance"


@dataclass(frozen=True)
class Ladder:
    """The constant that a rate needs in a game's last round, on rungs of ever larger games.

    The games are of one family if that was still rising at the top, and else each rung's worst.
    """

    along: str
    """What changes from rung to rung: "horizon", "size", "scale", "small scale", "delay", or
    "delay and size", whose `sizes` are the delays."""
    sizes: Sequence[float]
    constants: Sequence[float]
    rates: Sequence[float]
    """The claim's own values."""
    errors: Sequence[float]
    """The constants' standard errors, which are 0 where nothing is left to chance."""
    needed_elsewhere: float | None = None
    """For one family: the largest constant of any like game two rungs or more below its top."""
    burn_in: float | None = None
    """If it is too long for this ladder: the rounds in which the easiest game is learned."""

    @property
    def measured(self) -> list[float]:
        """The quantity that the rate limits."""
        return [constant * rate for constant, rate in zip(self.constants, self.rates, strict=True)]

    @property
    def slope(self) -> float | None:
        """The power of the size like which the constant grows, over the last two steps."""
        return self._power_of(self.constants)

    @property
    def exponent(self) -> float | None:
        """The same for the quantity itself."""
        return self._power_of(self.measured)

    def _power_of(self, values: Sequence[float]) -> float | None:
        if len(values) < 3 or min(values[-1], values[-3]) <= 0:
            return None
        return math.log(values[-1] / values[-3], self.sizes[-1] / self.sizes[-3])

    @property
    def verdict(self) -> Verdict:
        if len(self.sizes) < 3:
            return Verdict.UNDECIDED
        if not self.is_rising:
            return Verdict.NOT_REFUTED
        return Verdict.UNDECIDED if self.doubt else Verdict.DOUBTFUL

    @property
    def looks_doubtful(self) -> bool:
        """It is, or more repeats are all that it lacks."""
        return self.is_rising and self.doubt in (None, _CHANCE)

    @property
    def _steps(self) -> np.ndarray:
        """The slopes of the last two."""
        return np.diff(np.log(self.constants[-3:])) / math.log(STEP)

    @property
    def is_rising(self) -> bool:
        """Whether one family has passed all smaller games, and shows no sign of a limit."""
        if self.needed_elsewhere is None or len(self.sizes) < 3 or min(self.constants[-3:]) <= 0:
            return False
        is_ahead = self.constants[-1] > STEP ** (2 * A_RISE) * self.needed_elsewhere
        goes_on = self._steps[-1] >= A_RISE and (self._gains_keep_up(1, 0) or self._is_capped)
        return bool(is_ahead and goes_on)

    @property
    def is_power(self) -> bool:
        """It rose like one, and not by one jump, or as a burn-in does that is nearly over."""
        least = _A_POWER if self.along == "horizon" else _A_POWER_OF_SIZE
        before, last = self._steps
        is_steady = last >= min((0.85 if self.along == "horizon" else 0.6) * before, _NEARLY_LINEAR)
        return bool(min(before, last) >= least and is_steady) or self._is_capped

    @property
    def _is_capped(self) -> bool:
        """At one horizon, a steep rise with the size bends as the regret nears its largest."""
        before, last = self._steps
        is_long = self.along == "size" and len(self.sizes) > 4
        return bool(is_long and before >= _STEEP_IN_SIZE and last >= _A_POWER_OF_SIZE)

    @property
    def lost_logarithm(self) -> float | None:
        """1 if it gains as much on each rung, or 1/2 if its square does. Else None.

        That must have lasted longer than the middle of a burn-in does.
        """
        if len(self.sizes) < 4 or min(self.constants[-4:]) <= 0:
            return None
        before, top = np.abs(np.log(self.sizes[-2:]))
        power = math.log(self.constants[-1] / self.constants[-2], top / before)
        for lost, (least, most) in ((1.0, _A_LOGARITHM), (0.5, _ITS_ROOT)):
            gains = np.diff(np.power(self.constants[-4:], 1 / lost))
            if least <= power <= most and gains[0] > 0 and (gains[1:] >= 0.95 * gains[:-1]).all():
                return lost
        return None

    @property
    def is_steep(self) -> bool:
        """A constant that creeps up to its limit does not rise as fast as this for long."""
        return self.is_power and bool(
            self._steps.mean() >= (_STEEP_IN_SIZE if self.along == "size" else _STEEP)
        )

    @property
    def _begins_to_learn(self) -> bool:
        """Whether the quantity grew in step with the rounds until the last rung, and then less."""
        if self.along != "horizon" or min(self.measured[-3:]) <= 0:
            return False
        before, last = np.diff(np.log(self.measured[-3:])) / math.log(STEP)
        noise = _SURE * self.errors[-1] / self.constants[-1] / math.log(STEP)
        return bool(before >= _LINEAR and last + noise < _LINEAR)

    def _gains_keep_up(self, steps: int, errors: float) -> bool:
        """Whether the quantity's gain from rung to rung rises against the rate's, at the top.

        A gain drops the terms of lower order, by which a constant can creep up to its limit.
        """
        if len(self.sizes) < steps + 2:
            return False
        measured, rates = (np.array(each[-steps - 2 :]) for each in (self.measured, self.rates))
        if (np.diff(rates) < -0.05 * rates[1:]).all():  # it shrinks, so the constant tells
            measured, rates = measured / rates, np.ones_like(rates)
        gains, noise = np.diff(measured), errors * self.errors[-1] * rates[-1]
        if (np.abs(np.diff(rates)) < 0.05 * rates[1:]).any():  # the rate does not grow here
            return bool(gains[-1] > noise and (gains[1:] >= 0.8 * gains[:-1]).all())
        gains, noise = gains / np.diff(rates), noise / abs(rates[-1] - rates[-2])
        return bool(gains[-1] - gains[0] > noise and (gains[1:] >= 1.04 * gains[:-1]).all())

    @property
    def doubt(self) -> str | None:
        """Why a constant that is rising does not count against the rate."""
        top, steps = max(self.sizes[-1], 1 / self.sizes[-1]), self._steps
        is_steep = self.is_steep
        if top < _HIGH_ENOUGH[self.along] / (STEP if is_steep else 1):
            return "games this small cannot show that it lasts"
        if self.burn_in == math.inf:
            return "it never began to learn even the easiest game, so this may be a long burn-in"
        if self.burn_in:
            return f"it needs {self.burn_in:,.0f} rounds even for the easiest game"
        if self._begins_to_learn:
            return "its growth has begun to slow, as at the end of a burn-in"
        if not (is_steep or ((self.is_power or self.lost_logarithm) and self._gains_keep_up(2, 0))):
            return "a slow rise to a limit would look the same"
        assert self.needed_elsewhere is not None
        least = 1.15 if self.errors[-1] else STEP ** (2 * A_RISE)
        needed = max(STEP ** min(0.6 * steps.sum(), 0.6), least) * self.needed_elsewhere
        if self.constants[-1] < needed:
            return f"much smaller games need {self.needed_elsewhere:.3g} already"
        is_sure = is_steep or self._gains_keep_up(2, _SURE)
        if not is_sure or self.constants[-1] - _SURE * self.errors[-1] < needed:
            return _CHANCE
        return None

    def __str__(self) -> str:
        along = self.along.removeprefix("small ")
        if len(self.sizes) < 3:
            return f"too few values of the {along} could be played to see a trend"
        trend = "as the scale shrinks" if along != self.along else f"with the {along}"
        if not self.is_rising:
            most, last = int(np.argmax(self.constants)), len(self.sizes) - 1
            ends = " and ".join(map(self._at, sorted({most if most < last else 0, last})))
            return f"no family of games keeps raising the constant {trend} ({ends})"
        said = f"on one family of games the constant rises {trend}"
        said += f", from {self._at(-3)} to {self._at(-1)}"
        if self.doubt:
            return f"{said}, but {self.doubt}"
        if self.lost_logarithm and not self.is_power:
            lost = "a logarithm" if self.lost_logarithm == 1 else "the root of a logarithm"
            return f"{said}, as it would if {lost} were missing"
        if self.along != "horizon" or self.exponent is None or self.slope is None:
            return f"{said}, or like the {along} to the power {self.slope:.2f}"
        claimed = self.exponent - self.slope
        return (
            f"{said}, since what it limits grows like T^{self.exponent:.2f} and not T^{claimed:.2f}"
        )

    def _at(self, place: int) -> str:
        return f"{number(self.constants[place], 3)} at {number(self.sizes[place], 3)}"

    def as_dict(self) -> dict[str, Any]:
        names = ("along", "sizes", "measured", "rates", "constants", "errors", "slope", "exponent")
        return {name: getattr(self, name) for name in (*names, "verdict")}


def table_of(ladders: Sequence[Ladder]) -> pd.DataFrame:
    """A row for each rung. A constant has a standard error where chance is involved."""
    rows = [
        (ladder.along, *rung)
        for ladder in ladders
        for rung in zip(
            ladder.sizes,
            ladder.measured,
            ladder.rates,
            ladder.constants,
            ladder.errors,
            strict=True,
        )
    ]
    table = pd.DataFrame(rows, columns=["along", "rung", "measured", "rate", "constant", "error"])
    return table if table["error"].any() else table.drop(columns="error")
