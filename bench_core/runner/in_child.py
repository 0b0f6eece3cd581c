"""Playing some of a suite's runs in a pool, each apart from the runs before it."""

import gc
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from bench_core import clock
from bench_core.referee.outcomes import Outcomes
from bench_core.referee.remembered import remembering
from bench_core.runner import shared_state
from bench_core.runner.batching import Batching
from bench_core.runner.one_run import unfinished
from bench_core.runner.pool import Lost, Pool
from bench_core.store.packed import packed, received
from bench_core.suite.runs import Run

Task = Callable[[Sequence[Run]], Iterable[Outcomes]]
_batchings: dict[tuple[Any, ...], Batching] = defaultdict(Batching)


def execute_repeats(runs: Sequence[Run]) -> Iterable[Outcomes]:
    return _batchings[runs[0].pair].batches(runs)


def play_in(
    pool: Pool, runs: Sequence[Run], task: Task = execute_repeats
) -> Iterator[tuple[Outcomes, float]]:
    """Batches, and a run's seconds in each. `task` is called in the child, with each pair's runs.

    The runs go there and back as one message. If the child is lost, each run is played again
    by itself, so a crash costs only the run that causes it.
    """
    results = pool.call(partial(_play, task, runs))
    if not isinstance(results, Lost):
        yield from ((received(summary, numbers), seconds) for summary, numbers, seconds in results)
    elif len(runs) == 1:
        yield Outcomes(unfinished(runs[0], *results)), math.inf
    else:
        for run in runs:
            yield from play_in(pool, [run], task)


def _play(task: Task, runs: Sequence[Run]) -> list[tuple[str, bytes, float]]:
    shared_state.isolate_runs()
    pairs, results = defaultdict(list), list[tuple[str, bytes, float]]()
    for run in runs:
        pairs[run.pair].append(run)
    with remembering():
        for repeats in pairs.values():
            started, stored = clock.now(), list(map(packed, task(repeats)))
            seconds = (clock.now() - started) / len(repeats)
            results += [(*each, seconds) for each in stored]
    gc.collect(0)  # the collector counts objects, not bytes, and a dead game may hold large arrays
    return results
