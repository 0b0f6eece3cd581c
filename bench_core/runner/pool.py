"""The one pool of child processes, in which suites, checks, the search and figures all run.

A crash or a hang in a plugin then harms only one task, which comes back as `Lost`.
"""

import faulthandler
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe
from pathlib import Path
from typing import IO, Any, NamedTuple, Self, TypeVar, cast

import cloudpickle
from loky import ProcessPoolExecutor, cpu_count
from loky.process_executor import TerminatedWorkerError

from bench_core import clock
from bench_core.clock import TimeLimit
from bench_core.garbage import collect_seldom
from bench_core.runner import guardian
from bench_core.sources import plugin_files
from bench_core.sources.dependencies import CORE

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
"""Stop glibc releasing memory between blocks, which the next block would have to fault in."""
Result = TypeVar("Result")


class Lost(NamedTuple):
    """How a task ended that gave no result."""

    status: str
    """Either "failed" or "timeout"."""
    reason: str


class Pool:
    """Each thread that uses it gets a child process of its own, which starts with its first task.

    `call` waits for that child. To keep several busy, `submit` jobs that use it.
    """

    def __init__(self, limit: TimeLimit | None = None, size: int | None = None) -> None:
        """`limit` is for each game. `size` jobs run at once; by default one on each core."""
        self.size = size or int(cpu_count())
        self._limit, self._threads = limit, ThreadPoolExecutor(self.size)
        self._children: dict[int, _Child] = {}
        self._running: dict[Future[Any], _Child] = {}
        self._guard, self._is_closed = threading.RLock(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(self, task: Callable[[], Result]) -> Result | Lost:
        """The task's result. An error that it raises is raised here."""
        return self._own_child().call(task)

    def submit(self, job: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Call a job in one of the pool's threads, when one is free."""

        def run() -> Result:
            with self._guard:
                child = self._running[future] = self._own_child()
            try:
                return job(*arguments)
            finally:
                with self._guard:
                    del self._running[future]
                    if child.is_closed:
                        del self._children[threading.get_ident()]

        with self._guard:
            future = self._threads.submit(run)
        return future

    def cancel(self, future: Future[Any]) -> None:
        """If the job has begun, its child is killed, and its result means nothing."""
        with self._guard:
            if not future.cancel() and (child := self._running.get(future)):
                child.close()

    def _own_child(self) -> "_Child":
        with self._guard:
            if self._is_closed:
                raise RuntimeError("the pool is closed")
            if (thread := threading.get_ident()) not in self._children:
                self._children[thread] = _Child(self._limit)
            return self._children[thread]

    def close(self) -> None:
        with self._guard:
            self._is_closed = True
            self._threads.shutdown(wait=False, cancel_futures=True)
            for child in list(self._children.values()):
                child.close()


class _Child:
    """One child process. It starts with the first task, and again after it has died."""

    def __init__(self, limit: TimeLimit | None) -> None:
        self._limit, self.is_closed = limit, False
        self._executor: Any = None
        self._guard = threading.Lock()
        handle, name = tempfile.mkstemp(prefix="bench-worker-", suffix=".log")
        os.close(handle)
        self._log = Path(name)

    def call(self, task: Callable[[], Result]) -> Result | Lost:
        future = self._send(task)
        if message := self._next_message():
            return cast(Result, cloudpickle.loads(message))
        future.exception()  # it waits for the child's end
        self._discard()
        try:
            future.result()
        except TerminatedWorkerError as death:
            return self._cause_of(str(death))
        raise RuntimeError("the worker sent no result")

    def _next_message(self) -> bytes:
        """Empty if none will come."""
        with suppress(EOFError, OSError):
            return bytes(self._receiver.recv_bytes())
        return b""

    def _send(self, task: Callable[[], Any]) -> Future[None]:
        with self._guard:
            if self.is_closed:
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
            future: Future[None] = self._executor.submit(_run_in_child, task, self._limit)
        future.add_done_callback(partial(_end_if_lost, self._sender))
        return future

    def _discard(self) -> None:
        with self._guard:
            if self._executor:
                self._executor.shutdown(wait=True, kill_workers=True)
            self._executor = None

    def _cause_of(self, death: str) -> Lost:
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
            return Lost("timeout", f"still running after {allowed}{place}")
        cause = re.search(r"\{(.*?)\}", death)
        ending = cause[1] if cause else "no exit code"
        return Lost("failed", f"the worker process died: {ending}{place}")

    def close(self) -> None:
        self.is_closed = True
        self._discard()
        self._log.unlink(missing_ok=True)


def _end_if_lost(sender: Any, future: Future[Any]) -> None:
    """Wake whoever waits for results that will not come, even in the middle of one."""
    if future.cancelled() or future.exception():
        with suppress(OSError), sender:
            sender.send_bytes(b"")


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
    collect_seldom()
    os.dup2(2, 1)  # whatever a plugin prints must stay out of the results on standard output
    sys.stdout = sys.stderr
    _log = log.open("w")
    faulthandler.enable(_log)
    guard = [sys.executable, "-P", guardian.__file__, str(parent), str(os.getpid()), str(log)]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    _guardian = subprocess.Popen(guard, start_new_session=True, **quiet)  # type: ignore[call-overload]


def _run_in_child(task: Callable[[], Any], limit: TimeLimit | None) -> None:
    faulthandler.enable(_log)  # loky points it at standard error after `_prepare`
    try:
        with clock.limited(limit, _log):
            result = task()
    except (KeyboardInterrupt, GeneratorExit, SystemExit) as error:  # a plugin raised it
        result = Lost("failed", f"it raised {type(error).__name__}")
    _sender.send_bytes(cloudpickle.dumps(result))
