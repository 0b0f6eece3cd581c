import numpy as np

from bench_core import Trace
from bench_plugins.learners.advice.version_space import VersionSpaceLearner, require_realizable


class Halving(VersionSpaceLearner):
    """Takes the majority of the experts that have never been wrong.

    Rule: predict as most survivors do, and 1 on a tie. If none survives, start again with all.

    Theorem: mistakes ≤ ⌊log₂ N⌋, since each mistake removes at least half of them.

    Hypotheses: some expert is never wrong.

    Source: Littlestone (1988).

    >>> from bench_core import play
    >>> play("halving", {"use": "even-split", "experts": 64}).mistakes
    6.0
    """

    blockwise_bound = True

    def predict(self, advice: np.ndarray) -> float:
        lead = 0.0
        for i in range(len(advice)):
            lead += self.alive[i] * (2 * advice[i] - 1)
        return 1.0 if lead >= 0 else 0.0

    def bound(self, trace: Trace) -> float:
        require_realizable(trace)
        return len(self.alive).bit_length() - 1
