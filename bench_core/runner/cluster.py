"""Runs on a Dask cluster, whose workers need this package but no shared file system.

Each Dask thread hands its runs to a child process, as a local worker does, so crashes and
timeouts behave the same in both places.
"""

import logging
import multiprocessing
import re
import shutil
import socket
import tempfile
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import Any
from uuid import uuid4

from distributed import Client, SchedulerPlugin, WorkerPlugin, as_completed, get_worker
from distributed.client import ClosedClientError
from distributed.utils import silence_logging_cmgr

from bench_core.errors import InputError, describe
from bench_core.referee.outcomes import Outcomes
from bench_core.registry.catalogue import plugin_file
from bench_core.registry.pairing import why_not
from bench_core.registry.specs import Spec
from bench_core.runner.in_child import play_in
from bench_core.runner.one_run import execute, unfinished
from bench_core.runner.options import time_limit
from bench_core.runner.pool import Pool
from bench_core.sources.dependencies import files_in
from bench_core.suite.runs import Run, code_of, game_code_of

_IN_FLIGHT = 2000
Versions = tuple[str, str] | None


def run_on_cluster(
    runs: list[Run], address: str, timeout: float | None
) -> Generator[list[Outcomes], None, None]:
    """Outcomes as they finish. The suite's files are read at once, for every worker."""
    specs = {_key(spec): spec for run in runs for spec in (run.learner, run.sequence)}
    shipped = _ShippedFiles({file for spec in specs.values() for file in _files(spec)}, timeout)
    samples = {_pair(run): run for run in runs}
    expected = {pair: _versions(run) for pair, run in samples.items()}

    def quietly() -> Generator[list[Outcomes], None, None]:
        with silence_logging_cmgr(logging.CRITICAL):  # a lost scheduler logs tracebacks
            yield from _outcomes(runs, address, shipped, expected)

    return quietly()


def _outcomes(
    runs: list[Run], address: str, shipped: "_ShippedFiles", versions: dict[Any, list[Versions]]
) -> Generator[list[Outcomes], None, None]:
    """Dask gives a lost worker's runs to the others."""
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    waiting, sent = iter(runs), {}
    pending: Any = as_completed(loop=client.loop)

    def send(count: int) -> None:
        for run in islice(waiting, count):
            expected = versions[_pair(run)]
            portable = _relocated(run, _portable)
            future = client.submit(_execute_there, shipped.name, portable, expected, pure=False)
            sent[future.key] = run
            pending.add(future)

    try:
        client.register_plugin(_Lease(shipped.name, client.id), name=shipped.name)
        client.register_plugin(shipped, name=shipped.name)
        send(_IN_FLIGHT)
        for future in pending:
            run = sent.pop(future.key)
            yield [_result(future, run)]
            send(1)
    except ImportError as error:
        raise InputError(
            f"A worker at {address} lacks regret-bench or one of its dependencies: {error}"
        ) from error
    except (CancelledError, ClosedClientError, OSError) as error:
        raise InputError(
            f"The connection to the Dask scheduler at {address} was lost. The runs stored so far "
            "are safe, and the same command carries on from them."
        ) from error
    finally:
        with suppress(Exception):
            client.close(timeout=2)


def _result(future: Any, run: Run) -> Outcomes:
    try:
        outcomes: Outcomes = future.result()
    except Exception as error:
        if future.status != "error":  # the run did not fail: the scheduler has gone
            raise CancelledError from error
        return _failed(run, f"on the cluster: {describe(error)}")
    return outcomes


def _failed(run: Run, reason: str) -> Outcomes:
    return Outcomes(unfinished(run, "failed", reason))


def _portable(path: PurePath) -> PurePosixPath:
    """A relative path that any system can unpickle. Of a Windows drive, the letter stays."""
    anchor, *parts = path.parts
    return PurePosixPath(re.sub(r"\W", "", anchor), *parts)


