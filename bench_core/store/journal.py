"""Every run that a folder has seen, in SQLite, so that a batch is stored whole as it ends."""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from bench_core.errors import FolderNotice, warn
from bench_core.referee.outcomes import Outcomes
from bench_core.sources.dependencies import digest
from bench_core.store import upgrade
from bench_core.store.packed import packed, unpacked

FILE = "journal.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS batches (
    id TEXT PRIMARY KEY, fingerprint TEXT, reusable INTEGER, summary TEXT, numbers BLOB,
    checksum INTEGER
);
CREATE TABLE IF NOT EXISTS members (run TEXT PRIMARY KEY, batch TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS plan (position INTEGER PRIMARY KEY, id TEXT, fingerprint TEXT);
"""
"""A run counts only in the batch that `members` names, so one can be forgotten by itself."""
_ROW = ("id", "fingerprint", "reusable", "summary", "numbers")


class Record(NamedTuple):
    """A batch, as it is stored."""

    outcomes: Outcomes
    fingerprint: str
    reusable: bool


class Journal:
    """The folder's lock must be held while one is open. A damaged batch counts as never stored."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE
        self.was_damaged = self._file.exists() and not _is_sound(self._file)
        if self.was_damaged:
            Path(f"{self._file}-wal").unlink(missing_ok=True)
            aside = self._file.replace(self._file.with_suffix(".damaged"))
            self._warn(f"it is set aside as {aside.name}, and its runs are not reused")
        self._database = _open(self._file)

    def _warn(self, consequence: str) -> None:
        message = f"{self._file} is damaged: {consequence}. `bench run` computes them again."
        warn(message, FolderNotice)

    def close(self) -> None:
        self._database.close()

    def plan(self, runs: Iterable[tuple[str, str]]) -> None:
        """Set the runs that are wanted, as (id, fingerprint)."""
        with self._database as database:
            database.execute("DELETE FROM plan")
            database.executemany("INSERT INTO plan (id, fingerprint) VALUES (?, ?)", runs)

    def forget(self, run_ids: Iterable[str]) -> None:
        """Drop runs that are to be computed again, so that old and new are never mixed."""
        with self._database as database:
            database.executemany("DELETE FROM members WHERE run = ?", ((e,) for e in run_ids))
            database.execute("DELETE FROM batches WHERE id NOT IN (SELECT batch FROM members)")

    def add(self, records: Iterable[Record]) -> None:
        """Store some batches at once."""
        rows, members = [], []
        for outcomes, fingerprint, reusable in records:
            name = digest(*(run_ids := outcomes.values("run_id")))
            row = name, fingerprint, int(reusable), *packed(outcomes)
            rows.append((*row, _checksum(*row)))
            members += [(each, name) for each in run_ids]
        with self._database as database:
            database.executemany("INSERT OR REPLACE INTO batches VALUES (?, ?, ?, ?, ?, ?)", rows)
            database.executemany("INSERT OR REPLACE INTO members VALUES (?, ?)", members)

    def planned(self) -> dict[str, str]:
        """The fingerprints of the runs that are wanted, by id, in their order."""
        return dict(self._texts("id", "fingerprint", "plan ORDER BY position"))

    def reusable(self, fingerprints: Mapping[str, str]) -> Iterator[Outcomes]:
        """Those of the `stored` runs that need no computing again."""
        return self.stored(fingerprints, only_reusable=True)

    def stored(
        self, fingerprints: Mapping[str, str], only_reusable: bool = False
    ) -> Iterator[Outcomes]:
        """The runs that have these fingerprints, by id. A part of a batch comes run by run."""
        wanted, damaged = defaultdict[str, set[str]](set), 0
        for run_id, batch in self._texts("run", "batch", "members"):
            if run_id in fingerprints:
                wanted[batch].add(run_id)
        as_bytes = ", ".join(f"CAST({name} AS BLOB)" for name in _ROW)
        for batch, run_ids in wanted.items():
            query = f"SELECT {as_bytes}, checksum FROM batches WHERE id = ?"
            *row, checksum = self._database.execute(query, [batch]).fetchone() or [None]
            if checksum != _checksum(*row):
                damaged += len(run_ids)
                continue
            _, fingerprint, reusable, *stored = row
            run_ids = {each for each in run_ids if fingerprints[each].encode() == fingerprint}
            if run_ids and (reusable == b"1" or not only_reusable):
                found = unpacked(*stored)
                if 1 < len(run_ids) == len(found):
                    yield found
                else:
                    yield from (Outcomes(each) for each in found if each.run_id in run_ids)
        if damaged:
            self._warn(f"{damaged:,} of its runs cannot be trusted")

    def _texts(self, key: str, value: str, source: str) -> Iterator[tuple[str, str]]:
        """Two columns, whatever damage has made of them."""
        query = f"SELECT CAST({key} AS BLOB), CAST({value} AS BLOB) FROM {source}"
        for first, second in self._database.execute(query).fetchall():
            yield (first or b"").decode("latin-1"), (second or b"").decode("latin-1")


def _open(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file)
    # Exclusive mode keeps the log's index out of shared memory, which network disks lack.
    database.executescript(
        "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
    )
    database.create_function("checksum_of", len(_ROW), _checksum)
    database.executescript(_SCHEMA)
    upgrade.of_journal(database)
    return database


def _is_sound(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA locking_mode=EXCLUSIVE")
            return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:  # the disk's fault, not the file's
            raise
    except (sqlite3.DatabaseError, UnicodeError):
        pass
    return False


def _checksum(*fields: object) -> int:
    as_bytes = (each if isinstance(each, bytes) else str(each).encode() for each in fields)
    return zlib.crc32(b"\0".join(as_bytes))
