"""Runs that several results folders have in common, such as those of a review's rivals."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from bench_core.referee.outcomes import Outcomes
from bench_core.store.folder import CannotWrite, Folder
from bench_core.store.journal import Journal, Record


class SharedJournal:
    """A cache: it may be removed at any time, and one that cannot be written is passed over."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._new: list[Record] = []

    def reusable(self, fingerprints: Mapping[str, str]) -> list[Outcomes]:
        if self._path and fingerprints:
            with suppress(CannotWrite), _opened(self._path) as log:
                return list(log.reusable(fingerprints))
        return []

    def add(self, outcomes: Outcomes, fingerprint: str) -> None:
        if self._path:
            self._new.append(Record(outcomes, fingerprint, True))

    def close(self) -> None:
        if self._path and self._new:
            with suppress(CannotWrite), _opened(self._path) as log:
                log.add(self._new)


@contextmanager
def _opened(path: Path) -> Iterator[Journal]:
    with Folder(path).locked(), closing(Journal(path)) as log:
        yield log
