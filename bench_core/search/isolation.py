"""A search in a worker process, so that a learner that crashes or hangs still gets a finding."""

import math
import tempfile
import warnings
from collections.abc import Callable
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
from bench_core.search.counterexamples import Request, described
from bench_core.search.families import Candidate, Family, settings_for
from bench_core.search.judge import Trial
from bench_core.search.last_game import LastGame
from bench_core.search.result import WorstCase

_SHORTEST_HANG = 5


def usual_limit(request: Request) -> TimeLimit:
    """With a budget in seconds, one game that takes as long as all of it counts as a hang."""
    seconds = request.budget.seconds
    return HANG if seconds == math.inf else TimeLimit(max(seconds, _SHORTEST_HANG))


def search_isolated(
    request: Request, limit: TimeLimit, progress: Callable[[float], None] | None
) -> WorstCase:
    with tempfile.TemporaryDirectory(prefix="bench-") as folder, closing(Worker(limit)) as worker:
        path = Path(folder, "last-game")
        last = LastGame(path)
        try:
            found, messages = worker.call(
                partial(_search, request, path), progress and (lambda: progress(last.progress[0]))
            )
        except WorkerLost as loss:
            return _fatal_game(request, last, loss)
    for message in messages:
        warn(message)
    return found


def _search(request: Request, path: Path) -> tuple[WorstCase, list[str]]:
    last_game.current = LastGame(path)
    with warnings.catch_warnings(record=True) as caught:
        found = request.search()
    return found, [str(each.message) for each in caught]


def _fatal_game(request: Request, last: LastGame, loss: WorkerLost) -> WorstCase:
    """The game that the worker was playing. It is not shrunk: each try would cost a worker."""
    if (noted := last.read()) is None:
        raise InputError(f"'{request.learner.name}' could not be loaded: {loss.reason}.")
    name, place, choices, conditions, horizon, seed, repeat = noted.description
    setting = next(s for s in settings_for(request.learner, request.setting) if s.name == name)
    family = Family(setting, setting.searches[place], choices)
    candidate = Candidate(family, conditions, np.nan_to_num(noted.table).clip(0, 1), horizon)
    run = single_run(request.learner, candidate.entry(), horizon, seed, repeat)
    trial = Trial(candidate, unfinished(run, loss.status, loss.reason), -math.inf)
    keys = {"horizon": horizon, "seed": seed} | ({"repeats": repeat + 1} if repeat else {})
    return described(request.learner, trial, last.progress[1] + 1, keys)
