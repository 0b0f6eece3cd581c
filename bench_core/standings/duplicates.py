"""Finding sequences that are the same game under different names."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from bench_core.standings.contests import Contest
from bench_core.standings.pairs import Pair

_NOT_RESULTS = {"seconds", "run_id", "sequence", "sequence_params", "sequence_label", "horizon"}


def same_games(contests: list[Contest]) -> list[list[Contest]]:
    """Groups in which every run has the same row and the same curves.

    One sequence at two horizons is not counted, since a file may be shorter than both.
    """
    by_rows: dict[Hashable, dict[str, Contest]] = defaultdict(dict)
    for contest in contests if len(contests) > 1 else ():
        rows = (row for pair in contest.pairs for row in pair.finished)
        key = repr([[row[name] for name in row if name not in _NOT_RESULTS] for row in rows])
        first = contest.pairs[0]
        by_rows[key].setdefault(first.first("sequence") + first.first("sequence_params"), contest)
    groups: dict[Hashable, list[Contest]] = defaultdict(list)
    for place, alike in enumerate(by_rows.values()):
        for contest in alike.values() if len(alike) > 1 else ():
            groups[place, *map(_curves, contest.pairs)].append(contest)
    return [group for group in groups.values() if len(group) > 1]


def _curves(pair: Pair) -> bytes:
    curves = filter(None, map(pair.curve, pair.curves.names))
    return b"".join(np.ascontiguousarray(curve.samples).tobytes() for curve in curves)
