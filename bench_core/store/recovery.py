"""Opening stored results, also those of a command that was killed."""

from contextlib import closing, suppress
from pathlib import Path

from filelock import Timeout

from bench_core.errors import recording_warnings
from bench_core.referee.collector import RepeatCollector
from bench_core.store import journal
from bench_core.store.folder import CannotWrite, Folder
from bench_core.store.results import StoredResults, read_saved, results_of, suite_manifest


def open_results(folder: str | Path) -> StoredResults:
    """Open stored results, with every finished run even if their command was killed."""
    store = Folder(Path(folder))
    if suite_manifest(store.path)["running"]:
        with suppress(Timeout, CannotWrite), store.locked(wait=False):
            return recovered(store)
    return read_saved(store.path)


def recovered(folder: Folder) -> StoredResults:
    """Load a locked folder's results, including runs found only in the journal."""
    from bench_core.store.frames import build_frames

    if not (folder.manifest["running"] and (folder.path / journal.FILE).exists()):
        return read_saved(folder.path)
    collector = RepeatCollector({})
    with closing(journal.Journal(folder.path)) as log:
        if log.was_damaged:
            folder.describe(running=False)
            return read_saved(folder.path)
        plan = log.planned()
        batches = list(log.stored(plan))
    with recording_warnings(folder.manifest.get("warnings", ())) as warned:
        for batch in batches:
            collector.add(batch)
        collector.close()
    frames = build_frames(collector.batches, plan)
    found = {"stored_runs": len(frames["runs"]), "warnings": list(warned)}
    return results_of(frames, folder.manifest | found, folder.path)
