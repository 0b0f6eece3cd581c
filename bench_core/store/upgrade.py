"""What earlier releases stored in another form. No other file knows of older stores."""

from collections.abc import Mapping
from typing import Any

from bench_core.contracts.claims import BOUND
from bench_core.referee.outcome import CLAIM_COLUMNS

_OF_A_CLAIM = (
    *CLAIM_COLUMNS.keys() - {"run_id"},
    *("bounded_quantity", "checked_rounds", "exceeded_at", "all_rounds_at_once"),
)


def claims_in_journal(summary: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The columns of each of a run's claims."""
    return list(summary["verdicts"]) if "verdicts" in summary else claims_in_row(summary["row"])


def claims_in_row(row: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Before there were several claims, a run's own columns held its one."""
    columns = {name: row[name] for name in _OF_A_CLAIM if name in row}
    return [columns | {"claim": BOUND}] if row.get("bounded_quantity") else []


def with_hashes(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Files once had no hashes. Those that a person is likely to edit then count as edited."""
    return {"hashes": {name: [] for name in manifest.get("recipe", ())}, **manifest}


def with_kind(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """A review's folder was once known only by its page."""
    return {"review": {}, **manifest} if "review.html" in manifest["files"] else dict(manifest)
