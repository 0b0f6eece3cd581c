"""Completing finished runs: the verdict that needs all the repeats, and plugins' own columns."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from bench_core.errors import warn
from bench_core.records import changed
from bench_core.referee.outcome import COLUMNS, PAIR
from bench_core.referee.outcomes import Outcomes
from bench_core.referee.rulings import judged_together, needs_repeats
from bench_core.registry import hooks
from bench_core.stacking import Apart, columns_of


class RepeatCollector:
    """The batches of a suite. Each is completed once, as soon as it can be."""

    def __init__(self, repeats: Mapping[tuple[Any, ...], int]) -> None:
        """`repeats` has the number that each pair is to play. Any other waits for `close`."""
        self._batches: dict[str, Outcomes] = {}
        self._left = Counter(repeats)
        self._warned: set[str] = set()
        self._open_pairs: dict[tuple[Any, ...], list[Outcomes]] = defaultdict(list)

    @property
    def batches(self) -> list[Outcomes]:
        """All that have come, complete or not."""
        return list(self._batches.values())

    def add(self, batch: Outcomes) -> list[Outcomes]:
        """Returns those that are complete now."""
        for message in batch.together.warnings:
            if message not in self._warned:
                self._warned.add(message)
                warn(message)
        self._keep(batch)
        pair = tuple(batch.values(key)[0] for key in PAIR)
        self._open_pairs[pair].append(batch)
        self._left[pair] -= len(batch)
        complete = [] if needs_repeats(batch) else self._completed(batch)
        return complete if self._left[pair] else complete + self._close(pair)

    def close(self) -> list[Outcomes]:
        """Judge the pairs whose other repeats will not come. Returns their batches."""
        return [batch for pair in list(self._open_pairs) for batch in self._close(pair)]

    def _close(self, pair: tuple[Any, ...]) -> list[Outcomes]:
        batches = sorted(self._open_pairs.pop(pair), key=lambda each: min(each.values("repeat")))
        waiting = list(filter(needs_repeats, batches))
        judged = judged_together(waiting, [each for each in batches if not needs_repeats(each)])
        return [complete for batch in judged for complete in self._completed(batch)]

    def _completed(self, batch: Outcomes) -> list[Outcomes]:
        complete = _with_metrics(batch) if batch.together.status == "ok" else [batch]
        for each in complete:
            self._keep(each)
        return complete

    def _keep(self, batch: Outcomes) -> None:
        self._batches[batch.values("run_id")[0]] = batch


def _with_metrics(batch: Outcomes) -> list[Outcomes]:
    """The batch, or each run by itself if plugins give them different columns."""
    metrics = list(map(_metrics_of, batch.rows(), batch.curves()))
    try:
        return [batch.with_fields(row={**batch.together.row, **columns_of(metrics)})]
    except Apart:
        each_run = zip(batch, metrics, strict=True)
        return [Outcomes(changed(run, row={**run.row, **own})) for run, own in each_run]


def _metrics_of(row: Mapping[str, Any], curve: Mapping[str, np.ndarray]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for metrics in hooks.call("bench_metrics", run=MappingProxyType(row), curve=curve):
        for name, value in dict(metrics).items():
            if name in COLUMNS or name in row or name in found:
                message = f"A plugin's metric '{name}' is ignored: that column is taken."
                warn(message)
            else:
                found[str(name)] = value.item() if isinstance(value, np.generic) else value
    return found
