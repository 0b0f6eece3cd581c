import warnings
from functools import lru_cache, partial
from typing import Any
from urllib.error import HTTPError

import pandas as pd

from bench_core import Count, InputError, Setup
from bench_plugins.sequences.named_data.frames import Data, NamedData, data_of


def _bunch(id: int, target: str) -> Any:
    from sklearn.datasets import fetch_openml

    fetch = partial(fetch_openml, data_id=id, target_column=target, n_retries=1)
    with warnings.catch_warnings(action="ignore"):  # of each attempt that fails
        try:
            return fetch()
        except TypeError:  # its quick parser fails on some categories that look like numbers
            return fetch(parser="liac-arff")


@lru_cache(maxsize=4)
def _fetched(id: int, target: str | None = None) -> Data:
    from sklearn.datasets import get_data_home

    try:
        found = _bunch(id, target or "default-target")
    except (HTTPError, ValueError, KeyError) as error:
        raise InputError(f"OpenML's data set {id} cannot be loaded: {error}") from error
    except OSError as error:
        raise InputError(
            f"OpenML's data set {id} is not in the cache, {get_data_home()}, and there is no "
            f"network to fetch it from ({error}). Copy that folder from a machine that has it, or "
            "set SCIKIT_LEARN_DATA to another."
        ) from error
    if found.target is None or found.target.ndim > 1:
        raise InputError(f"OpenML's data set {id} has no single target. Name one in `target`.")
    targets = pd.Series(found.target)
    has_classes = not pd.api.types.is_any_real_numeric_dtype(targets)
    return data_of(f"OpenML's {found.details['name']}", found.data, targets, has_classes)


class OpenML(NamedData):
    """A data set of OpenML by its `id`: binary, multiclass or regression, as its target is.

    scikit-learn fetches it once, and keeps it in its cache. `target` names another column than
    the usual one. Each category becomes a feature that is 0 or 1, and a gap is filled with the
    mean of the rows above. Many sets are sorted by class, so set `order` to "shuffled".
    """

    load = staticmethod(_fetched)

    def __init__(self, setup: Setup, id: Count, target: str | None = None) -> None: ...
