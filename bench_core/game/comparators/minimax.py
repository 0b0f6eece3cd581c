"""Exact minimax regrets."""

import math


def two_expert_minimax(horizon: int) -> float:
    """Cover (1965): T C(T-1, floor((T-1)/2)) / 2^T, for losses in [0, 1]."""
    if horizon <= 2000:
        return float(horizon * math.comb(horizon - 1, (horizon - 1) // 2) / 2**horizon)
    # The same is m C(2m, m) / 4^m at m = ceil(T/2), whose expansion is exact to rounding here.
    m = (horizon + 1) // 2
    return math.sqrt(m / math.pi) * (1 - 1 / (8 * m) + 1 / (128 * m**2) + 5 / (1024 * m**3))
