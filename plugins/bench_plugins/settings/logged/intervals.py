"""A 95% interval for a policy's mean value, which heavy weights and a changing policy do not harm.

Take any X whose conditional mean is the row's value v, a guess g that is fixed before the row, and
a stake s for which 1 + s (X - g) is never negative. Since 1 + z ≤ exp(z), the product over the
rows of (1 + s (X - g)) exp(-s (v - g)) has a mean of at most 1, and so has its mean over several
stakes. A sum of v that would put this above 40 is ruled out, wrongly with a chance of 1 in 40.
This follows Waudby-Smith, Wu, Ramdas, Karampatziakis and Mineiro (2022).
"""

from typing import NamedTuple

import numpy as np

_ODDS = 40
_STEP = 2.5
"""From one stake to the next."""


class Evidence(NamedTuple):
    """Estimates of each row's value, less the guesses at it."""

    surprises: np.ndarray
    guesses: np.ndarray
    worst: float
    """No surprise could have been below minus this, whatever had happened."""


def least_mean(evidence: list[Evidence], rounds: np.ndarray) -> np.ndarray:
    """The lower end of the interval, after each of these numbers of rows."""
    stakes, logs, starts = [], [], np.append(0, rounds[:-1])
    for surprises, guesses, worst in evidence:
        # The best stake is about √(10 / (rows × variance)), and a variance may be 1,000.
        count = np.log(0.9 / worst * np.sqrt(100 * rounds[-1])) / np.log(_STEP)
        guessed = np.add.reduceat(guesses, starts).cumsum()
        for stake in 0.9 / worst / _STEP ** np.arange(max(count, 1)):
            gained = np.add.reduceat(np.log1p(stake * surprises), starts).cumsum()
            stakes.append(stake)
            logs.append(gained + stake * guessed)
    slopes, heights = np.array(stakes)[:, None], np.array(logs) - np.log(_ODDS * len(stakes))
    # The logarithm of the mean is convex in the total, so Newton's method rises to its root.
    total = (heights / slopes).max(axis=0)
    for _ in range(30):
        terms = np.exp(heights - slopes * total)
        total += np.log(terms.sum(axis=0)) * terms.sum(axis=0) / (slopes * terms).sum(axis=0)
    return np.asarray(np.clip(total / rounds, 0, 1))


def weighted(weights: np.ndarray, rewards: np.ndarray) -> Evidence:
    """w r is never negative, however large w may be. The guess is the weighted mean so far."""
    earned = weights * rewards
    guesses = (earned.cumsum() - earned + 0.5) / (weights.cumsum() - weights + 1)
    return Evidence(earned - guesses, guesses, 1.0)


def interval(
    weights: np.ndarray, rewards: np.ndarray, rounds: np.ndarray, modelled: Evidence | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Both ends. `modelled` is the doubly robust estimate, if a limit on the weights is known."""
    below, above = [weighted(weights, rewards)], [weighted(weights, 1 - rewards)]
    if modelled:
        below.append(modelled)
        above.append(Evidence(-modelled.surprises, 1 - modelled.guesses, modelled.worst))
    lower, upper = least_mean(below, rounds), 1 - least_mean(above, rounds)
    return np.minimum(lower, upper), np.maximum(lower, upper)  # wrong propensities can cross them
