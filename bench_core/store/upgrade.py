"""What earlier releases stored in another form. No other file knows of older stores."""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from bench_core.contracts.claims import BOUND
from bench_core.contracts.setting import View
from bench_core.errors import InputError
from bench_core.referee.outcome import CLAIM_COLUMNS, claims_table
from bench_core.registry.pairing import setting_named

if TYPE_CHECKING:
    import pandas as pd

_OF_A_CLAIM = (
    *CLAIM_COLUMNS.keys() - {"run_id"},
    *("bounded_quantity", "checked_rounds", "exceeded_at", "all_rounds_at_once"),
)


def of_manifest(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Files once had no hashes, and those that a person is likely to edit then count as edited.

    A review's folder was known only by its page.
    """
    kind: dict[str, Any] = {"review": {}} if "review.html" in manifest["files"] else {}
    return {"hashes": {name: [] for name in manifest.get("recipe", ())}, **kind, **manifest}


def of_journal(database: sqlite3.Connection) -> None:
    """Each run once had a row of its own, which becomes a batch of one.

    At first those had no checksums. They can be opened, and are never reused.
    """
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    if "runs" not in tables:
        return
    rows = "reusable, summary, numbers, checksum FROM runs JOIN checksums USING (id)"
    if "checksums" not in tables:
        rows = "0, summary, numbers, checksum_of(id, fingerprint, 0, summary, numbers) FROM runs"
    database.executescript(
        f"""BEGIN;
        INSERT OR REPLACE INTO batches SELECT id, fingerprint, {rows};
        INSERT OR REPLACE INTO members SELECT id, id FROM runs;
        DROP TABLE runs;
        DROP TABLE IF EXISTS checksums;
        COMMIT;"""
    )


def of_summary(summary: dict[str, Any]) -> dict[str, Any]:
    """A journal's summary was once of a single run."""
    if "count" in summary:
        return summary
    verdicts = summary["verdicts"] if "verdicts" in summary else _claims_in_row(summary["row"])
    return summary | {"count": 1, "verdicts": verdicts, "each": [[]] * (1 + len(verdicts))}


def _claims_in_row(row: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Before there were several claims, a run's own columns held its one."""
    columns = {name: row[name] for name in _OF_A_CLAIM if name in row}
    return [columns | {"claim": BOUND}] if row.get("bounded_quantity") else []


def of_frames(frames: "dict[str, pd.DataFrame]") -> "dict[str, pd.DataFrame]":
    """There was once no table of claims. Later it gave way to a game's own table of that name."""
    frames, runs = dict(frames), frames["runs"]
    if "claims" in frames and ("claims_of_runs" in frames or "verdict" not in frames["claims"]):
        frames["claims_of_game"] = frames.pop("claims")
    if "claims_of_runs" in frames:
        frames["claims"] = frames.pop("claims_of_runs")
    if "claims" not in frames:
        rows: Any = runs.astype(object).where(runs.notna(), None).to_dict("records")
        frames["claims"] = claims_table((r, claim) for r in rows for claim in _claims_in_row(r))
    return frames


def of_suite(manifest: Mapping[str, Any], runs: "pd.DataFrame") -> dict[str, Any]:
    """The manifest of a suite's results, with its warnings and a view of today for each setting."""
    stored = manifest.get("views", {})
    names = dict.fromkeys([*stored, *runs["setting"].dropna().unique()])
    views = {name: _view(name, stored.get(name, {})) for name in names}
    for view in views.values():  # a quantity once had a limit above which it was ranked last
        view["quantities"] = {
            name: {key: value for key, value in record.items() if key != "acceptable_up_to"}
            for name, record in view["quantities"].items()
        }
    return {"warnings": [], **manifest, "views": views}


def _view(setting: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Views once listed in fields of their own what the quantities now say, or were not stored."""
    if stored and "table" not in stored:
        return dict(stored)
    view = View().stored()
    if not stored.get("quantities"):
        with suppress(InputError):
            view = setting_named(setting).view.stored()
    if not stored:
        return view
    variants = stored.get("variants", {})
    in_table = [*(n for each in variants.values() for n in each.get("table", ())), *stored["table"]]
    records = stored.get("quantities") or view["quantities"]
    quantities = {}
    for name in dict.fromkeys([*in_table, *stored["curves"], *records, *stored["guides"]]):
        record = {"meaning": stored["columns"].get(name, ""), **records.get(name, {})}
        places = {"table": in_table, "figure": stored["curves"]}
        quantities[name] = record | {
            "shown_in": [place for place, names in places.items() if name in names],
            "higher_is_better": record.get("higher_is_better")
            or name in stored["higher_is_better"],
            "tends_to_zero": record.get("tends_to_zero") or name in stored["shrinking"],
            "legend": record.get("legend") or stored["guides"].get(name, ""),
        }

    def of_today(fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if name in view}

    others = {column: of_today(fields) for column, fields in variants.items()}
    return of_today(stored) | {"quantities": quantities, "variants": others}
