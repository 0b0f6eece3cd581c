"""What a batch of runs leaves behind. It is sent, and stored, in one piece."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, repeat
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
        whole = self.together
        parts = zip(
            self.rows(),
            _each_runs_tables(whole.tables, self.count),
            _each_runs_row(whole.history, self.count),
            *map(self.of_each_run, whole.rulings),
            strict=True,
        )
        for row, tables, history, *rulings in parts:
            yield changed(whole, row=row, tables=tables, history=history, rulings=tuple(rulings))

    def __getitem__(self, place: int) -> Outcome:
        return next(islice(self, range(self.count)[place], None))

    def rows(self) -> Iterator[dict[str, Any]]:
        """A new one for each run."""
        return _each_runs_row(self.together.row, self.count)

    def curves(self) -> Iterator[dict[str, Any]]:
        return _each_runs_table(self.together.curve, self.count)

    def of_each_run(self, ruling: Ruling) -> Iterator[Ruling]:
        """Each run's part of one of the batch's rulings."""
        rows = _each_runs_row(ruling.columns, self.count)
        return map(Ruling, rows, _each_runs_tables(ruling.tables, self.count))

    def values(self, column: str) -> list[Any]:
        """One for each run."""
        value = self.together.row.get(column)
        return value if type(value) is Each else [value] * self.count

    def with_fields(self, **fields: Any) -> "Outcomes":
        return Outcomes(changed(self.together, **fields), self.count)


def _each_runs_row(columns: Mapping[str, Any], count: int) -> Iterator[dict[str, Any]]:
    return _divided(columns, {n: v for n, v in columns.items() if type(v) is Each}, count)


def _each_runs_table(table: Mapping[str, Any], count: int) -> Iterator[dict[str, Any]]:
    return _divided(table, {n: v for n, v in table.items() if v.ndim > 1}, count)


def _each_runs_tables(tables: Tables, count: int) -> Iterator[dict[str, Any]]:
    return _divided(tables, {n: _each_runs_table(t, count) for n, t in tables.items()}, count)


def _divided(
    whole: Mapping[str, Any], own: Mapping[str, Iterable[Any]], count: int
) -> Iterator[dict[str, Any]]:
    """Copies of `whole`, each with one run's value of every name in `own`."""
    for values in zip(*own.values(), strict=False) if own else repeat((), count):
        (part := {**whole}).update(zip(own, values, strict=False))
        yield part
