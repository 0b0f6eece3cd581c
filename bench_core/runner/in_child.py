"""Playing a suite's runs in a pool, each apart from the runs before it."""

import gc
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from bench_core import clock
from bench_core.referee.outcome import Outcome
from bench_core.runner import shared_state
from bench_core.runner.one_run import execute, unfinished
from bench_core.runner.pool import Lost, Pool
from bench_core.suite.runs import Run


def play_in(
    pool: Pool, runs: Sequence[Run], task: Callable[[Run], Outcome] = execute
) -> Iterator[tuple[Outcome, float]]:
    """Each run's outcome and seconds as it ends. `task` stands in for `execute` in the child."""
    results = pool.map([partial(_play, task, run) for run in runs])
    for run, result in zip(runs, results, strict=True):
        yield (unfinished(run, *result), math.inf) if isinstance(result, Lost) else result


def _play(task: Callable[[Run], Outcome], run: Run) -> tuple[Outcome, float]:
    shared_state.isolate_runs()
    started = clock.now()
    outcome = task(run)
    gc.collect(0)  # the collector counts objects, not bytes, and a dead game may hold large arrays
    return outcome, clock.now() - started