def _relocated(run: Run, place: Callable[[Any], PurePath]) -> Run:
    return replace(
        run, learner=run.learner.relocated(place), sequence=run.sequence.relocated(place)
    )


def _key(spec: Spec) -> tuple[str, str, str]:
    return spec.kind, spec.name, spec.params_json


def _pair(run: Run) -> tuple[Any, ...]:
    """What a run's code depends on."""
    return tuple(part.name for spec in (run.learner, run.sequence) for part in spec.parts())


def _versions(run: Run) -> list[Versions]:
    """Of its learner, its sequence and its game."""
    sources = code_of(run.learner), code_of(run.sequence), game_code_of(run)
    return [(code.code_digest(), code.full_digest()) if code else None for code in sources]


def _files(spec: Spec) -> set[Path]:
    """A spec's data, and its file plugins with the helper modules that they import."""
    files = {file for path in spec.data_files() for file in files_in(path)}
    for part in spec.parts():
        if isinstance(part.target, str) and (plugin := plugin_file(part.target)):
            code = code_of(part)
            files |= {
                plugin,
                *(f for f in (code.files if code else ()) if f.is_relative_to(plugin.parent)),
            }
    return {file for file in files if file.is_file()}


class _Lease(SchedulerPlugin):  # type: ignore[misc]
    """Takes the files and child processes off the workers when their client ends or is killed."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)
            if self.name in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)


class _ShippedFiles(WorkerPlugin):  # type: ignore[misc]
    """The suite's files, unpacked on every worker, those that join later included."""

    def __init__(self, files: set[Path], timeout: float | None) -> None:
        self.name = f"regret-bench-{uuid4().hex}"
        self.contents = {_portable(file): file.read_bytes() for file in files}
        self.timeout = timeout

    def setup(self, worker: Any) -> None:
        # A nanny starts its worker as a daemon, and multiprocessing denies daemons children.
        multiprocessing.current_process().daemon = False
        self.root = Path(tempfile.mkdtemp(prefix="bench-", dir=worker.local_directory))
        self.pool = Pool(time_limit(self.timeout))
        for file, content in self.contents.items():
            self.place(file).parent.mkdir(parents=True, exist_ok=True)
            self.place(file).write_bytes(content)

    def place(self, path: PurePath) -> Path:
        return self.root.joinpath(*path.parts)

    def teardown(self, worker: Any) -> None:
        self.pool.close()
        shutil.rmtree(self.root, ignore_errors=True)


def _execute_there(name: str, run: Run, expected: list[Versions]) -> Outcomes:
    worker: Any = get_worker()
    shipped: _ShippedFiles = worker.plugins[name]
    here = _relocated(run, shipped.place)
    where = f"the worker {worker.address} on {socket.gethostname()}"
    task = partial(map, partial(_execute_if_same, expected, where))
    ((outcomes, _),) = play_in(shipped.pool, [here], task)
    return outcomes


_seen: dict[tuple[Any, ...], list[Versions]] = {}


def _execute_if_same(expected: list[Versions], where: str, run: Run) -> Outcomes:
    try:
        if _pair(run) not in _seen:
            _seen[_pair(run)] = _versions(run)
    except InputError as error:
        return _failed(run, f"{where} is missing the plugin: {error}")
    if reason := why_not(run.learner.cls, run.sequence.cls):
        return _failed(run, f"on {where}, {reason}")
    notes, names = [], (f"'{run.learner.name}'", f"'{run.sequence.name}'", "the setting's game")
    for name, wanted, found in zip(names, expected, _seen[_pair(run)], strict=True):
        if wanted and found and found[0] != wanted[0]:
            reason = f"{where} has a different version of {name} or of regret-bench"
            return _failed(run, reason)
        if wanted and found != wanted:
            notes.append(f"Libraries on {where} differ in version from these, so rounding may too.")
    outcome = execute(run)
    return Outcomes(replace(outcome, warnings=(*outcome.warnings, *notes)))
