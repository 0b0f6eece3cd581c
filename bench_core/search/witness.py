"""A found game as files: its table, the suite that replays it, and a figure."""

import os
import re
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from bench_core.contracts.problem import Setup
from bench_core.errors import BenchWarning, InputError
from bench_core.registry import catalogue
from bench_core.registry.specs import THEOREM, Spec, specify
from bench_core.search.families import Candidate
from bench_core.sources.dependencies import file_digest
from bench_core.suite import found_games

_SUITE_HEADER = "# Written by bench worst-case"


def _has_own_reader(candidate: Candidate) -> bool:
    """Whether the setting names a sequence that reads the saved file as this very game."""
    search = candidate.family.search
    return bool(search.replay and (search.saved or not candidate.conditions.keys() - {"delay"}))


def _is_generated(entry: Mapping[str, Any]) -> bool:
    """Whether a sequence's name and plain keys say all that there is to this game."""
    try:
        return isinstance(entry["use"], str) and bool(tomli_w.dumps(dict(entry)))
    except TypeError:
        return False


def table(candidate: Candidate) -> pd.DataFrame:
    """What the saved file holds."""
    search, entry = candidate.family.search, candidate.entry()
    if _is_generated(entry):
        lists = [value for value in entry.values() if isinstance(value, list)]
        return pd.DataFrame({f"x_{i}": pd.Series(values) for i, values in enumerate(lists, 1)})
    if search.saved and search.replay:
        return pd.DataFrame(dict(search.saved(entry["use"])))
    return pd.DataFrame(candidate.table).rename(columns=lambda i: f"x_{i + 1}")


def replay_entry(candidate: Candidate) -> dict[str, Any]:
    """The suite's entry, with an empty `path` if it reads the table."""
    family, entry = candidate.family, candidate.entry()
    if _is_generated(entry):
        return entry
    if _has_own_reader(candidate):
        replay = family.search.replay
        reader = replay(entry["use"]) if callable(replay) else replay
        return {"use": None, "path": ""} | entry | dict(reader)
    conditions = dict(candidate.conditions)
    delay = {"delay": late} if (late := conditions.pop("delay", 0)) else {}
    return (
        found_games.entry_of(family.setting.name, family.place, conditions, family.choices) | delay
    )


def as_replayed(candidate: Candidate) -> Spec:
    """The sequence as a suite would read it from the saved file, with the same random streams."""
    entry = replay_entry(candidate)
    if "path" not in entry or entry["use"] == found_games.USE:
        return specify("sequences", candidate.entry())
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore", category=BenchWarning),
    ):
        save(table(candidate), path := Path(folder, "game.csv"))
        spec = specify("sequences", entry | {"path": path})
        options = {key: entry[key] for key in spec.options}
        return specify("sequences", {"use": spec.build(Setup(candidate.horizon)), **options})


def usual_path(learner: str) -> Path:
    return Path(
        "results", "worst-case", re.sub(r"\W+", "-", Path(learner).name).strip("-") + ".csv"
    )


def companions(path: Path) -> tuple[Path, Path]:
    """Where the suite and the figure go."""
    return path.with_suffix(".replay.toml"), path.with_suffix(".replay.png")


def require_replaceable(path: Path, header: bytes | None = None) -> None:
    """A file is the search's own if the suite beside it vouches for it, or it has this header."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    suite = companions(path)[0]
    first_line = _start_of(suite).decode(errors="replace").partition("\n")[0]
    if suite.is_file() and not first_line.startswith(_SUITE_HEADER):
        raise InputError(f"{suite} is not a saved sequence, and would be replaced.")
    if not (start := _start_of(path).strip()) or (header and start.startswith(header)):
        return
    if first_line not in (f"{_SUITE_HEADER}.", _first_line(path)):
        raise InputError(f"{path} is not a saved sequence, and would be replaced.")


def _start_of(file: Path) -> bytes:
    if not file.is_file():
        return b""
    with file.open("rb") as opened:
        return opened.read(200)


def _first_line(table: Path) -> str:
    """Of the suite. With the table's hash, a file that was put in its place is not replaced."""
    return f"{_SUITE_HEADER}, for the table with the hash {file_digest(table)[:12]}."


def save(sequence: pd.DataFrame, path: Path) -> None:
    try:
        require_replaceable(path, str(sequence.columns[0]).encode() if sequence.size else None)
        path.parent.mkdir(parents=True, exist_ok=True)
        sequence.to_csv(path, index=False)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error}") from error


def suite_text(
    learners: Sequence[Mapping[str, Any]],
    sequence: Mapping[str, Any],
    keys: Mapping[str, Any],
    path: Path,
    folder: Path = Path(),
) -> str:
    """`suite_entries`, under a line that vouches for the table, which must have been saved."""
    return f"{_first_line(path)}\n{suite_entries(learners, sequence, keys, path, folder)}"


def suite_entries(
    learners: Sequence[Mapping[str, Any]],
    sequence: Mapping[str, Any],
    keys: Mapping[str, Any],
    path: Path,
    folder: Path,
) -> str:
    """The suite that replays the table at `path`, for a file in `folder`."""

    def from_folder(file: Path) -> str:
        return Path(os.path.relpath(file, folder)).as_posix()

    def relocated(key: str, value: Any) -> Any:
        if key in ("use", THEOREM) and (file := catalogue.plugin_file(value)):
            return f"{from_folder(file)}:{value.rpartition(':')[2]}"
        return value

    sequence = {**sequence, "path": from_folder(path)} if "path" in sequence else sequence
    parts = [
        f"[[{kind}]]\n" + "".join(_line(key, relocated(key, v)) for key, v in entry.items())
        for kind, entry in [*(("learners", each) for each in learners), ("sequences", sequence)]
    ]
    return "\n".join([tomli_w.dumps(dict(keys)), *parts])


def _line(key: str, value: Any) -> str:
    """A table that is a parameter's value takes dotted keys, to stay inside its entry."""
    if isinstance(value, Mapping):
        return "".join(f"{key}.{_line(*item)}" for item in value.items())
    return tomli_w.dumps({key: value})
