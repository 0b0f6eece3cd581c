"""A search in worker processes: it uses every core, and a crash or a hang is a finding."""

import math
import tempfile
import warnings
from collections.abc import Sequence
from concurrent import futures
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from bench_core.clock import TimeLimit
from bench_core.errors import InputError, warn
from bench_core.runner.one_run import unfinished
from bench_core.runner.single import single_run
from bench_core.runner.worker import HANG, Worker, WorkerLost
from bench_core.search import last_game
from bench_core.search.families import Candidate
from bench_core.search.judge import Trial
from bench_core.search.lane import Found, carried_out
from bench_core.search.last_game import LastGame
from bench_core.search.request import Lane, Request
from bench_core.search.result import WorstCase, described
from bench_core.search.surveying import family_at
from bench_core.search.whole import Progress, is_needless, searched

_SHORTEST_HANG = 5


def usual_limit(request: Request) -> TimeLimit:
    """With a budget in seconds, one game that takes as long as all of it counts as a hang."""
    seconds = request.budget.seconds
    return HANG if seconds == math.inf else TimeLimit(max(seconds, _SHORTEST_HANG))


def search_isolated(
    request: Request, limit: TimeLimit, progress: Progress | None, jobs: int | None = None
) -> WorstCase:
    from loky import cpu_count

    if jobs is not None and jobs < 1:
        raise InputError(f"'jobs' must be at least 1, not {jobs}.")
    jobs = min(jobs or cpu_count(), 4 * len(request.claims))
    with (
        tempfile.TemporaryDirectory(prefix="bench-") as folder,
        closing(_Workers(limit, jobs, Path(folder))) as workers,
    ):
        found = searched(request, workers.carry_out, jobs, progress)
    for message in workers.warnings:
        warn(message)
    return found


class _Workers:
    def __init__(self, limit: TimeLimit, jobs: int, folder: Path) -> None:
        self._limit, self._folder = limit, folder
        self._idle = [Worker(limit) for _ in range(jobs)]
        self._busy: dict[futures.Future[Found], tuple[int, Worker, LastGame]] = {}
        self._threads = futures.ThreadPoolExecutor(2 * jobs)
        self._started = 0
        self.warnings: dict[str, None] = {}
        for worker in self._idle[:-1]:  # they get ready during the first look
            self._threads.submit(worker.call, _prepare)

    def carry_out(self, lanes: Sequence[Lane], progress: Progress) -> dict[int, Found]:
        waiting, found = list(range(len(lanes))), dict[int, Found]()
        while waiting or self._busy:
            while waiting and self._idle:
                self._start(waiting[0], lanes[waiting.pop(0)])
            done, _ = futures.wait(self._busy, 0.1, futures.FIRST_COMPLETED)
            for future in done:
                place, worker, _ = self._busy.pop(future)
                self._idle.append(worker)
                found[place] = future.result()
            waiting = [place for place in waiting if not is_needless(place, lanes, found)]
            for future, (place, worker, _) in list(self._busy.items()):
                if is_needless(place, lanes, found):
                    del self._busy[future]
                    worker.close()
                    self._idle.append(Worker(self._limit))
            left = len(waiting) + sum(1 - min(g.progress[0], 1) for *_, g in self._busy.values())
            progress(1 - left / len(lanes))
        return found

    def _start(self, place: int, lane: Lane) -> None:
        self._started += 1
        path, worker = self._folder / f"lane-{self._started}", self._idle.pop()
        last = LastGame(path)

        def waited_for() -> Found:
            try:
                found, messages = worker.call(partial(_in_worker, lane, path))
            except WorkerLost as loss:
                return Found(_fatal_game(lane, last, loss), (True,))
            self.warnings |= dict.fromkeys(messages)
            return found

        self._busy[self._threads.submit(waited_for)] = place, worker, last

    def close(self) -> None:
        for worker in (*self._idle, *(worker for _, worker, _ in self._busy.values())):
            worker.close()
        self._threads.shutdown(wait=False, cancel_futures=True)


def _prepare() -> None:
    """Unpickling this function imports the search."""


def _in_worker(lane: Lane, path: Path) -> tuple[Found, list[str]]:
    last_game.current = LastGame(path)
    with warnings.catch_warnings(record=True) as caught:
        found = carried_out(lane)
    return found, [str(each.message) for each in caught]


def _fatal_game(lane: Lane, last: LastGame, loss: WorkerLost) -> WorstCase:
    """The game that the worker was playing. It is not shrunk: each try would cost a worker."""
    request = lane.request
    if (noted := last.read()) is None:
        raise InputError(f"'{request.learner.name}' could not be loaded: {loss.reason}.")
    name, place, choices, conditions, horizon, seed, repeat = noted.description
    family = family_at(request, name, place, choices)
    candidate = Candidate(family, conditions, np.nan_to_num(noted.table).clip(0, 1), horizon)
    run = single_run(request.learner, candidate.entry(), horizon, seed, repeat)
    trial = Trial(candidate, unfinished(run, loss.status, loss.reason), -math.inf)
    keys = {"horizon": horizon, "seed": seed} | ({"repeats": repeat + 1} if repeat else {})
    return described(request, lane.claim, trial, last.progress[1] + 1, keys)
