"""Every run that a folder has seen, in SQLite, so that each is stored atomically as it ends."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from bench_core.errors import FolderNotice, warn
from bench_core.referee.outcome import Outcome, Ruling
from bench_core.referee.repeats import EACH
from bench_core.referee.rulings import CLAIM_CURVES
from bench_core.store import upgrade

FILE = "journal.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    id TEXT PRIMARY KEY, fingerprint TEXT, reusable INTEGER, summary TEXT, numbers BLOB
);
CREATE TABLE IF NOT EXISTS plan (position INTEGER PRIMARY KEY, id TEXT, fingerprint TEXT);
CREATE TABLE IF NOT EXISTS checksums (id TEXT PRIMARY KEY, checksum INTEGER NOT NULL);
"""
_ROW = ("id", "fingerprint", "reusable", "summary", "numbers")


class Journal:
    """The folder's lock must be held while one is open. A damaged run counts as never stored."""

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
            database.executemany("DELETE FROM runs WHERE id = ?", ((each,) for each in run_ids))

    def add(self, runs: Iterable[tuple[Outcome, str, bool]]) -> None:
        """Store some runs at once, each with its fingerprint and whether it may be reused."""
        with self._database as database:
            for run in runs:
                checksum = _checksum(*(row := _as_row(*run)))
                database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", row)
                database.execute(
                    "INSERT OR REPLACE INTO checksums VALUES (?, ?)", (row[0], checksum)
                )

    def reusable(self, fingerprints: Mapping[str, str]) -> Iterator[Outcome]:
        """The stored runs that have these fingerprints, by id, and need no computing again."""
        for run_id, fingerprint, reusable, *stored in self._intact(
            "runs JOIN checksums USING (id)"
        ):
            if reusable == b"1" and fingerprints.get(run_id.decode()) == fingerprint.decode():
                yield _outcome(*stored)

    def outcomes(self) -> Iterator[Outcome]:
        """The planned runs that are stored, in the plan's order."""
        planned = "plan JOIN runs USING (id, fingerprint) JOIN checksums USING (id)"
        return (_outcome(*row[3:]) for row in self._intact(f"{planned} ORDER BY position"))

    def _intact(self, source: str) -> Iterator[list[Any]]:
        as_bytes, damaged = ", ".join(f"CAST({name} AS BLOB)" for name in _ROW), 0
        for *row, checksum in self._database.execute(f"SELECT {as_bytes}, checksum FROM {source}"):
            if checksum == _checksum(*row):
                yield row
            else:
                damaged += 1
        if damaged:
            self._warn(f"{damaged:,} of its runs cannot be trusted")


def _open(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file)
    # Exclusive mode keeps the log's index out of shared memory, which network disks lack.
    database.executescript(
        "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;"
    )
    database.create_function("checksum_of", len(_ROW), _checksum)
    upgrade.of_journal(database)
    database.executescript(_SCHEMA)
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


def _as_row(outcome: Outcome, fingerprint: str, reusable: bool) -> tuple[Any, ...]:
    """The curves of the claim that the run shows are among the run's own, and are stored once."""
    tables = dict(outcome.tables)
    for columns, own in outcome.rulings:
        if columns["claim"] != outcome.row["claim"]:
            tables |= {f"{_prefix(columns)}{name}": table for name, table in own.items()}
    shapes = {n: [list(table), len(next(iter(table.values())))] for n, table in tables.items()}
    parts = {"row": outcome.row, "tables": shapes, "warnings": outcome.warnings}
    summary = json.dumps(parts | {"verdicts": [each.columns for each in outcome.rulings]})
    arrays = (column for table in tables.values() for column in table.values())
    numbers = b"".join(column.astype("<f8").tobytes() for column in arrays)
    return outcome.run_id, fingerprint, int(reusable), summary, numbers


def _outcome(text: bytes, numbers: bytes | None) -> Outcome:
    summary, rest = json.loads(text), np.frombuffer(numbers or b"", "<f8")
    row, tables = summary["row"], {}
    for name, (columns, length) in summary["tables"].items():
        size = len(columns) * length
        tables[name] = dict(zip(columns, rest[:size].reshape(-1, length), strict=True))
        rest = rest[size:]
    rulings = []
    for columns in upgrade.claims_in_journal(summary):
        names = [name for name in tables if name.startswith(_prefix(columns))]
        own = {name.removeprefix(_prefix(columns)): tables.pop(name) for name in names}
        if columns["claim"] == row.get("claim", columns["claim"]):
            curve = {n: v for n, v in tables["curves"].items() if n in ("round", *CLAIM_CURVES)}
            own = {name: table for name, table in tables.items() if name == EACH} | {
                "curves": curve
            }
        rulings.append(Ruling(columns, own))
    return Outcome(row, tables, tuple(summary["warnings"]), rulings=tuple(rulings))


def _prefix(columns: Mapping[str, Any]) -> str:
    return f"claim {columns['claim']} "
