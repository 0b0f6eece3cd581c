"""Runs on this machine's cores, shared out among the pool's processes."""

import queue
import time
from collections import defaultdict, deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

from bench_core.clock import TimeLimit
from bench_core.referee.outcomes import Outcomes
from bench_core.runner.in_child import play_in
from bench_core.runner.pool import Pool
from bench_core.runner.repeats import EarlierRepeats
from bench_core.suite.runs import Run

_SECONDS_TOGETHER = 0.1
"""Quick runs are sent to a worker together, about this much of them."""
_MANY_RUNS, _SECONDS_BETWEEN_GROUPS = 200, 0.05
"""While many runs are left, outcomes are handed on in groups, which are far cheaper to store."""


def run_locally(
    runs: list[Run], jobs: int, limit: TimeLimit | None
) -> Generator[list[Outcomes], None, None]:
    """Outcomes as they finish. The workers start at once, and closing the generator stops them."""
    groups, earlier = _groups(runs, jobs), EarlierRepeats(bool(limit and limit.ends_pair))
    pool = Pool(limit, min(jobs, len(groups)))
    finished: queue.SimpleQueue[Outcomes | BaseException] = queue.SimpleQueue()

    def share_of(position: int) -> Iterator[Run]:
        with suppress(IndexError):
            while group := groups.popleft():
                # Workers start at different learners, so that none waits for another's compiler.
                group.rotate(position * len(group) // pool.size)
                yield from group

    def play(together: list[Run]) -> None:
        by_id = {run.id: run for run in together}
        for outcomes, seconds in play_in(pool, together):
            earlier.note(by_id[(first := outcomes[0]).run_id], first, seconds)
            finished.put(outcomes)
        together.clear()

    def feed(position: int) -> None:
        together, seconds = list[Run](), 0.0
        try:
            for run in share_of(position):
                if copy := earlier.copy_for(run):
                    finished.put(Outcomes(copy))
                    continue
                if together and earlier.seconds(run) > _SECONDS_TOGETHER:
                    play(together)
                seconds = earlier.seconds(run) + (seconds if together else 0)
                together.append(run)
                if seconds > _SECONDS_TOGETHER:
                    play(together)
            if together:
                play(together)
        except BaseException as error:
            finished.put(error)

    def outcomes() -> Generator[Any, None, None]:
        try:
            for position in range(pool.size):
                pool.submit(feed, position)
            yield
            left = len(runs)
            while left:
                some = [finished.get() for _ in range(max(finished.qsize(), 1))]
                if error := next((e for e in some if isinstance(e, BaseException)), None):
                    raise error
                left -= sum(len(each) for each in some if isinstance(each, Outcomes))
                due = time.monotonic() + _SECONDS_BETWEEN_GROUPS
                yield some
                time.sleep(max(due - time.monotonic(), 0) if left > _MANY_RUNS else 0)
        finally:
            groups.clear()
            pool.close()

    next(started := outcomes())
    return started


def _groups(runs: list[Run], jobs: int) -> deque[deque[Run]]:
    """Learners on the same data go to one worker, which then solves for its comparator once."""
    groups: dict[tuple[Any, ...], deque[Run]] = defaultdict(deque)
    for run in runs:
        groups[run.sequence.name, run.sequence.params_json, run.horizon, run.repeat].append(run)
    # Each sequence is played once at the start, so that workers compile different games.
    ordered = [groups[key] for key in sorted(groups, key=lambda key: key[-1] > 0)]
    # The last few are shared out run by run, so that the workers finish together.
    whole, last = ordered[: -2 * jobs], ordered[-2 * jobs :]
    return deque([*whole, *(deque([run]) for group in last for run in group)])
