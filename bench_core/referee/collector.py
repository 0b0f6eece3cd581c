"""Completing finished runs: the verdict that needs all the repeats, and plugins' own columns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from bench_core.errors import warn
from bench_core.records import changed
from bench_core.referee.outcome import COLUMNS, PAIR, Outcome
from bench_core.referee.rulings import judged_together, needs_repeats
from bench_core.registry import hooks


class RepeatCollector:
    """The outcomes of a suite, by run. Each is completed once, as soon as it can be."""

    def __init__(self, repeats: Mapping[tuple[Any, ...], int]) -> None:
        """`repeats` has the number that each pair is to play. Any other waits for `close`."""
        self.outcomes: dict[str, Outcome] = {}
        self._repeats = repeats
        self._warned: set[str] = set()
        self._open_pairs: dict[tuple[Any, ...], list[Outcome]] = defaultdict(list)

    def add(self, outcome: Outcome) -> list[Outcome]:
        """Returns the runs that are complete now."""
        for message in outcome.warnings:
            if message not in self._warned:
                self._warned.add(message)
                warn(message)
        self.outcomes[outcome.run_id] = outcome
        pair = tuple(outcome.row[key] for key in PAIR)
        self._open_pairs[pair].append(outcome)
        complete = [] if needs_repeats(outcome) else [self._completed(outcome)]
        if len(self._open_pairs[pair]) == self._repeats.get(pair):
            complete += self._close(pair)
        return complete

    def close(self) -> list[Outcome]:
        """Judge the pairs whose other repeats will not come. Returns their runs."""
        return [outcome for pair in list(self._open_pairs) for outcome in self._close(pair)]

    def _close(self, pair: tuple[Any, ...]) -> Iterator[Outcome]:
        repeats = sorted(self._open_pairs.pop(pair), key=lambda outcome: outcome.repeat)
        if waiting := list(filter(needs_repeats, repeats)):
            others = [each for each in repeats if not needs_repeats(each)]
            yield from map(self._completed, judged_together(waiting, others))

    def _completed(self, outcome: Outcome) -> Outcome:
        if outcome.status == "ok":
            _add_metrics(row := dict(outcome.row), outcome)
            outcome = changed(outcome, row=row)
        self.outcomes[outcome.row["run_id"]] = outcome
        return outcome


def _add_metrics(row: dict[str, Any], outcome: Outcome) -> None:
    for metrics in hooks.call("bench_metrics", run=MappingProxyType(row), curve=outcome.curve):
        for name, value in dict(metrics).items():
            if name in COLUMNS or name in row:
                message = f"A plugin's metric '{name}' is ignored: that column is taken."
                warn(message)
            else:
                row[str(name)] = value.item() if isinstance(value, np.generic) else value
