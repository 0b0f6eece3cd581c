"""Comparators that a worker has solved, kept for the next learner on the same data."""

import hashlib
import pickle
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from uuid import uuid4

import numpy as np

Value = TypeVar("Value")
_CAPACITY = 128
_recent: OrderedDict[Hashable, Any] = OrderedDict()


def remembered(key: Hashable, solve: Callable[[], Value]) -> Value:
    """What `solve` returns, computed once for each key, so that learners share a comparator."""
    if key not in _recent:
        _recent[key] = solve()
        if len(_recent) > _CAPACITY:
            _recent.popitem(last=False)
    _recent.move_to_end(key)
    value: Value = _recent[key]
    return value


def forget() -> None:
    _recent.clear()


def fingerprint(*parts: Any) -> Hashable:
    """Equal only for equal content. What cannot be pickled is equal to nothing."""
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype != object:
            hashed.update(repr((part.shape, part.dtype)).encode())
            hashed.update(np.ascontiguousarray(part).data)
            continue
        try:
            hashed.update(pickle.dumps(part))
        except (pickle.PicklingError, AttributeError, TypeError):
            return uuid4()
    return hashed.digest(), tuple(map(type, parts))
