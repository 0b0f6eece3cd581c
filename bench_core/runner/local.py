"""Runs on this machine's cores: a thread for each worker process."""

import queue
import threading
from collections import defaultdict, deque
from collections.abc import Generator
from typing import Any

from bench_core.referee.outcome import Outcome
from bench_core.runner.worker import Worker, time_limit
from bench_core.suite.runs import Run


def run_locally(
    runs: list[Run], jobs: int, timeout: float | None
) -> Generator[Outcome, None, None]:
    """Outcomes as they finish. The workers start at once, and closing the generator stops them."""
    batches = _batches(runs, jobs)
    workers = [Worker(time_limit(timeout)) for _ in range(min(jobs, len(batches)))]
    finished: queue.SimpleQueue[Outcome | BaseException] = queue.SimpleQueue()

    def feed(position: int, worker: Worker) -> None:
        try:
            while True:
                try:
                    batch = batches.popleft()
                except IndexError:
                    return
                # Workers start at different learners, so that none waits for another's compiler.
                batch.rotate(position * len(batch) // len(workers))
                for run in batch:
                    finished.put(worker.execute(run))
        except BaseException as error:
            finished.put(error)

    def outcomes() -> Generator[Any, None, None]:
        try:
            for position, worker in enumerate(workers):
                threading.Thread(target=feed, args=(position, worker), daemon=True).start()
            yield
            for _ in runs:
                outcome = finished.get()
                if isinstance(outcome, BaseException):
                    raise outcome
                yield outcome
        finally:
            batches.clear()
            for worker in workers:
                worker.close()

    next(started := outcomes())
    return started


def _batches(runs: list[Run], jobs: int) -> deque[deque[Run]]:
    """Learners on the same data go to one worker, which then solves for its comparator once."""
    groups: dict[tuple[Any, ...], deque[Run]] = defaultdict(deque)
    for run in runs:
        groups[run.sequence.name, run.sequence.params_json, run.horizon, run.repeat].append(run)
    # Each sequence is played once at the start, so that workers compile different games.
    ordered = [groups[key] for key in sorted(groups, key=lambda key: key[-1] > 0)]
    # The last few are shared out run by run, so that the workers finish together.
    whole, last = ordered[: -2 * jobs], ordered[-2 * jobs :]
    return deque([*whole, *(deque([run]) for group in last for run in group)])
