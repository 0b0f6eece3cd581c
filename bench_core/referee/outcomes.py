"""What a batch of runs leaves behind. It is sent, and stored, in one piece."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from bench_core.records import changed
from bench_core.referee.outcome import Outcome, Ruling, Tables
from bench_core.stacking import Each


@dataclass(frozen=True)
class Outcomes:
    """Those of some runs that differ only in their numbers. Index it for one run's own."""

    together: Outcome
    """A column that is `Each` has a value for each run, and a curve with two axes has a row for
    each. All else is that of every run, so one run's outcome is a batch of one as it stands."""
    count: int = 1

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Outcome]:
        return map(self.__getitem__, range(self.count))

    def __getitem__(self, place: int) -> Outcome:
        whole = self.together
        rulings = [Ruling(_row(c, place), _tables(t, place)) for c, t in whole.rulings]
        return changed(
            whole,
            row=_row(whole.row, place),
            tables=_tables(whole.tables, place),
            history=_row(whole.history, place),
            rulings=tuple(rulings),
        )

    def values(self, column: str) -> list[Any]:
        """One for each run."""
        value = self.together.row.get(column)
        return value if type(value) is Each else [value] * self.count

    def with_fields(self, **fields: Any) -> "Outcomes":
        return Outcomes(changed(self.together, **fields), self.count)


def _row(columns: Mapping[str, Any], place: int) -> dict[str, Any]:
    return {name: v[place] if type(v) is Each else v for name, v in columns.items()}


def _tables(tables: Tables, place: int) -> Tables:
    return {
        title: {name: v[place] if v.ndim > 1 else v for name, v in table.items()}
        for title, table in tables.items()
    }
