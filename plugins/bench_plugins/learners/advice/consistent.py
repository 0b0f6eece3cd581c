import numpy as np

from bench_core import Trace
from bench_plugins.learners.advice.version_space import VersionSpaceLearner, require_realizable


class Consistent(VersionSpaceLearner):
    """Follows the first expert that has never been wrong.

    Rule: predict as the lowest-index survivor does. If none survives, start again with all.

    Theorem: mistakes ≤ N - 1, since each mistake removes an expert.

    Hypotheses: some expert is never wrong.

    Source: folklore.

    >>> from bench_core import play
    >>> play("consistent", {"use": "thresholds", "experts": 8}).mistakes
    7.0
    """

    blockwise_bound = True

    def predict(self, advice: np.ndarray) -> float:
        first = 0
        while not self.alive[first]:
            first += 1
        return float(advice[first])

    def bound(self, trace: Trace) -> float:
        require_realizable(trace)
        return len(self.alive) - 1
