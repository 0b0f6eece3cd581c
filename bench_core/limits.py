"""Sizes past which input is refused, before any memory is taken for it, and the usual horizon."""

from bench_core.errors import InputError

DEFAULT_HORIZON = 1000
FILE_BYTES = 1_000_000_000
RUNS = 1_000_000
HORIZON = 10**12
DIMENSION = 10_000_000
MATRIX_SIDE = 20_000
STORED_VALUES = 500_000_000
WHOLE_GAME_VALUES = 320_000_000
CHECKPOINTS = 10_000_000
SUITE_BYTES = 5_000_000
SEED = 2**63 - 1


def require_at_most(size: float, limit: int, what: str) -> None:
    if size > limit:
        shown = f"{size:,.0f}" if size < 1e30 else "over 1e30"
        raise InputError(f"{what} is {shown}, above the limit of {limit:,}.")
