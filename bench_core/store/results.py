"""A suite's results, in memory and in their folder.

pandas is imported at its first use, so that `bench run` can start its workers before that.
"""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bench_core.errors import InputError
from bench_core.referee.outcome import OWN_TABLES
from bench_core.referee.outcomes import Outcomes
from bench_core.referee.verdicts import Verdict
from bench_core.store import upgrade
from bench_core.store.folder import Folder, read_manifest

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class StoredResults:
    """A suite's results as tables."""

    runs: pd.DataFrame = field(repr=False)
    """A row for each run."""
    curves: pd.DataFrame = field(repr=False)
    """A row for each run and checkpoint."""
    manifest: dict[str, Any] = field(repr=False)
    folder: Path | None
    tables: dict[str, pd.DataFrame] = field(repr=False)
    """Further tables, such as decision boundaries."""
    claims: pd.DataFrame = field(repr=False)
    """A row for each run and claim."""

    @property
    def warnings(self) -> list[str]:
        """What was warned of while the suite was read and played."""
        return list(self.manifest["warnings"])

    @property
    def ok(self) -> bool:
        """No bound was violated, in the tuning either, and no run failed or timed out."""
        broken = self.runs["status"].isin(["failed", "timeout"]) | (
            self.runs["verdict"] == Verdict.VIOLATED
        )
        in_tuning = any(each.get("violations") for each in self.manifest.get("tuning", []))
        return not (broken.any() or in_tuning)


def save(
    folder: Folder,
    batches: Iterable[Outcomes],
    run_ids: Iterable[str],
    warnings: Iterable[str],
    ended: bool,
) -> StoredResults:
    """Write the Parquet files, in the order of `run_ids`. If it has `ended`, no more runs come."""
    from bench_core.store.frames import build_frames

    frames = build_frames(batches, run_ids)
    files = {
        f"{name}.parquet": frame.to_parquet(index=False, write_page_checksum=True)
        for name, frame in frames.items()
    }
    folder.write(files)
    folder.remove_stale(map(glob.escape, tables_in(folder)), kept=files)
    stored = {"tables": list(frames), "stored_runs": len(frames["runs"])}
    folder.describe(**stored, warnings=list(warnings), running=not ended)
    return results_of(frames, folder.manifest, folder.path)


def tables_in(folder: Folder) -> list[str]:
    """The files of the results' own tables."""
    return [name for name in folder.written(["*.parquet"]) if "/" not in name]


def read_saved(path: Path) -> StoredResults:
    """The results as the Parquet files have them."""
    import pandas as pd
    import pyarrow as pa

    manifest = suite_manifest(path)
    try:
        frames = {}
        for name in manifest["tables"]:
            # pyarrow would take a path with a colon for a URI.
            with pa.OSFile(os.fsencode(path / f"{name}.parquet")) as file:
                frames[name] = pd.read_parquet(file, page_checksum_verification=True)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"The results in {path} cannot be read: {error}") from error
    return results_of(frames, manifest, path)


def suite_manifest(path: Path) -> dict[str, Any]:
    manifest = read_manifest(path)
    if "suite" not in manifest:
        raise InputError(f"{path} holds no suite's results.")
    return manifest


def results_of(
    frames: dict[str, pd.DataFrame], manifest: dict[str, Any], path: Path | None
) -> StoredResults:
    frames = upgrade.of_frames(frames)
    runs, curves, claims = map(frames.pop, OWN_TABLES)
    return StoredResults(runs, curves, upgrade.of_suite(manifest, runs), path, frames, claims)
