"""How a suite is to be run, as opposed to what it plays."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import util
from pathlib import Path
from typing import Literal

from bench_core.clock import TimeLimit
from bench_core.errors import InputError
from bench_core.registry.parameters import checked_value


@dataclass(frozen=True)
class RunOptions:
    """The flags of `bench run` that change no result. Making one checks them."""

    jobs: int | None = None
    timeout: float | None = None
    scheduler: str | None = None
    fresh: bool = False
    report: bool = False
    figure_formats: Sequence[str] = ()
    progress: bool = False
    shared_journal: Path | None = None
    """A folder in which installed learners' runs are kept for other suites too."""
    limit: TimeLimit | None = None
    """On this machine, it takes the place of `timeout`."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"'jobs' must be at least 1, not {self.jobs}.")
        time_limit(self.timeout)
        if self.scheduler and not util.find_spec("distributed"):
            raise InputError('A scheduler needs the `dask` extra: pip install "dask[distributed]"')
        given = (
            [self.figure_formats] if isinstance(self.figure_formats, str) else self.figure_formats
        )
        allowed = list[Literal["png", "pdf", "svg"]]
        formats = checked_value("figure_formats", allowed, list(map(str, given))) if given else []
        object.__setattr__(self, "figure_formats", formats)


def time_limit(timeout: float | None) -> TimeLimit | None:
    """From the flag or argument `timeout`, which it checks."""
    if timeout is not None and not 0 < timeout < 1e9:
        raise InputError(f"'timeout' must be a number of seconds above 0, not {timeout:g}.")
    return None if timeout is None else TimeLimit(timeout)
