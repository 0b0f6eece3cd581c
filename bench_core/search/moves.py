"""Small changes to the cells of a table."""

import numpy as np

from bench_core.search.draws import cell_values, log_uniform, nudged, pick
from bench_core.search.families import Candidate


def mutated(candidate: Candidate, rows: tuple[int, int], rng: np.random.Generator) -> Candidate:
    """With one change, and between these numbers of rows.

    Bounds are often tightest in the first rounds or the last, so moves favour both ends.
    """
    table, width = candidate.table.copy(), candidate.width
    rounds, columns = table.shape
    early = log_uniform(rng, 1, rounds) - 1
    start = pick(rng, [early, rounds - 1 - early, int(rng.integers(rounds))])
    span = slice(start, start + int(rounds ** (rng.random() ** 3)))
    column = int(rng.integers(columns))
    if columns > width and rng.random() < 0.3:
        column = int(rng.integers(width, columns))
    move = pick(rng, range(9 if candidate.family.search.is_binary else 15))
    match move:
        case 0:
            table[span, column] = 1 - table[span, column]
        case 1:
            table[span] = cell_values(rng, columns)
        case 2:
            table[span, :width] = (np.arange(width) != rng.integers(width)) ^ (rng.random() < 0.3)
        case 3:
            table = np.insert(table, start, pick(rng, [cell_values(rng, columns), table[start]]), 0)
        case 4:
            table = np.concatenate([table[: span.stop], table[start:]])
        case 5:
            table = np.delete(table, span, axis=0) if rounds > len(table[span]) else table
        case 6:
            table[start:, :width] = table[start:, rng.permutation(width)]
        case 7:
            table[span, :width] = 1 - table[span, :width]
        case 8:
            table[start, column] = cell_values(rng, 1)[0]
        case 9 | 10:
            table[span] = nudged(rng, table[span])
        case 11:
            table[span, column] = (table[span, column] + nudged(rng, np.full(1, 0.5)) - 0.5).clip(
                0, 1
            )
        case _:
            table[start, column] = nudged(rng, table[start, column : column + 1])[0]
    fitted = np.arange(np.clip(len(table), *rows)).clip(max=len(table) - 1)
    return candidate.with_table(table[fitted])
