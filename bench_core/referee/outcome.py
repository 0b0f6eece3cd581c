"""What one run leaves behind."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bench_core.contracts.stored_columns import IN_EVERY_RUN
from bench_core.stacking import Each

if TYPE_CHECKING:
    import pandas as pd

COLUMNS: dict[str, str] = {
    "learner": "str",
    "learner_params": "str",
    "sequence": "str",
    "sequence_params": "str",
    "repeat": "int64",
    "status": "str",
    "reason": "str",
    "rounds": "Int64",
    **dict.fromkeys(IN_EVERY_RUN, "float64"),
    "bounded_quantity": "str",
    "measured": "float64",
    "bound": "float64",
    "bound_ratio": "float64",
    "bound_ratio_round": "Int64",
    "bound_is_trivial": "boolean",
    "verdict": "str",
    "first_violation": "Int64",
    "in_expectation": "boolean",
    "failure_probability": "float64",
    "checked_rounds": "Int64",
    "seconds": "float64",
    "compiled": "boolean",
    "setting": "str",
    "adaptive": "boolean",
    "dimension": "Int64",
    "horizon": "Int64",
    "seed": "int64",
    "run_id": "str",
}
"""The columns that every table of runs has. Settings and plugins add theirs after these."""
CLAIM_COLUMNS = {
    "run_id": "str",
    "claim": "str",
    "quantity": "str",
    **{name: COLUMNS[name] for name in ("measured", "bound", "bound_ratio", "verdict", "reason")},
    **{
        name: COLUMNS[name] for name in ("bound_ratio_round", "first_violation", "bound_is_trivial")
    },
    **{name: COLUMNS[name] for name in ("in_expectation", "failure_probability")},
    "up_to_constant": "boolean",
    "rests_on": "str",
}
PAIR = ["learner", "learner_params", "sequence", "sequence_params", "horizon"]
"""What the repeats of one pairing have in common."""
OWN_TABLES = ("runs", "curves", "claims")
"""The tables that all results have. A game may leave others."""
LABELS = ("learner_label", "sequence_label")
"""The names that a suite gives with `as`."""


Tables = Mapping[str, Mapping[str, np.ndarray]]


class Ruling(NamedTuple):
    """The referee's finding on one claim in one run."""

    columns: Mapping[str, Any]
    """Under the names that a run's own have. One that begins with `_` is the referee's note."""
    tables: Tables
    """Its curves, for as long as they are needed."""


@dataclass(frozen=True)
class Outcome:
    """One run's row of results, whose columns are also attributes, and its curve."""

    row: Mapping[str, Any]
    """The run's columns, by name."""
    tables: Tables = field(default_factory=dict, repr=False)
    warnings: tuple[str, ...] = field(default=(), repr=False)
    history: Mapping[str, np.ndarray] = field(default_factory=dict, repr=False)
    """With `record=True`: the game itself, such as `plays` and `paid`, with a row per round."""
    rulings: tuple[Ruling, ...] = field(default=(), repr=False)
    """One for each claim. The run's own verdict, bound and their curves are derived from these."""
    kinds_raised: Mapping[type, str] = field(default_factory=dict, repr=False)
    """For the checks and the search: the message of each class of warning, or of error, that
    they treat apart. It is not stored."""

    def _repr_html_(self) -> str:
        """A notebook shows the columns that have a value."""
        import pandas as pd

        known = {name: value for name, value in self.row.items() if value is not None}
        return pd.Series(known, name="value", dtype=object).to_frame().to_html()

    @property
    def claims(self) -> "pd.DataFrame":
        """A row for each of the learner's claims."""
        return claims_table((self.row, each.columns) for each in self.rulings)

    @property
    def curve(self) -> Mapping[str, np.ndarray]:
        """Arrays by name, at the rounds in `curve["round"]`."""
        return self.tables.get("curves", {})

    def __getattr__(self, column: str) -> Any:
        if column in COLUMNS or column in vars(self).get("row", ()):
            return self.row.get(column)
        raise AttributeError(f"this run has no column '{column}'")


def claims_table(
    claims: Iterable[tuple[Mapping[str, Any], Mapping[str, Any]]],
) -> "pd.DataFrame":
    """From pairs of a run's row, or a batch's, and the columns of one of its rulings."""
    import pandas as pd

    rows = [
        {**claim, "run_id": row["run_id"], "quantity": claim["bounded_quantity"]}
        for row, claim in claims
    ]
    return pd.DataFrame(
        {n: pd.Series(column_of(rows, n), dtype=kind) for n, kind in CLAIM_COLUMNS.items()}
    )


def column_of(rows: Iterable[Mapping[str, Any]], name: str) -> list[Any]:
    """A value for each run. Each of the rows is one run's or a batch's."""
    values: list[Any] = []
    for row in rows:
        value, run_ids = row.get(name), row["run_id"]
        count = len(run_ids) if type(run_ids) is Each else 1
        values += value if type(value) is Each else [value] * count
    return values
