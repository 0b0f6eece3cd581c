"""Numbers that may be codes for a missing cell, such as -999. `gaps` says whether they are."""

import numpy as np

NINES = [-99.0, *(sign * (10.0**digits - 1) for digits in range(3, 10) for sign in (1, -1))]
FILL_IN = "fill it in or remove its row"
_FEWEST_OTHERS = 10


def far_run_of_nines(values: np.ndarray) -> tuple[int, int] | None:
    """The row and column of one that is further from its column's others than they are from 0.

    >>> far_run_of_nines(np.c_[[*range(20), -999]]), far_run_of_nines(np.c_[range(1000)])
    ((20, 0), None)
    """
    if len(values) <= _FEWEST_OTHERS:
        return None
    ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    for end, place in np.argwhere(np.isin(ends, NINES)).tolist():
        column, code = values[:, place], ends[end, place]
        others = column[~np.isin(column, NINES) & ~np.isnan(column)]
        if len(others) >= _FEWEST_OTHERS and np.abs(others - code).min() > np.abs(others).max():
            return int(np.argmax(column == code)), place
    return None


def if_a_gap(code: str, may_be_missing: bool = True) -> str:
    remedy = f"set `gaps` to {code}" if may_be_missing else FILL_IN
    if_real = 'If it is real, set `gaps` to "none".'
    return f"If that number stands for a gap, {remedy}. {if_real}"
