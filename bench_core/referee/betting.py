"""The bet by which the referee tests a mean, whatever the shape of the results.

Regret is skewed: thirty repeats can all miss the rare game that decides the mean. So a gambler
stakes a share of their wealth on each repeat's gain, of which only the worst case is known
beforehand. If the mean gain is at most 0 the game is at best fair, and by Markov's inequality the
wealth grows k-fold with probability at most 1 / k.
"""

import math

import numpy as np

_STAKES = np.array([0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])
"""The gambler splits the wealth evenly among these shares."""


def log_wealth(gains: np.ndarray, room: np.ndarray | float, lost: int = 0) -> np.ndarray:
    """The logarithm of what a wealth of 1 becomes. `gains` has a row for each repeat.

    No gain can be below `-room`. Each of `lost` more repeats costs the whole stake.

    >>> round(float(np.exp(log_wealth(np.ones(10), 1.0))))
    266
    """
    growth = _growth(gains, room).T + lost * np.log1p(-_STAKES)
    return np.asarray(np.logaddexp.reduce(growth, axis=-1) - math.log(len(_STAKES)))


def repeats_to_win(gains: np.ndarray, room: np.ndarray | float, odds: float) -> np.ndarray:
    """About how many repeats like these make the wealth grow `odds`-fold; infinity if none do."""
    rate = _growth(gains, room).max(axis=0) / len(gains)
    with np.errstate(divide="ignore"):
        return np.asarray(math.log(odds * len(_STAKES)) / np.maximum(rate, 0))


def _growth(gains: np.ndarray, room: np.ndarray | float) -> np.ndarray:
    """The logarithm of the factor that each stake gains, a row each."""
    returns = np.maximum(gains / np.where(np.greater(room, 0), room, 1), -1)
    return np.array([np.log1p(stake * returns).sum(axis=0) for stake in _STAKES])


def rounded_up(repeats: float) -> str:
    """A number of repeats to ask for, to two digits.

    >>> rounded_up(7.2), rounded_up(1234)
    ('8', '1,300')
    """
    unit = 10 ** max(int(math.log10(max(repeats, 1))) - 1, 0)
    return f"{math.ceil(repeats / unit) * unit:,}"
