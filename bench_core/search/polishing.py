"""Taking a small game of continuous cells to the top of its hill, with L-BFGS."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np

from bench_core.search.families import Conditions, Family
from bench_core.search.judge import Judge
from bench_core.search.trials import Trial

_MOST_CELLS = 100
_MOST_STEPS = 40
_WIDTH = 5
"""More dimensions have fewer false summits, and each costs a game for every round."""


class _Ended(Exception):
    pass


def _polished(start: Trial, judge: Judge, may_go_on: Callable[[], bool]) -> Trial:
    """The best game that the optimiser met, or the first that shows a fault."""
    from scipy.optimize import Bounds, minimize

    best, game = start, start.candidate
    turned = game.table.copy()
    turned[:, game.width :] = 1 - turned[:, game.width :]
    are_idle = judge(game.with_table(turned)).score == start.score  # the extra columns
    free = game.width if are_idle else game.table.shape[1]

    def slack(cells: np.ndarray) -> float:
        nonlocal best
        table = game.table.copy()
        table[:, :free] = cells.reshape(len(table), free)
        trial = judge(game.with_table(table))
        if trial.is_fault or trial.score > best.score:
            best = trial
        if trial.is_fault or not may_go_on():
            raise _Ended
        return -max(trial.score, -abs(start.score) - 1) / (abs(start.score) or 1)

    options = {"maxiter": _MOST_STEPS, "eps": 1e-6, "ftol": 1e-4, "maxls": 8}
    with suppress(_Ended):
        cells = game.table[:, :free].ravel()
        minimize(slack, cells, method="L-BFGS-B", bounds=Bounds(0, 1), options=options)
    return best


def from_random_starts(
    judge: Judge,
    family: Family,
    conditions: Conditions,
    size: tuple[int | None, int],
    rng: np.random.Generator,
) -> Iterator[Trial]:
    """Without end: a random game, polished. `size` is a width, if one is asked, and a horizon."""
    width = size[0] or int(np.clip(_WIDTH, *family.search.widths))
    conditions = {**conditions, **family.search.smoothest}
    while True:
        yield (start := judge(family.sample(conditions, width, size[1], int(rng.integers(2**31)))))
        yield _polished(start, judge, lambda: judge.spent < 1)


def suits(family: Family, width: int | None, horizon: int) -> bool:
    is_continuous = not (family.search.is_binary or family.search.population)
    return is_continuous and horizon * family.columns(width or _WIDTH) <= _MOST_CELLS
