import math
from functools import lru_cache

import numpy as np

from bench_core import Dimension, ExpertsSequence, Setup
from bench_plugins.sequences.draws import coins


class FairCoins(ExpertsSequence):
    """Every loss is a fair coin, so there is nothing to learn.

    Floor: every learner's expected regret is exactly T/2 - Σ_k P(Bin(T, 1/2) > k)^N. That nears
    √(T ln N / 2) only as T and N both grow.

    >>> round(fair_coin_regret(rounds=1000, experts=10), 4)
    24.3248
    """

    def __init__(self, setup: Setup, experts: Dimension = 10) -> None:
        self.dimension, self.rng = experts, setup.rng
        self.mean_losses = np.full(experts, 0.5)

    def block(self, start: int, stop: int) -> np.ndarray:
        return coins(self.rng, stop - start, np.full(self.dimension, 0.5))

    def floor(self, rounds: np.ndarray) -> np.ndarray:
        return np.array([fair_coin_regret(int(t), self.dimension) for t in rounds])


@lru_cache(maxsize=4096)
def fair_coin_regret(rounds: int, experts: int) -> float:
    """Counts more than ten standard deviations from the middle are too rare to register."""
    reach = 5 * math.isqrt(rounds) + 5
    counts = np.arange(max(rounds // 2 - reach, 0), min(rounds // 2 + reach, rounds))
    logs = np.concatenate([[0], np.cumsum(np.log((rounds - counts) / (counts + 1)))])
    at_most = np.cumsum(np.exp(logs - logs.max()))
    with np.errstate(divide="ignore"):
        all_above = np.exp(experts * np.log1p(-at_most[:-1] / at_most[-1]))
    return float(rounds / 2 - counts[0] - all_above.sum())
