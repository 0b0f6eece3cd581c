"""What a game costs, counted and never timed, so that a budget ends alike under any load.

The unit of work is about a microsecond. A learner's round is priced by the lines of Python that it
runs and the numbers that it holds, which a game of a few rounds shows.
"""

import sys
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bench_core.registry.specs import Spec
from bench_core.runner.one_run import game_for
from bench_core.runner.single import single_run
from bench_core.runner.transcript import Call, record
from bench_core.search.families import Conditions, Family

GAME = 900
"""Setting up and scoring a game, at an `overhead` of 1."""
_PROBED_ROUNDS, _LONG = 4, 4096
_MAX_WORK_PER_ROUND = 3_000


class Round(NamedTuple):
    interpreted: float
    compiled: float


class Costs:
    """The price of one learner's rounds in one family."""

    def __init__(self, learner: Spec, family: Family, conditions: Conditions) -> None:
        self._learner, self._family, self._conditions = learner, family, conditions
        self._probed = cache(self._probe)

    def of_round(self, width: int) -> Round:
        above = 1 << (width - 1).bit_length()
        interpreted, compiled = self._probed(above)
        return Round(interpreted * (1 + width / above) / 2 + 6, compiled * width / above)

    def widest(self, is_compiled: bool) -> int:
        """Widths are probed upwards, so that a learner of cubic cost is never tried too wide."""
        width, most = self._family.search.widths
        while width < most and self.of_round(width)[is_compiled] < _MAX_WORK_PER_ROUND / 4:
            width = min(2 * width, most)
        return width

    def grows_with_horizon(self, width: int) -> bool:
        """Whether the learner holds something for each round, and so may take longer for each."""
        sample, held = self._family.sample(self._conditions, width, _LONG), []
        with suppress(Exception):  # a fault is for the judge to report
            for rounds in (_LONG // 16, _LONG):
                game = game_for(single_run(self._learner, sample.entry(), rounds))
                held.append(_numbers_in(game.twin, depth=3))
        return len(held) < 2 or held[1] > 2 * held[0]

    def _probe(self, width: int) -> Round:
        sample = self._family.sample(self._conditions, width, _PROBED_ROUNDS)
        sample.save_for_crash_report()
        lines, held = 0, 0

        def count(frame: Any, event: str, _: Any) -> Any:
            nonlocal lines
            lines += event == "line"
            return count

        def traced(call: Call, learner: Any) -> None:
            nonlocal held
            tracer = sys.gettrace()
            sys.settrace(count)
            try:
                getattr(learner, call.method)(*call.arguments)
            finally:
                sys.settrace(tracer)
            held = _numbers_in(learner, depth=3)

        with suppress(Exception):  # a fault is for the judge to report
            record(single_run(self._learner, sample.entry(), sample.horizon)).answers(traced)
        each = 2 ** round(np.log2(1 + lines / _PROBED_ROUNDS))
        arrays = 0.006 * held + 0.03 * width
        return Round(8 + 0.5 * each + arrays, 0.4 + 0.002 * each + arrays / 2)


def _numbers_in(value: Any, depth: int) -> int:
    if isinstance(value, np.ndarray):
        return value.size
    parts = value if isinstance(value, list | tuple) else getattr(value, "__dict__", {}).values()
    return sum(_numbers_in(part, depth - 1) for part in parts) if depth else 0
