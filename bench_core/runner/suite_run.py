"""A whole suite: reuse what is stored, run the rest, and store each run as it ends."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import Any

from bench_core.errors import FolderNotice, InputError, recording_warnings, warn
from bench_core.referee.collector import RepeatCollector
from bench_core.referee.outcome import LABELS, PAIR
from bench_core.referee.outcomes import Outcomes
from bench_core.registry import catalogue, hooks, pairing
from bench_core.runner.one_run import unfinished
from bench_core.runner.options import RunOptions, time_limit
from bench_core.runner.preflight import check_input
from bench_core.runner.progress import progress_bar
from bench_core.runner.provenance import provenance
from bench_core.store import journal
from bench_core.store.folder import Folder
from bench_core.store.journal import Record
from bench_core.store.results import StoredResults, save, tables_in
from bench_core.store.shared import SharedJournal
from bench_core.suite.fingerprints import Fingerprints
from bench_core.suite.plan import Suite
from bench_core.suite.recipe import SUITE_FILE, recipe
from bench_core.suite.runs import Run

_SECONDS_BETWEEN_SAVES = 10.0
_EDITED = (
    "{} changed while the suite ran, so these results may mix its old and new content. "
    "The same command computes those runs again."
)


def run_and_store(
    suite: Suite,
    folder: Folder,
    options: RunOptions,
    while_playing: Callable[[], None] | None = None,
    tuning: Sequence[Any] = (),
) -> StoredResults:
    """Run a suite into a locked folder. `while_playing` is called once any games have started.

    `tuning` records how its parameters were chosen.
    """
    runs, fingerprints = {run.id: run for run in suite.runs()}, Fingerprints()
    of_pairs = {p: fingerprints.of(r) for p, r in {r.pair: r for r in runs.values()}.items()}
    wanted = {run_id: of_pairs[run.pair] for run_id, run in runs.items()}
    stored = [] if options.fresh else _stored(folder, wanted)
    done = _run_ids(stored)
    shared = SharedJournal(options.shared_journal)
    lacking = {} if options.fresh else {n: f for n, f in wanted.items() if n not in done}
    borrowed = shared.reusable(lacking)
    stored, done = stored + borrowed, done | _run_ids(borrowed)
    missing = [run for run in runs.values() if run.id not in done]
    with recording_warnings(suite.warnings) as foreseen:
        check_input(missing)
    if missing:
        fingerprints.drop_bytecode()
    tables = ["runs.parquet", "curves.parquet", "claims.parquet", *tables_in(folder)]
    folder.claim([journal.FILE, *dict.fromkeys(tables)])
    with (
        closing(journal.Journal(folder.path)) as log,
        closing(shared),
        recording_warnings(foreseen) as warned,
        progress_bar(suite.name, options.progress) as progress,
    ):
        log.plan(wanted.items())
        log.forget(run.id for run in missing)
        log.add(Record(each, wanted[each.values("run_id")[0]], True) for each in borrowed)
        _write_recipe(suite, folder)
        folder.describe(
            **provenance(suite),
            tuning=list(tuning),
            planned_runs=len(runs),
            running=True,
            tables=["runs", "curves"],
        )
        progress.begin(len(done), len(runs))
        collector = RepeatCollector(Counter(run.pair[: len(PAIR)] for run in runs.values()))
        for batch in stored:
            unlabelled = {k: v for k, v in batch.together.row.items() if k not in LABELS}
            labels = runs[batch.values("run_id")[0]].labels()
            collector.add(batch.with_fields(row=unlabelled | labels))

        def write(ended: bool = False) -> StoredResults:
            return save(folder, collector.batches, runs, warned, ended)

        def announce(complete: list[Outcomes]) -> None:
            for batch in complete if hooks.is_implemented("bench_run_finished") else ():
                for row in batch.rows():
                    if row["run_id"] not in done:
                        hooks.call("bench_run_finished", run=MappingProxyType(row))

        saves = _Saves(write)
        try:
            with _playing(missing, fingerprints, options) as arriving:
                if missing:
                    saves.now()  # it imports pandas, while the workers start
                    if while_playing:
                        while_playing()
                for records in arriving:
                    log.add(records)
                    for batch, fingerprint, reusable in records:
                        if reusable and options.shared_journal and is_installed(batch[0].learner):
                            shared.add(batch, fingerprint)
                        announce(collector.add(batch))
                        progress.advance(len(batch))
                    saves.if_due()
        except (KeyboardInterrupt, InputError):
            announce(collector.close())
            write(ended=True)
            raise
        return write(ended=True)


def _run_ids(batches: Iterable[Outcomes]) -> set[str]:
    return {run_id for batch in batches for run_id in batch.values("run_id")}


def is_installed(learner: str) -> bool:
    return catalogue.plugin_file(learner) is None


def _write_recipe(suite: Suite, folder: Folder) -> None:
    """Write the suite as it is played into its locked folder, unless that is where it came from."""
    place = folder.path / SUITE_FILE
    if suite.file and suite.file.resolve() == place.resolve():
        return
    files = recipe(suite, folder.has_room)
    if not files:
        folder.remove_stale([SUITE_FILE])
    elif all(folder.has_room(*each) for each in files.items()):
        folder.write(files)
    elif folder.written([SUITE_FILE]):
        kept = f"{place} may have been edited, so it is kept. It does not describe these results."
        warn(kept, FolderNotice)


def _stored(folder: Folder, wanted: dict[str, str]) -> list[Outcomes]:
    if journal.FILE not in folder.manifest["files"]:
        return []
    with closing(journal.Journal(folder.path)) as log:
        return list(log.reusable(wanted))


@contextmanager
def _playing(
    runs: list[Run],
    fingerprints: Fingerprints,
    options: RunOptions,
) -> Iterator[Iterable[list[Record]]]:
    """Starts the runs. Gives their batches as they end, ready for the journal."""
    playable, skipped = {}, []
    for run in runs:
        if reason := pairing.why_not(run.learner.cls, run.sequence.cls):
            outcomes = Outcomes(unfinished(run, "skipped", reason))
            skipped.append(Record(outcomes, fingerprints.of(run), True))
        else:
            playable[run.id] = run
    if not playable:
        yield [skipped]
        return
    if options.scheduler:
        from bench_core.runner.cluster import run_on_cluster

        batches = run_on_cluster(list(playable.values()), options.scheduler, options.timeout)
        # The workers have their copies now, which later edits cannot reach.
        fingerprints.stop_watching()
    else:
        from loky import cpu_count

        from bench_core.runner.local import run_locally

        batches = run_locally(
            list(playable.values()),
            options.jobs or cpu_count(),
            options.limit or time_limit(options.timeout),
        )

    def checked(some: list[Outcomes]) -> Iterator[Record]:
        firsts = [playable[batch.values("run_id")[0]] for batch in some]
        one_of_each = {run.pair: run for run in firsts}
        changed = {pair: fingerprints.changed(run) for pair, run in one_of_each.items()}
        for batch, run in zip(some, firsts, strict=True):
            edits = [_EDITED.format(Path(path).name) for path in changed[run.pair]]
            # A failure may have been the machine's doing, so it is tried again.
            reusable = batch.together.status in ("ok", "skipped") and not edits
            if edits:
                batch = batch.with_fields(warnings=(*batch.together.warnings, *edits))
            yield Record(batch, fingerprints.of(run), reusable)

    with closing(batches):
        yield chain([skipped], ([*checked(some)] for some in batches))


class _Saves:
    """Refreshes the Parquet files during a long suite, in at most a twentieth of its time."""

    def __init__(self, write: Callable[[], object]) -> None:
        self._write = write
        self._due = 0.0

    def now(self) -> None:
        started = time.monotonic()
        self._write()
        ended = time.monotonic()
        self._due = ended + max(_SECONDS_BETWEEN_SAVES, 20 * (ended - started))

    def if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.now()
