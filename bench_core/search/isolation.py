"""A search in the pool's processes: it uses every core, and a crash or a hang is a finding."""

import math
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from loky import cpu_count

from bench_core.clock import HANG, TimeLimit
from bench_core.errors import InputError, warn
from bench_core.maths.vectors import extent
from bench_core.registry.specs import Spec
from bench_core.runner.one_run import unfinished
from bench_core.runner.pool import Lost, Pool, Result
from bench_core.runner.single import single_run
from bench_core.search import last_game
from bench_core.search.attack import worst_game
from bench_core.search.families import Candidate
from bench_core.search.judge import Budget
from bench_core.search.lane import Found, run_lane
from bench_core.search.last_game import LastGame
from bench_core.search.reporting import describe
from bench_core.search.request import Lane, Request
from bench_core.search.result import WorstCase
from bench_core.search.surveying import family_at
from bench_core.search.trials import Trial
from bench_core.search.whole import Progress, is_needless, search
from bench_core.suite.plan import Attack

_SHORTEST_HANG = 5


def usual_limit(request: Request) -> TimeLimit:
    """With a budget in seconds, one game that takes as long as all of it counts as a hang."""
    seconds = request.budget.seconds
    return HANG if seconds == math.inf else TimeLimit(max(seconds, _SHORTEST_HANG))


def search_isolated(
    request: Request, limit: TimeLimit, progress: Progress | None, jobs: int | None = None
) -> WorstCase:
    if jobs is not None and jobs < 1:
        raise InputError(f"'jobs' must be at least 1, not {jobs}.")
    jobs = min(jobs or cpu_count(), 4 * len(request.claims))
    with tempfile.TemporaryDirectory(prefix="bench-") as folder, Pool(limit, jobs) as pool:
        for _ in range(jobs - 1):  # they get ready during the first look
            pool.submit(pool.call, _prepare)
        files = (Path(folder, f"lane-{number}") for number in count())
        return search(request, partial(_run_lanes, pool, files), jobs, progress)


def attack_isolated(
    learners: Sequence[Spec],
    attack: Attack,
    seed: int,
    limit: TimeLimit,
    jobs: int | None,
    rival: Spec | None = None,
) -> Iterator[WorstCase | None]:
    """Each learner's worst game, in their order. One that ends its process is the worst."""
    requests = [Request(each, Budget(), seed=seed, rival=rival) for each in learners]
    size = min(jobs or cpu_count(), len(learners))
    with tempfile.TemporaryDirectory(prefix="bench-") as folder, Pool(limit, size) as pool:
        games = [LastGame(Path(folder, f"attack-{place}")) for place in range(len(requests))]
        tasks = [
            pool.submit(pool.call, partial(_in_child, partial(worst_game, each, attack), last.path))
            for each, last in zip(requests, games, strict=True)
        ]
        for request, last, task in zip(requests, games, tasks, strict=True):
            result = task.result()
            yield (
                _fatal_game(request, None, last, result) if isinstance(result, Lost) else result[0]
            )


def _run_lanes(
    pool: Pool, files: Iterator[Path], lanes: Sequence[Lane], progress: Progress
) -> dict[int, Found]:
    """A lane is cancelled once an earlier one has made it needless."""
    games, found = [LastGame(next(files)) for _ in lanes], dict[int, Found]()
    left = {
        place: pool.submit(
            pool.call, partial(_in_child, partial(run_lane, lane), games[place].path)
        )
        for place, lane in enumerate(lanes)
    }
    while left:
        futures.wait(left.values(), 0.1, futures.FIRST_COMPLETED)
        for place in list(left):
            if is_needless(place, lanes, found):
                pool.cancel(left.pop(place))
            elif left[place].done():
                result = left.pop(place).result()
                if isinstance(result, Lost):
                    lane = lanes[place]
                    fatal = _fatal_game(lane.request, lane.claim, games[place], result)
                    result = Found(fatal, (True,)), []
                found[place], messages = result
                for message in messages:
                    warn(message)
        progress(1 - sum(1 - min(games[place].progress[0], 1) for place in left) / len(lanes))
    return found


def _prepare() -> None:
    """Unpickling this function imports the search, and calling a compiled one imports numba."""
    extent(np.zeros(1))


def _in_child(task: Callable[[], Result], path: Path) -> tuple[Result, list[str]]:
    last_game.current = LastGame(path)
    with warnings.catch_warnings(record=True) as caught:
        found = task()
    return found, [str(each.message) for each in caught]


def _fatal_game(request: Request, claim: str | None, last: LastGame, loss: Lost) -> WorstCase:
    """The game that the worker was playing. It is not shrunk: each try would cost a worker."""
    if (noted := last.read()) is None:
        raise InputError(f"'{request.learner.name}' could not be loaded: {loss.reason}.")
    name, place, choices, conditions, horizon, seed, repeat = noted.description
    family = family_at(request, name, place, choices)
    candidate = Candidate(family, conditions, np.nan_to_num(noted.table).clip(0, 1), horizon)
    run = single_run(request.learner, candidate.entry(), horizon, seed, repeat)
    trial = Trial(candidate, unfinished(run, loss.status, loss.reason), -math.inf)
    keys = {"horizon": horizon, "seed": seed} | ({"repeats": repeat + 1} if repeat else {})
    return describe(request, claim, trial, last.progress[1] + 1, keys)
