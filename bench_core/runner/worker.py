"""A child process that runs plugins' code, so that a crash or a hang harms only one task."""

import faulthandler
import gc
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe
from pathlib import Path
from typing import IO, Any, TypeVar

from loky import ProcessPoolExecutor
from loky.process_executor import TerminatedWorkerError

from bench_core import clock
from bench_core.clock import TimeLimit
from bench_core.referee.outcome import Outcome
from bench_core.runner import guardian, shared_state
from bench_core.runner.one_run import execute, unfinished
from bench_core.runner.options import checked_timeout
from bench_core.sources import plugin_files
from bench_core.sources.dependencies import CORE
from bench_core.suite.runs import Run

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
"""Stop glibc releasing memory between blocks, which the next block would have to fault in."""
HANG = TimeLimit(seconds=15, per_round=0.01)
"""A check or a search that is given no timeout takes a game that is slower than this for a hang."""
Result = TypeVar("Result")


def time_limit(timeout: float | None) -> TimeLimit | None:
    checked_timeout(timeout)
    return None if timeout is None else TimeLimit(timeout)


class WorkerLost(Exception):
    """A task gave no result. The message says how it ended."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(status, reason)
        self.status, self.reason = status, reason


class Worker:
    """One child process. It starts with the first task, and again after it has died."""

    def __init__(self, limit: TimeLimit | None) -> None:
        self._limit = limit
        self._executor: Any = None
        self._closed = False
        self._guard = threading.Lock()
        handle, name = tempfile.mkstemp(prefix="bench-worker-", suffix=".log")
        os.close(handle)
        self._log = Path(name)

    def execute(self, run: Run, task: Callable[[Run], Outcome] = execute) -> Outcome:
        """A run of a suite. `task` stands in for `execute` in the child."""
        try:
            return self.call(partial(_apart_from_other_runs, task, run))
        except WorkerLost as loss:
            return unfinished(run, loss.status, loss.reason)

    def execute_each(self, runs: Sequence[Run]) -> Iterator[tuple[Outcome, float]]:
        """Sends the runs at once, and gives each one's outcome and seconds as it ends."""
        left = deque(runs)
        while left:
            future = self._submit(partial(_play_and_send, list(left)))
            future.add_done_callback(partial(_end_if_lost, self._sender))
            with suppress(EOFError, OSError):
                while left and (played := self._receiver.recv()):
                    left.popleft()
                    yield played
            try:
                self._result(future)
            except WorkerLost as loss:
                self._discard()
                if left:
                    yield unfinished(left.popleft(), loss.status, loss.reason), math.inf

    def call(
        self, task: Callable[[], Result], while_waiting: Callable[[], None] | None = None
    ) -> Result:
        """What the task returns or raises in the child. Raises WorkerLost if it does neither."""
        future = self._submit(task)
        while while_waiting and not futures.wait([future], timeout=0.1).done:
            while_waiting()
        return self._result(future)

    def _submit(self, task: Callable[[], Result]) -> "futures.Future[Result]":
        with self._guard:
            if self._closed:
                raise RuntimeError("the worker is closed")
            if not self._executor:
                self._receiver, self._sender = Pipe(duplex=False)
                folders = plugin_files.appended_folders()
                self._executor = ProcessPoolExecutor(
                    1,
                    initializer=_prepare,
                    initargs=(os.getpid(), self._log, folders, self._sender),
                    env=_ONE_THREAD | _KEEP_MEMORY,
                )
            future: futures.Future[Result] = self._executor.submit(
                _call_in_child, task, self._limit
            )
            return future

    def _result(self, future: "futures.Future[Result]") -> Result:
        try:
            return future.result()
        except TerminatedWorkerError as death:
            self._executor = None
            raise self._cause_of(str(death)) from None

    def _discard(self) -> None:
        with self._guard:
            if self._executor:
                self._executor.shutdown(wait=True, kill_workers=True)
            self._executor = None

    def _cause_of(self, death: str) -> WorkerLost:
        log = self._log.read_text(errors="replace")
        frames = re.findall(r'File "([^"]+)", line (\d+) in (\w+)', log)
        ours = ("<", str(CORE), sys.base_prefix + os.sep + "lib")
        places = [
            f" in {function} ({Path(file).name}, line {line})"
            for file, line, function in frames
            if not file.startswith(ours) and not re.search("loky|numpy|numba", file)
        ]
        place = places[0] if places else ""
        if self._limit and log.startswith("Timeout"):
            allowed = f"{self._limit.seconds:g} s"
            if self._limit.per_round:
                allowed += f" and {self._limit.per_round:g} s for each round"
            return WorkerLost("timeout", f"still running after {allowed}{place}")
        cause = re.search(r"\{(.*?)\}", death)
        ending = cause[1] if cause else "no exit code"
        return WorkerLost("failed", f"the worker process died: {ending}{place}")

    def close(self) -> None:
        self._closed = True
        self._discard()
        self._log.unlink(missing_ok=True)


def _end_if_lost(sender: Any, future: "futures.Future[Any]") -> None:
    """Wake whoever waits for outcomes that will not come, even in the middle of one."""
    if future.cancelled() or future.exception():
        with suppress(OSError), sender:
            sender.send(None)


_log: IO[str]
_guardian: Any
_sender: Any
# A worker that has compiled a lot is replaced between two tasks, and nothing is lost.
warnings.filterwarnings("ignore", "A worker was restarted", module="loky")


def _prepare(parent: int, log: Path, plugin_folders: set[str], sender: Any) -> None:
    global _log, _guardian, _sender
    _sender = sender
    plugin_files.appended_folders().update(plugin_folders)  # it inherits the parent's `sys.path`
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)  # importing numba makes many objects, and little garbage
    os.dup2(2, 1)  # whatever a plugin prints must stay out of the results on standard output
    sys.stdout = sys.stderr
    _log = log.open("w")
    faulthandler.enable(_log)
    guard = [sys.executable, "-P", guardian.__file__, str(parent), str(os.getpid()), str(log)]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    _guardian = subprocess.Popen(guard, start_new_session=True, **quiet)  # type: ignore[call-overload]


def _call_in_child(task: Callable[[], Result], limit: TimeLimit | None) -> Result:
    faulthandler.enable(_log)  # loky points it at standard error after `_prepare`
    try:
        with clock.limited(limit, _log):
            return task()
    except (KeyboardInterrupt, GeneratorExit, SystemExit) as error:  # a plugin raised it
        raise WorkerLost("failed", f"it raised {type(error).__name__}") from None


def _play_and_send(runs: list[Run]) -> None:
    for run in runs:
        started = clock.now()
        outcome = _apart_from_other_runs(execute, run)
        seconds = clock.now() - started
        clock.begin_loading()  # sending is no part of the game
        _sender.send((outcome, seconds))


def _apart_from_other_runs(task: Callable[[Run], Outcome], run: Run) -> Outcome:
    shared_state.isolate_runs()
    outcome = task(run)
    gc.collect(0)  # the collector counts objects, not bytes, and a dead game may hold large arrays
    return outcome
