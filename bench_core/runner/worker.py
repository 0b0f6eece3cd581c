"""A child process that carries out runs, so that a crash or a hang harms only the run in hand."""

import faulthandler
import gc
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

from loky import ProcessPoolExecutor
from loky.process_executor import TerminatedWorkerError

from bench_core import clock
from bench_core.runner import guardian, shared_state
from bench_core.runner.one_run import execute, unfinished
from bench_core.sources import CORE
from bench_core.store.outcome import Outcome
from bench_core.suite.runs import Run

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
"""Or glibc hands each block's arrays back to the system, and the next block faults them in."""
_SECONDS_TO_LOAD = 60
"""Importing plugins and reading files may take this long on top of the timeout."""


class Worker:
    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._executor: Any = None
        self._closed = False
        self._guard = threading.Lock()
        handle, name = tempfile.mkstemp(prefix="bench-worker-", suffix=".log")
        os.close(handle)
        self._log = Path(name)

    def execute(self, run: Run, task: Any = None) -> Outcome:
        """`task` stands in for `execute` in the child, and takes the same arguments."""
        with self._guard:
            if self._closed:
                raise RuntimeError("the worker is closed")
            self._executor = self._executor or ProcessPoolExecutor(
                1,
                initializer=_prepare,
                initargs=(os.getpid(), self._log),
                env=_ONE_THREAD | _KEEP_MEMORY,
            )
            future = self._executor.submit(_execute_in_child, task or execute, run, self._timeout)
        try:
            outcome: Outcome = future.result()
        except TerminatedWorkerError as death:
            self._executor = None
            return self._post_mortem(run, str(death))
        except (KeyboardInterrupt, GeneratorExit) as error:  # raised by the plugin, in the child
            return unfinished(run, "failed", f"it raised {type(error).__name__}")
        return outcome

    def _post_mortem(self, run: Run, death: str) -> Outcome:
        log = self._log.read_text(errors="replace")
        frames = re.findall(r'File "([^"]+)", line (\d+) in (\w+)', log)
        ours = (str(CORE), sys.base_prefix + os.sep + "lib")
        theirs = [
            f
            for f in frames
            if not f[0].startswith(ours) and not re.search("loky|numpy|numba", f[0])
        ]
        place = (
            f" in {theirs[0][2]} ({Path(theirs[0][0]).name}, line {theirs[0][1]})" if theirs else ""
        )
        if log.startswith("Timeout"):
            return unfinished(run, "timeout", f"still running after {self._timeout:g} s{place}")
        cause = re.search(r"\{(.*?)\}", death)
        return unfinished(
            run,
            "failed",
            f"the worker process died: {cause[1] if cause else 'no exit code'}{place}",
        )

    def close(self) -> None:
        with self._guard:
            self._closed = True
            if self._executor:
                self._executor.shutdown(wait=True, kill_workers=True)
        self._log.unlink(missing_ok=True)


_log: IO[str]
_guardian: Any


def _prepare(parent: int, log: Path) -> None:
    global _log, _guardian
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)  # importing numba makes many objects, and little garbage
    os.dup2(2, 1)  # whatever a plugin prints must stay out of the results on standard output
    sys.stdout = sys.stderr
    _log = log.open("w")
    faulthandler.enable(_log)
    shared_state.isolate_runs()
    guard = [sys.executable, "-P", guardian.__file__, str(parent), str(os.getpid()), str(log)]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    _guardian = subprocess.Popen(guard, start_new_session=True, **quiet)  # type: ignore[call-overload]


def _execute_in_child(task: Any, run: Run, timeout: float | None) -> Outcome:
    faulthandler.enable(_log)  # loky points it at standard error after `_prepare`
    with ExitStack() as limit:

        def start_the_clock() -> None:
            limit.close()
            limit.enter_context(clock.deadline(timeout, _log))

        limit.enter_context(clock.deadline(timeout and timeout + _SECONDS_TO_LOAD, _log))
        outcome: Outcome = task(run, when_ready=start_the_clock)
    gc.collect(0)  # the collector counts objects, not bytes, and a dead game may hold large arrays
    return outcome
