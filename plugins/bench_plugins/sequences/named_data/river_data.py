import sys
from contextlib import redirect_stdout
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice

import pandas as pd

from bench_core import InputError, Setup, listed
from bench_core.game import limits
from bench_plugins.sequences.named_data.frames import Data, NamedData, data_of

_ROWS_AT_ONCE = 50_000


@lru_cache(maxsize=4)
def _loaded(name: str) -> Data:
    try:
        from river import datasets
    except ImportError:
        raise InputError("river-data needs the `river` extra: pip install river") from None
    known = {each.casefold(): each for each in datasets.__all__ if each[0].isupper()}
    if (key := name.casefold().replace("-", "").replace("_", "")) not in known:
        near = get_close_matches(key, known, cutoff=0.3) or ["phishing"]
        raise InputError(
            f"river has no data set '{name}'. Some are {listed([known[n] for n in near])}."
        )
    dataset, base = getattr(datasets, known[key])(), datasets.base
    if dataset.task not in (base.BINARY_CLF, base.MULTI_CLF, base.REG):
        raise InputError(f"river's {known[key]} has several targets, and a game takes one.")
    size = (dataset.n_samples or 0) * dataset.n_features
    limits.require_at_most(size, limits.STORED_VALUES, "Rows × features")
    features, targets = [], []
    try:
        with redirect_stdout(sys.stderr):  # where it tells of a download
            rows = iter(dataset)
            while some := list(islice(rows, _ROWS_AT_ONCE)):
                features.append(pd.DataFrame([row[0] for row in some]))
                targets += [row[1] for row in some]
    except OSError as error:
        raise InputError(
            f"river's {known[key]} is not in the cache, {base.get_data_home()}, and there is no "
            f"network to fetch it from ({error}). Copy that folder from a machine that has it, or "
            "set RIVER_DATA to another."
        ) from error
    frame = pd.concat(features, ignore_index=True)
    return data_of(f"river's {known[key]}", frame, pd.Series(targets), dataset.task != base.REG)


class RiverData(NamedData):
    """A data set of river by its `name`: binary, multiclass or regression, as river has it.

    Phishing, Bananas, ImageSegments and TrumpApproval are among those that install with river. It
    downloads the larger ones once. Categories and gaps are treated as in `openml`.
    """

    load = staticmethod(_loaded)

    def __init__(self, setup: Setup, name: str) -> None: ...
